-- Follows a CTE named "renewed". Gives each worker's share of the lanes, whether its destination lacks something that
-- it wants, and whether the destination has more than was last declared.
SELECT renewed.id AS worker_id, 16 / workers + (rank < 16 % workers)::integer AS share,
       (SELECT count(*) FROM outbox.lane WHERE destination_id = d.id AND worker_id = renewed.id) AS held,
       NOT d.types @> renewed.types OR (renewed.receipt_grace IS NOT NULL AND d.receipt_grace IS NULL) AS is_narrower,
       (d.types, d.receipt_grace) IS DISTINCT FROM (declared_types, declared_grace) AS is_wider
FROM renewed,
LATERAL (SELECT * FROM outbox.destination WHERE id = renewed.destination_id LIMIT 1) AS d,
LATERAL (
    SELECT count(*) + 1 AS workers, count(*) FILTER (WHERE id < renewed.id) AS rank
    FROM outbox.worker
    WHERE destination_id = d.id AND leased_until > now() AND id <> renewed.id
) AS peers
