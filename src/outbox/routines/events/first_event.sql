-- Lets a producer that may only insert learn the id of the event that its repeat stands for.
CREATE OR REPLACE FUNCTION outbox.first_event(of_type text, with_idempotency_key text) RETURNS uuid
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN (SELECT id FROM outbox.event WHERE type = of_type AND idempotency_key = with_idempotency_key);
