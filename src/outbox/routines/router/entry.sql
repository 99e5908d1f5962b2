-- An event's route is its type, and after a space its tenant if some destination has that.
CREATE OR REPLACE VIEW outbox.entry AS
SELECT *, coalesce(
    CASE WHEN tenant IS NOT NULL THEN
        log.type || ' ' || coalesce(
            (SELECT tenant FROM outbox.destination WHERE tenant = log.tenant LIMIT 1),
            (SELECT tenant FROM outbox.former_subscription WHERE tenant = log.tenant LIMIT 1)
        )
    END,
    type
) AS route
FROM outbox.log;
