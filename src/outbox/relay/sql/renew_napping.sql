-- $1 workers, $2 lease in seconds. One that has left meanwhile wants no types, and stays gone.
WITH renewed AS (
    UPDATE outbox.worker SET seen_at = now(), leased_until = now() + make_interval(secs => $2)
    WHERE id = ANY (ARRAY(SELECT id FROM outbox.worker WHERE id = ANY ($1) AND types <> '{}' FOR NO KEY UPDATE SKIP LOCKED))
    RETURNING *
)
