-- What producers touch: the event table, its checks, and outbox.enqueue.

CREATE TABLE outbox.setting (
    only_row          boolean PRIMARY KEY DEFAULT true CONSTRAINT setting_has_one_row CHECK (only_row),
    max_payload_bytes integer NOT NULL CONSTRAINT setting_limit_is_positive CHECK (max_payload_bytes > 0),
    retention_secs    bigint NOT NULL DEFAULT 7 * 24 * 3600
);

-- A stock Kafka broker takes 1,048,588 bytes, which leaves room for the key and the headers.
INSERT INTO outbox.setting (max_payload_bytes) VALUES (1000000);

-- Time-ordered ids keep inserts at the right edge of the index. This is a version 4 UUID with its first
-- 48 bits replaced by Unix milliseconds and its version digit by 7.
CREATE FUNCTION outbox.uuid_v7() RETURNS uuid LANGUAGE sql VOLATILE
RETURN (
    lpad(to_hex((date_part('epoch', clock_timestamp()) * 1000)::bigint), 12, '0')
    || '7' || substr(gen_random_uuid()::text, 16)
)::uuid;

CREATE TABLE outbox.event (
    id              uuid PRIMARY KEY DEFAULT outbox.uuid_v7(),
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    deliver_at      timestamptz,
    erased_at       timestamptz,
    type            text COLLATE "C" NOT NULL,
    key             text COLLATE "C",
    -- Not jsonb, which would reorder keys and rewrite numbers.
    payload         json NOT NULL,
    headers         jsonb,
    idempotency_key text COLLATE "C",
    -- The columns of Debezium's outbox table. The aggregate id stands in for a missing key.
    aggregatetype   text,
    aggregateid     text
);

CREATE UNIQUE INDEX event_idempotency ON outbox.event (type, idempotency_key) WHERE idempotency_key IS NOT NULL;

