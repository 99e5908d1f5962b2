UPDATE outbox.destination SET outage_since = NULL, outage_error = NULL
WHERE id = ANY (ARRAY(
    SELECT id FROM outbox.destination
    WHERE outage_since IS NOT NULL
      AND (SELECT 1 FROM outbox.ready_batch WHERE destination_id = destination.id LIMIT 1) IS NULL
      AND (SELECT 1 FROM outbox.open_row WHERE state = 'ready' AND destination_id = destination.id LIMIT 1) IS NULL
      AND (
          SELECT 1 FROM outbox.open_row
          WHERE due_at IS NOT NULL AND state = 'waiting' AND destination_id = destination.id
          LIMIT 1
      ) IS NULL
    FOR NO KEY UPDATE SKIP LOCKED
))
