-- $1 limit. Forgets what was filtered out or left out long ago, and gives those events.
DELETE FROM outbox.skipped WHERE ctid = ANY (ARRAY(
    SELECT old.ctid FROM outbox.destination,
    LATERAL (
        SELECT ctid FROM outbox.skipped
        WHERE destination_id = destination.id AND at < (SELECT now() - make_interval(secs => retention_secs) FROM outbox.setting)
        LIMIT $1
    ) AS old
    LIMIT $1
))
RETURNING event_id
