-- $1 a destination's name, or NULL for all
SELECT destination.id, name,
       coalesce(sum(rows), 0)::bigint AS rows,
       array_agg(succeeded - coalesce(rows - discards, 0) ORDER BY lane) AS succeeded,
       array_agg(discarded - coalesce(discards, 0) ORDER BY lane) AS discarded
FROM outbox.destination
JOIN (
    -- The purge counts in each lane's negative twin.
    SELECT destination_id, greatest(lane, -1 - lane) AS lane,
           sum(succeeded)::bigint AS succeeded, sum(discarded)::bigint AS discarded
    FROM outbox.lane
    GROUP BY 1, 2
) AS counters ON destination_id = destination.id
LEFT JOIN (
    SELECT destination_id, lane, count(*) AS rows, count(discard_reason) AS discards
    FROM (
        SELECT destination_id, lane, discard_reason FROM outbox.finished_delivery
        UNION ALL
        SELECT destination_id, unnest(lanes), NULL FROM outbox.sent_batch
    ) AS each
    GROUP BY destination_id, lane
) AS finished USING (destination_id, lane)
WHERE name = coalesce($1, name)
GROUP BY destination.id
