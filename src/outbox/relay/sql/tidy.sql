-- Every relay runs this, so it skips the rows that another is removing.
WITH old_workers AS (
    DELETE FROM outbox.worker WHERE id = ANY (ARRAY(
        SELECT id FROM outbox.worker
        WHERE leased_until < now() - interval '1 hour' AND NOT EXISTS (SELECT FROM outbox.lane WHERE worker_id = worker.id)
        FOR UPDATE SKIP LOCKED
    ))
), old_tallies AS (
    DELETE FROM outbox.tally WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM outbox.tally WHERE at < now() - interval '1 hour' LIMIT 1000 FOR UPDATE SKIP LOCKED
    ))
)
SELECT outbox.advance_horizon()
