-- $1 destination, $2 the time to start from, $3 actor
WITH ended AS (
    UPDATE outbox.backfill SET reached = NULL, total = routed WHERE destination_id = $1 AND reached IS NOT NULL
    RETURNING id, since
), dropped AS (
    DELETE FROM outbox.backfill_part WHERE backfill_id IN (SELECT id FROM ended)
)
INSERT INTO outbox.backfill (destination_id, since, actor) VALUES ($1, least($2, (SELECT min(since) FROM ended)), $3)
RETURNING id
