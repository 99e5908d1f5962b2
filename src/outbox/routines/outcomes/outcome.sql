-- What has become of each event at each destination that took it, for looking up by event or key. A resend adds a row.
-- A destination has *had* an event unless the outcome is filtered_out or left_out.
CREATE OR REPLACE VIEW outbox.outcome AS
SELECT event_id, destination_id, key, coalesce(first_pos, pos, id) AS pos, true AS is_had,
       CASE state WHEN 'success' THEN 'delivered' WHEN 'discarded' THEN 'discarded' ELSE 'open' END AS outcome, version
FROM outbox.delivery
UNION ALL
SELECT event_id, destination_id, NULL, NULL, true, 'purged', NULL FROM outbox.purged
UNION ALL
SELECT event_id, destination_id, key, pos, false, CASE WHEN left_out_by IS NULL THEN 'filtered_out' ELSE 'left_out' END, version
FROM outbox.skipped;
