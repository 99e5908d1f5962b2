-- $1 limit. Forgets what filters turned down long ago, and gives those events.
DELETE FROM outbox.turned_down WHERE ctid = ANY (ARRAY(
    SELECT old.ctid FROM outbox.destination,
    LATERAL (
        SELECT ctid FROM outbox.turned_down
        WHERE destination_id = destination.id AND at < (SELECT now() - make_interval(secs => retention_secs) FROM outbox.setting)
        LIMIT $1
    ) AS old
    WHERE version IS NOT NULL
    LIMIT $1
))
RETURNING event_id
