-- $1 delivery
(
    SELECT at, outcome, relay, duration_ms, error, version
    FROM (SELECT * FROM outbox.attempt WHERE delivery_id = $1 ORDER BY id DESC LIMIT 200) AS latest
)
UNION ALL
SELECT finished_at, 'delivered', relay, duration_ms, NULL, version
FROM outbox.delivery
WHERE id = $1 AND state = 'success'
ORDER BY at
