-- Whether an event has a place in a key's line at a destination. One that is still delayed has none yet.
CREATE OR REPLACE FUNCTION outbox.has_a_place(of_destination integer, of_event uuid) RETURNS boolean LANGUAGE sql STABLE
RETURN (SELECT ignores_order FROM outbox.destination WHERE id = of_destination) IS NOT TRUE
   AND (SELECT pos IS NULL FROM outbox.delay WHERE event_id = of_event) IS NOT TRUE;
