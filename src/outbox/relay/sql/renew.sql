-- $1 destination, $2 worker, $3 relay, $4 lease in seconds, $5 the types that it wants, $6 its grace for receipts.
-- Gives the worker's share of the lanes, whether the destination lacks something that it wants, and whether the
-- destination has more than was last declared.
WITH renewed AS (
    INSERT INTO outbox.worker (id, destination_id, relay, seen_at, leased_until, types, receipt_grace)
    VALUES ($2, $1, $3, now(), now() + make_interval(secs => $4), $5, make_interval(secs => $6))
    ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at, leased_until = excluded.leased_until
), peers AS (
    SELECT count(*) + 1 AS workers, count(*) FILTER (WHERE id < $2) AS rank
    FROM outbox.worker
    WHERE destination_id = $1 AND leased_until > now() AND id <> $2
)
SELECT lanes / workers + (rank < lanes % workers)::integer,
       NOT types @> $5 OR ($6 IS NOT NULL AND receipt_grace IS NULL),
       (types, receipt_grace) IS DISTINCT FROM (declared_types, declared_grace)
FROM outbox.destination, peers
WHERE id = $1
