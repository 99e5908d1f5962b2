CREATE OR REPLACE FUNCTION outbox.event_fault(event outbox.event, max_bytes integer) RETURNS text LANGUAGE plpgsql AS $$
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

REVOKE ALL ON FUNCTION outbox.event_fault FROM PUBLIC;
