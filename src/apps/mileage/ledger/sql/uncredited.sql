-- The events, other than signups, that a policy names and that have no entry, although nothing is on the way
-- and nobody discarded them. An event with no outcome at all counts only if the destination took its type by then.
WITH destination AS (SELECT id FROM outbox.destination WHERE name = 'mileage')
SELECT event.id, type, created_at, payload::text
FROM outbox.event
JOIN (
    SELECT event_type, min(saved_at) AS since FROM mileage.policy WHERE event_type <> 'member.signed_up' GROUP BY 1
) AS named ON event_type = type
WHERE erased_at IS NULL
  AND NOT EXISTS (SELECT FROM mileage.entry WHERE event_id = event.id)
  AND NOT EXISTS (SELECT FROM outbox.unrouted WHERE event_id = event.id)
  AND NOT EXISTS (SELECT FROM outbox.tail WHERE event_id = event.id)
  AND coalesce(
      (SELECT bool_and(outcome = 'delivered') FROM outbox.outcome
       WHERE event_id = event.id AND destination_id = (TABLE destination)),
      created_at > since
  )
