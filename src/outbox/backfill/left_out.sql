-- $1 a destination's name, $2 a time. `left_out` is each event from then on that was left out for it, and that it could
-- still be sent.
WITH left_out AS NOT MATERIALIZED (
    SELECT * FROM outbox.skipped
    WHERE destination_id = (SELECT id FROM outbox.destination WHERE name = $1 AND NOT retired)
      AND left_out_by IS NOT NULL AND created_at >= $2
      AND (
          -- A person may have routed it there though the destination does not take its type.
          SELECT erased_at IS NULL AND outbox.takes(
              (SELECT CASE WHEN subject = 'past' THEN patterns ELSE '{%}' END FROM outbox.backfill WHERE id = left_out_by),
              destination.tenant, type, headers ->> 'tenant'
          )
          FROM outbox.event, outbox.destination WHERE event.id = event_id AND destination.id = destination_id
      )
)
