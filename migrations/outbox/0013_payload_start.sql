-- PostgreSQL cannot read the start of a json value without unpacking all of it, so a large payload has its
-- start stored beside it for lists to show. An event from before this gets it when it is first listed.

ALTER TABLE outbox.event ADD COLUMN payload_start text;

-- SQL_ASCII counts bytes, and would cut a character in two.
CREATE FUNCTION outbox.start_of(payload json) RETURNS text LANGUAGE sql STABLE
RETURN CASE getdatabaseencoding()
    WHEN 'SQL_ASCII' THEN regexp_replace(left(payload::text, 160), '[^[:ascii:]]+$', '')
    ELSE left(payload::text, 160)
END;

CREATE FUNCTION outbox.note_payload_start() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    NEW.payload_start := CASE WHEN pg_column_size(NEW.payload) > 2000 THEN outbox.start_of(NEW.payload) END;
    RETURN NEW;
END $$;

-- The condition spares an ordinary event the call.
CREATE TRIGGER note_payload_start BEFORE INSERT ON outbox.event
    FOR EACH ROW WHEN (pg_column_size(NEW.payload) > 2000) EXECUTE FUNCTION outbox.note_payload_start();

-- Whoever erases a payload also erases the copy, even an instance that does not know of it.
CREATE TRIGGER renew_payload_start BEFORE UPDATE OF payload ON outbox.event
    FOR EACH ROW EXECUTE FUNCTION outbox.note_payload_start();
ALTER TABLE outbox.event ENABLE ALWAYS TRIGGER renew_payload_start;
