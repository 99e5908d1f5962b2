CREATE OR REPLACE FUNCTION outbox.is_delayed(of_event uuid) RETURNS boolean LANGUAGE sql STABLE
RETURN (SELECT deliver_at > now() FROM outbox.event WHERE id = of_event) IS TRUE;
