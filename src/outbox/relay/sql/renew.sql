-- $1 destination, $2 worker, $3 relay, $4 lease in seconds. Gives the worker's share of the lanes.
WITH renewed AS (
    INSERT INTO outbox.worker (id, destination_id, relay, seen_at, leased_until)
    VALUES ($2, $1, $3, now(), now() + make_interval(secs => $4))
    ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at, leased_until = excluded.leased_until
), peers AS (
    SELECT count(*) + 1 AS workers, count(*) FILTER (WHERE id < $2) AS rank
    FROM outbox.worker
    WHERE destination_id = $1 AND leased_until > now() AND id <> $2
)
SELECT lanes / workers + (rank < lanes % workers)::integer FROM outbox.destination, peers WHERE id = $1
