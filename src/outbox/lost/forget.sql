-- $1 events. Removes their rows in the log that nothing will read.
DELETE FROM outbox.log WHERE id = ANY (ARRAY(SELECT id FROM outbox.lost_entries(0) WHERE event_id IN (SELECT unnest($1::uuid[]))))