-- Says what is wrong with a type or a key, or gives NULL.
CREATE FUNCTION outbox.name_fault(what text, name text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE
    WHEN name = '' THEN 'the ' || what || ' is empty; it must have 1 to 255 characters'
    WHEN length(name) > 255 THEN 'the ' || what || ' has ' || length(name)::text || ' characters; the limit is 255'
    WHEN name ~ '[\x01-\x1f\x7f]' THEN 'the ' || what || ' holds a control character'
END;

CREATE FUNCTION outbox.headers_fault(headers jsonb) RETURNS text LANGUAGE sql IMMUTABLE STRICT
RETURN CASE
    WHEN jsonb_typeof(headers) <> 'object' THEN 'the headers must be a JSON object of strings'
    WHEN octet_length(headers::text) > 8192 THEN
        'the headers have ' || octet_length(headers::text)::text || ' bytes; the limit is 8192'
    ELSE (
        SELECT 'header ' || to_json(left(key, 60))::text || ' must have a name of at most 255 letters, digits, '
            || '"-", "_" or ".", and a string value without control characters'
        FROM jsonb_each(headers)
        WHERE key !~ '^[A-Za-z0-9_.-]{1,255}$' OR jsonb_typeof(value) <> 'string' OR value #>> '{}' ~ '[\x01-\x1f\x7f]'
        LIMIT 1
    )
END;

CREATE FUNCTION outbox.check_event() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    bytes integer := octet_length(NEW.payload::text);
    max_bytes integer := (SELECT max_payload_bytes FROM outbox.setting);
    fault text;
BEGIN
    -- An ORM writes NULL into the columns that it maps and was given no value for.
    NEW.id := coalesce(NEW.id, outbox.uuid_v7());
    NEW.created_at := coalesce(NEW.created_at, clock_timestamp());
    NEW.key := coalesce(NEW.key, NEW.aggregateid);

    fault := coalesce(
        outbox.name_fault('type', coalesce(NEW.type, '')),
        outbox.name_fault('key', NEW.key),
        outbox.name_fault('idempotency key', NEW.idempotency_key),
        outbox.name_fault('aggregatetype', NEW.aggregatetype),
        CASE
            WHEN NEW.type ~ '[ *]' THEN 'the type may not hold a space or "*"'
            WHEN bytes IS NULL THEN 'the payload is missing'
            WHEN bytes > max_bytes THEN format('the payload has %s bytes; the limit is %s', bytes, max_bytes)
            WHEN NEW.created_at NOT BETWEEN '1970-01-01Z' AND '9999-01-01Z'
              OR NEW.deliver_at NOT BETWEEN '1970-01-01Z' AND '9999-01-01Z'
                THEN 'its times must lie between the years 1970 and 9998'
        END
    );
    IF fault IS NULL AND NEW.headers IS NOT NULL THEN
        fault := outbox.headers_fault(NEW.headers);
    END IF;

    -- The json type accepts escapes that text cannot hold, and one such row makes every ->> over the
    -- table raise. Catching the error takes a subtransaction, so only payloads with an escape pay for it.
    IF fault IS NULL AND strpos(NEW.payload::text, E'\\u') > 0 THEN
        BEGIN
            PERFORM NEW.payload ->> '';
        EXCEPTION WHEN untranslatable_character OR invalid_text_representation THEN
            fault := E'the payload holds \\u0000 or half of a surrogate pair, which PostgreSQL cannot read back';
        END;
    END IF;

    IF fault IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'The event was refused: ' || fault || '.';
    END IF;
    RETURN NEW;
END $$;

REVOKE ALL ON FUNCTION outbox.check_event FROM PUBLIC;
CREATE TRIGGER check_event BEFORE INSERT ON outbox.event FOR EACH ROW EXECUTE FUNCTION outbox.check_event();
ALTER TABLE outbox.event ENABLE ALWAYS TRIGGER check_event;

-- Lets a producer that may only insert learn the id of the event that its repeat stands for.
CREATE FUNCTION outbox.first_event(of_type text, with_idempotency_key text) RETURNS uuid
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN (SELECT id FROM outbox.event WHERE type = of_type AND idempotency_key = with_idempotency_key);

CREATE FUNCTION outbox.enqueue(
    type text, key text, payload json,
    headers jsonb DEFAULT NULL, delay interval DEFAULT NULL, idempotency_key text DEFAULT NULL
) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    new_id uuid := outbox.uuid_v7();
BEGIN
    -- Routing has to wait for the commit, even where the caller made all constraints immediate.
    SET CONSTRAINTS outbox.route_event DEFERRED;
    IF idempotency_key IS NULL THEN
        INSERT INTO outbox.event (id, type, key, payload, headers, deliver_at)
        VALUES (new_id, type, key, payload, headers, clock_timestamp() + delay);
        RETURN new_id;
    END IF;
    INSERT INTO outbox.event (id, type, key, payload, headers, deliver_at, idempotency_key)
    VALUES (new_id, type, key, payload, headers, clock_timestamp() + delay, idempotency_key)
    ON CONFLICT DO NOTHING;
    RETURN CASE WHEN FOUND THEN new_id ELSE outbox.first_event(type, idempotency_key) END;
END $$;

-- Drivers bind JSON as a string, as json or as jsonb. A bare literal picks the string form, and so keeps its bytes.
CREATE FUNCTION outbox.enqueue(
    type text, key text, payload text,
    headers jsonb DEFAULT NULL, delay interval DEFAULT NULL, idempotency_key text DEFAULT NULL
) RETURNS uuid LANGUAGE sql
RETURN outbox.enqueue(type, key, payload::json, headers, delay, idempotency_key);

CREATE FUNCTION outbox.enqueue(
    type text, key text, payload jsonb,
    headers jsonb DEFAULT NULL, delay interval DEFAULT NULL, idempotency_key text DEFAULT NULL
) RETURNS uuid LANGUAGE sql
RETURN outbox.enqueue(type, key, payload::json, headers, delay, idempotency_key);
