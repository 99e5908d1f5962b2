-- What is wrong with each capture that misses changes, as of the latest check.
CREATE OR REPLACE VIEW outbox.broken_capture AS
SELECT table_name || ': ' || problem AS text FROM outbox.captured_table WHERE problem IS NOT NULL ORDER BY name;
