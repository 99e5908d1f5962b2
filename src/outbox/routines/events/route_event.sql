-- This runs at commit, when the transaction already holds all its row locks. Two transactions that wrote
-- a common row therefore draw their positions in the order in which they wrote it.
CREATE OR REPLACE FUNCTION outbox.route_event() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    now timestamptz := clock_timestamp();
BEGIN
    IF outbox.is_position_behind() THEN
        PERFORM outbox.catch_up_position();
    END IF;
    INSERT INTO outbox.log (id, event_id, created_at, waiting_since, due_at, payload_bytes, event_address, type, key, tenant)
    VALUES (
        nextval('outbox.position'), NEW.id, NEW.created_at,
        nullif(least(greatest(NEW.deliver_at, NEW.created_at), now), NEW.created_at),
        CASE WHEN NEW.deliver_at > now THEN NEW.deliver_at END, octet_length(NEW.payload::text), NEW.ctid, NEW.type,
        NEW.key, left(NEW.headers ->> 'tenant', 256)
    );
    RETURN NULL;
END $$;

REVOKE ALL ON FUNCTION outbox.route_event FROM PUBLIC;
