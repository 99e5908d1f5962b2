-- How many events no destination wants, with those in the tail.
CREATE OR REPLACE VIEW outbox.unrouted_count AS
SELECT (SELECT count(*) FROM outbox.unrouted) + coalesce(sum(count), 0)::bigint AS count
FROM (SELECT type, tenant, epoch, count(*) FROM outbox.tail GROUP BY type, tenant, epoch OFFSET 0) AS new
WHERE (SELECT 1 FROM outbox.takers(type, tenant, epoch) LIMIT 1) IS NULL;
