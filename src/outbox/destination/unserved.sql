-- The destinations that no live relay serves, with how many deliveries wait for one. Usually there is none, and
-- then no delivery is read.
WITH unserved AS MATERIALIZED (
    SELECT id, name FROM outbox.destination
    WHERE NOT EXISTS (SELECT FROM outbox.worker WHERE destination_id = destination.id AND leased_until > now())
      -- Every server takes these up as it starts.
      AND NOT EXISTS (
          SELECT FROM outbox.definition WHERE destination_id = destination.id AND version = destination.version AND source = 'api'
      )
)
SELECT name, sum(count)::bigint
FROM (
    SELECT destination_id, count(*) FROM outbox.open_row GROUP BY destination_id
    UNION ALL
    SELECT destination_id, count FROM outbox.log_count
) AS open
JOIN unserved ON unserved.id = destination_id
WHERE EXISTS (SELECT FROM unserved)
GROUP BY name
ORDER BY name
