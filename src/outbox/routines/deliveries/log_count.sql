-- How many deliveries are PENDING in the log, in up to two rows for each destination, and from when the oldest is due.
CREATE OR REPLACE VIEW outbox.log_count AS
SELECT destination_id, sum(cardinality(ids)) AS count, min(waiting_since) AS waiting_since
FROM outbox.ready_batch
GROUP BY destination_id
UNION ALL
SELECT destination_id, sum(count)::bigint, min(waiting_since)
FROM (
    SELECT type, tenant, epoch, count(*), min(coalesce(due_at, waiting_since, created_at)) AS waiting_since
    FROM outbox.tail
    GROUP BY type, tenant, epoch
) AS new, outbox.takers(type, tenant, epoch)
GROUP BY destination_id;
