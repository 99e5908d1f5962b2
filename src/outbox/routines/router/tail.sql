-- The rows of the log that are not routed yet, in order, each with its epoch if it waited through a change.
CREATE OR REPLACE VIEW outbox.tail AS
SELECT entry.*, (SELECT number FROM outbox.epoch WHERE positions @> entry.id ORDER BY number LIMIT 1) AS epoch
FROM unnest((SELECT ahead FROM outbox.round ORDER BY number DESC LIMIT 1)) AS span,
LATERAL (SELECT * FROM outbox.log WHERE id >= lower(span) AND id < upper(span) ORDER BY id) AS entry;
