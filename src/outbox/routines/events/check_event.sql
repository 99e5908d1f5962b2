CREATE OR REPLACE FUNCTION outbox.check_event() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    max_bytes integer := (SELECT max_payload_bytes FROM outbox.setting);
    fault text;
BEGIN
    -- This must pass nothing that event_fault refuses, or that lacks a value which is filled in below.
    IF num_nonnulls(NEW.deliver_at, NEW.headers, NEW.idempotency_key, NEW.aggregatetype) = 0 AND NEW.id IS NOT NULL
        AND NEW.type || ' ' || NEW.key ~ '^[^\x01- *\x7f]+ [^\x01- \x7f]+$' AND octet_length(NEW.type || NEW.key) <= 256
        AND NEW.created_at BETWEEN '1970-01-01Z' AND '9999-01-01Z'
        AND octet_length(NEW.payload::text) <= max_bytes AND strpos(NEW.payload::text, E'\\u') = 0
    THEN
        RETURN NEW;
    END IF;

    -- An ORM writes NULL into the columns that it maps and was given no value for.
    NEW.id := coalesce(NEW.id, outbox.uuid_v7());
    NEW.created_at := coalesce(NEW.created_at, clock_timestamp());
    NEW.key := coalesce(NEW.key, NEW.aggregateid);
    fault := outbox.event_fault(NEW, max_bytes);
    IF fault IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'The event was refused: ' || fault || '.';
    END IF;
    RETURN NEW;
END $$;

REVOKE ALL ON FUNCTION outbox.check_event FROM PUBLIC;
