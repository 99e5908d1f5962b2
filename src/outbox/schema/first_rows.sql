-- The rows without which nothing works. A copy of the schema alone lacks them, and so does a database that a test
-- cleaner has emptied.
INSERT INTO outbox.setting (max_payload_bytes) SELECT 1000000 WHERE NOT EXISTS (SELECT FROM outbox.setting);
INSERT INTO outbox.horizon SELECT WHERE NOT EXISTS (SELECT FROM outbox.horizon);
INSERT INTO outbox.alert_watch SELECT WHERE NOT EXISTS (SELECT FROM outbox.alert_watch);
INSERT INTO outbox.round
SELECT 0, int8multirange(int8range(setval('outbox.position_passed', passed) + 1, 9223372036854775807)), '{}'
FROM coalesce(
    -- No router has run without a round, so what the log holds is new, unless batches hold it too.
    (SELECT min(id) - 1 FROM outbox.log HAVING NOT EXISTS (SELECT FROM outbox.ready_batch UNION ALL SELECT FROM outbox.sent_batch)),
    pg_sequence_last_value('outbox.position'), 0
) AS passed
WHERE NOT EXISTS (SELECT FROM outbox.round);
-- Captured tables get this release's triggers.
DO 'BEGIN PERFORM outbox.check_captures(); END';
