WITH step AS (
    SELECT date_bin('5 seconds', now(), 'epoch') - n * interval '5 seconds' AS at FROM generate_series(0, 59) AS n
)
SELECT at,
       coalesce(sum(delivered), 0)::bigint AS delivered,
       coalesce(sum(retried), 0)::bigint AS retried,
       coalesce(sum(failed), 0)::bigint AS failed
FROM step
LEFT JOIN (SELECT * FROM outbox.tally WHERE at > now() - interval '305 seconds') AS recent USING (at)
GROUP BY at
ORDER BY at
