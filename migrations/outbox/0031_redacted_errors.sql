-- Error texts that hold what they should not.

-- Webhooks whose stored errors may quote their address. A server that knows the address redacts them, and removes the row.
CREATE TABLE outbox.unredacted_destination (
    destination_id integer PRIMARY KEY
);

INSERT INTO outbox.unredacted_destination
SELECT id FROM outbox.destination
WHERE kind = 'webhook' OR id IN (SELECT destination_id FROM outbox.definition WHERE content ->> 'kind' = 'webhook');

-- Earlier erasures left a destination's outage error. One that an open delivery has too is that delivery's.
UPDATE outbox.destination SET outage_error = '[erased]'
WHERE outage_error IS NOT NULL
  AND EXISTS (SELECT FROM outbox.audit WHERE action = 'key.erase' AND at >= outage_since)
  AND NOT EXISTS (SELECT FROM outbox.open_row WHERE destination_id = destination.id AND last_error = outage_error);
