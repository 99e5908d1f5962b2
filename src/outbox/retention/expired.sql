-- $1 limit. Locks long-finished rows. One that still waits for its receipt stays.
WITH old_replays AS (
    DELETE FROM outbox.replay
    WHERE finished_at < (SELECT now() - make_interval(secs => retention_secs) FROM outbox.setting)
)
SELECT id, event_id, destination_id, version, key, CASE WHEN discard_reason IS NULL THEN coalesce(first_pos, id) END AS sent_pos,
       false AS is_kept
FROM outbox.finished_delivery AS d
WHERE finished_at < (SELECT now() - make_interval(secs => retention_secs) FROM outbox.setting)
  AND NOT (
      destination_id = ANY (ARRAY(SELECT id FROM outbox.destination WHERE receipt_grace IS NOT NULL))
      AND (
          SELECT state = 'awaited' AND delivery_id = d.id FROM outbox.receipt
          WHERE event_id = d.event_id AND destination_id = d.destination_id
      ) IS TRUE
  )
ORDER BY finished_at
LIMIT $1
FOR UPDATE SKIP LOCKED
