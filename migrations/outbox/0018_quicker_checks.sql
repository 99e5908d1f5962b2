-- PL/pgSQL prepares each expression anew in every transaction, and that was most of what checking an event cost. So an
-- ordinary event is let through by one short test, and only any other meets the long one.

CREATE FUNCTION outbox.event_fault(event outbox.event, max_bytes integer) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    bytes integer := octet_length(event.payload::text);
    fault text := coalesce(
        outbox.name_fault('type', coalesce(event.type, '')),
        outbox.name_fault('key', event.key),
        outbox.name_fault('idempotency key', event.idempotency_key),
        outbox.name_fault('aggregatetype', event.aggregatetype),
        CASE
            WHEN event.type ~ '[ *]' THEN 'the type may not hold a space or "*"'
            WHEN bytes IS NULL THEN 'the payload is missing'
            WHEN bytes > max_bytes THEN format('the payload has %s bytes; the limit is %s', bytes, max_bytes)
            WHEN event.created_at NOT BETWEEN '1970-01-01Z' AND '9999-01-01Z'
              OR event.deliver_at NOT BETWEEN '1970-01-01Z' AND '9999-01-01Z'
                THEN 'its times must lie between the years 1970 and 9998'
        END
    );
BEGIN
    IF fault IS NULL AND event.headers IS NOT NULL THEN
        fault := outbox.headers_fault(event.headers);
    END IF;
    -- The json type accepts escapes that text cannot hold, and one such row makes every ->> over the
    -- table raise. Catching the error takes a subtransaction, so only payloads with an escape pay for it.
    IF fault IS NULL AND strpos(event.payload::text, E'\\u') > 0 THEN
        BEGIN
            PERFORM event.payload ->> '';
        EXCEPTION WHEN untranslatable_character OR invalid_text_representation THEN
            fault := E'the payload holds \\u0000 or half of a surrogate pair, which PostgreSQL cannot read back';
        END;
    END IF;
    RETURN fault;
END $$;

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

REVOKE ALL ON FUNCTION outbox.event_fault FROM PUBLIC;
