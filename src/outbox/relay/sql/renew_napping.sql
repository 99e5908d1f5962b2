-- $1 workers, $2 lease in seconds. One that has left meanwhile stays gone.
WITH renewed AS (
    UPDATE outbox.worker SET seen_at = now(), leased_until = now() + make_interval(secs => $2)
    WHERE id = ANY (ARRAY(
        SELECT id FROM outbox.worker WHERE id = ANY ($1) AND leased_until > seen_at FOR NO KEY UPDATE SKIP LOCKED
    ))
    RETURNING *
)
