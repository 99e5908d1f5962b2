-- $1 destination, $2 worker, $3 relay, $4 lease in seconds, $5 the types that it wants, $6 its grace for receipts.
WITH renewed AS (
    INSERT INTO outbox.worker (id, destination_id, relay, seen_at, leased_until, types, receipt_grace, reads_log)
    VALUES ($2, $1, $3, now(), now() + make_interval(secs => $4), $5, make_interval(secs => $6), true)
    ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at, leased_until = excluded.leased_until
    RETURNING *
)
