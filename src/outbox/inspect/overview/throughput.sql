-- $1 seconds in a step, $2 destinations or NULL for all
WITH size AS (SELECT make_interval(secs => $1) AS length)
SELECT at,
       coalesce(sum(delivered), 0)::bigint AS delivered,
       coalesce(sum(retried), 0)::bigint AS retried,
       coalesce(sum(failed), 0)::bigint AS failed,
       coalesce(sum(probed), 0)::bigint AS probed,
       (sum(latency_ms) / nullif(sum(delivered), 0))::bigint AS latency_ms
FROM (SELECT date_bin(length, now(), 'epoch') - n * length AS at FROM size, generate_series(0, 59) AS n) AS step
LEFT JOIN (
    SELECT date_bin(length, at, 'epoch') AS at, delivered, retried, failed, probed, latency_ms
    FROM outbox.tally, size
    WHERE at > now() - 60 * length AND coalesce(destination_id = ANY ($2), true)
) AS recent USING (at)
GROUP BY at
ORDER BY at
