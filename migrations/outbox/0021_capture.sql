-- Events from tables whose writers know nothing of Sendoff: a table's own changes, or the rows of a home-made outbox.
-- The triggers carry their settings as arguments, since a writer's snapshot may be older than this table's row.

CREATE TABLE outbox.captured_table (
    source              regclass PRIMARY KEY,
    -- What its events' types and keys begin with.
    name                text NOT NULL UNIQUE,
    is_outbox           boolean NOT NULL,
    -- NULL for all.
    columns             text[],
    created_at          timestamptz NOT NULL DEFAULT now(),
    snapshot_began_at   timestamptz,
    snapshot_ended_at   timestamptz,
    snapshot_rows       bigint NOT NULL DEFAULT 0,
    -- The primary key up to which the snapshot has come.
    snapshot_reached    jsonb
);

CREATE FUNCTION outbox.primary_key_of(source regclass) RETURNS text[] LANGUAGE sql STABLE
RETURN (
    SELECT array_agg(attname::text ORDER BY number)
    FROM pg_index, unnest(indkey) WITH ORDINALITY AS part (attnum, number), pg_attribute
    WHERE indrelid = source AND indisprimary AND number <= indnkeyatts
      AND attrelid = source AND pg_attribute.attnum = part.attnum
);

CREATE FUNCTION outbox.columns_of(source regclass) RETURNS text[] LANGUAGE sql STABLE
RETURN ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = source AND attnum > 0 AND NOT attisdropped);

-- Making the events -----------------------------------------------------------------------------------------

-- Enqueues what would be refused too, in a form that fits and says so. `brief` stands in for a payload that is too large.
CREATE FUNCTION outbox.enqueue_anyway(
    event_id uuid, type text, key text, payload text, brief jsonb, omission text DEFAULT NULL
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    max_bytes integer := (SELECT max_payload_bytes FROM outbox.setting);
    headers jsonb;
BEGIN
    IF type ~ '[\x01- *\x7f]' OR length(type) NOT BETWEEN 1 AND 255 THEN
        type := coalesce(nullif(left(regexp_replace(type, '[\x01- *\x7f]', '_', 'g'), 255), ''), '_');
        headers := '{"sendoff-type-changed": "true"}';
    END IF;
    IF key ~ '[\x01-\x1f\x7f]' OR length(key) > 255 THEN
        key := regexp_replace(left(key, 190), '[\x01-\x1f\x7f]', '_', 'g') || '#' || encode(sha256(convert_to(key, 'UTF8')), 'hex');
        headers := coalesce(headers, '{}') || '{"sendoff-key-changed": "true"}';
    END IF;
    IF omission IS NULL AND octet_length(payload) > max_bytes THEN
        omission := format('The payload has %s bytes; the limit is %s.', octet_length(payload), max_bytes);
    END IF;
    IF omission IS NOT NULL THEN
        omission := regexp_replace(left(omission, 300), '[\x01-\x1f\x7f]', ' ', 'g');
        headers := coalesce(headers, '{}') || jsonb_build_object('sendoff-omitted', omission);
        -- The reason comes first, where a list's preview shows it.
        payload := '{"omitted": ' || to_json(omission)::text;
        SELECT text INTO payload
        FROM unnest(ARRAY[payload || ', ' || substr(brief::text, 2), payload || '}', '0']) AS text
        WHERE octet_length(text) <= max_bytes
        LIMIT 1;
    END IF;
    IF event_id IS NULL THEN
        INSERT INTO outbox.event (type, key, payload, headers) VALUES (type, nullif(key, ''), payload::json, headers);
    ELSE
        INSERT INTO outbox.event (id, type, key, payload, headers) VALUES (event_id, type, nullif(key, ''), payload::json, headers)
        ON CONFLICT DO NOTHING;
    END IF;
END $$;

CREATE FUNCTION outbox.only_columns(whole jsonb, columns text[]) RETURNS jsonb LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    RETURN (SELECT coalesce(jsonb_object_agg(name, whole -> name), '{}') FROM unnest(columns) AS name WHERE whole ? name);
END $$;

-- A row that jsonb cannot hold gives its key alone, and the reason under the name "", which no column has.
CREATE FUNCTION outbox.row_as_json(the_row anyelement, source regclass, columns text[]) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    reason text;
    list text;
    part jsonb;
BEGIN
    RETURN CASE WHEN columns IS NULL THEN to_jsonb(the_row) ELSE outbox.only_columns(to_jsonb(the_row), columns) END;
EXCEPTION WHEN data_exception OR program_limit_exceeded THEN
    reason := 'The row cannot be written as JSON: ' || SQLERRM || '.';
    -- The column at fault may be none of those that were chosen.
    IF columns IS NOT NULL THEN
        BEGIN
            SELECT string_agg(format('($1).%I', name), ', ') INTO list FROM unnest(outbox.columns_of(source)) AS name WHERE name = ANY (columns);
            EXECUTE format('SELECT to_jsonb(chosen.*) FROM (SELECT %s) AS chosen', list) INTO part USING the_row;
            RETURN part;
        EXCEPTION WHEN data_exception OR program_limit_exceeded THEN
            NULL;
        END;
    END IF;
    SELECT string_agg(format('($1).%I', name), ', ') INTO list FROM unnest(outbox.primary_key_of(source)) AS name;
    EXECUTE format('SELECT to_jsonb(chosen.*) FROM (SELECT %s) AS chosen', list) INTO part USING the_row;
    RETURN part || jsonb_build_object('', reason);
END $$;

CREATE FUNCTION outbox.key_of_row(name text, keys text[], the_row jsonb) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    part text;
BEGIN
    FOREACH part IN ARRAY keys LOOP
        name := name || ':' || coalesce(the_row ->> part, '');
    END LOOP;
    RETURN name;
END $$;

CREATE FUNCTION outbox.enqueue_change(name text, verb text, keys text[], before jsonb, after jsonb)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    omission text := coalesce(after ->> '', before ->> '');
    payload text := '{"before": ' || coalesce(before::text, 'null') || ', "after": ' || coalesce(after::text, 'null') || '}';
    key text := outbox.key_of_row(name, keys, coalesce(after, before));
BEGIN
    IF omission IS NULL AND octet_length(key) <= 255 AND key !~ '[\x01-\x1f\x7f]' THEN
        INSERT INTO outbox.event (type, key, payload)
        SELECT name || '.' || verb, key, payload::json FROM outbox.setting WHERE octet_length(payload) <= max_payload_bytes;
        IF FOUND THEN
            RETURN;
        END IF;
    END IF;
    PERFORM outbox.enqueue_anyway(
        NULL, name || '.' || verb, key, payload,
        jsonb_build_object('before', outbox.only_columns(before, keys), 'after', outbox.only_columns(after, keys)), omission
    );
END $$;

-- The arguments are the name, the primary key's columns, and the chosen columns or nothing. The settings make a value's
-- text, and so a key, the same whoever writes.
CREATE FUNCTION outbox.capture_change() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET TimeZone = 'UTC' SET DateStyle = 'ISO' SET IntervalStyle = 'iso_8601' SET extra_float_digits = 1 SET bytea_output = 'hex' AS $$
DECLARE
    name text := TG_ARGV[0];
    keys text[] := TG_ARGV[1];
    columns text[] := nullif(TG_ARGV[2], '');
    before jsonb;
    after jsonb;
BEGIN
    FOR attempt IN 1..2 LOOP
        before := CASE WHEN TG_OP <> 'INSERT' THEN outbox.row_as_json(OLD, TG_RELID, columns) END;
        after := CASE WHEN TG_OP <> 'DELETE' THEN outbox.row_as_json(NEW, TG_RELID, columns) END;
        EXIT WHEN coalesce(after, before) ?& keys;
        -- A column of the key has been renamed or dropped.
        keys := coalesce(outbox.primary_key_of(TG_RELID), '{}');
        columns := CASE WHEN columns IS NOT NULL THEN columns || keys END;
    END LOOP;

    IF TG_OP <> 'UPDATE' THEN
        PERFORM outbox.enqueue_change(name, CASE TG_OP WHEN 'INSERT' THEN 'inserted' ELSE 'deleted' END, keys, before, after);
    ELSIF outbox.key_of_row(name, keys, before) <> outbox.key_of_row(name, keys, after) THEN
        PERFORM outbox.enqueue_change(name, 'deleted', keys, before, NULL);
        PERFORM outbox.enqueue_change(name, 'inserted', keys, NULL, after);
    ELSIF before::text <> after::text OR after ? '' THEN
        PERFORM outbox.enqueue_change(name, 'updated', keys, before, after);
    END IF;
    RETURN NULL;
END $$;

-- The arguments are the name, and whether the trigger was made for a partition, which may since have been detached.
CREATE FUNCTION outbox.capture_truncation() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    is_partition boolean := TG_ARGV[1];
BEGIN
    IF NOT is_partition OR pg_partition_root(TG_RELID) <> TG_RELID THEN
        PERFORM outbox.enqueue_anyway(
            NULL, TG_ARGV[0] || '.truncated', TG_ARGV[0],
            '{"before": null, "after": null' || CASE WHEN is_partition THEN ', "partition": ' || to_json(TG_TABLE_NAME)::text ELSE '' END || '}',
            NULL
        );
    END IF;
    RETURN NULL;
END $$;

-- Enqueues a row of a home-made outbox. `columns` name its type, key, payload and id, or are NULL.
CREATE FUNCTION outbox.enqueue_row(the_row anyelement, name text, columns text[], is_binary boolean)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    values text[];
    event_id uuid;
    omission text;
BEGIN
    BEGIN
        EXECUTE format(
            'SELECT ARRAY[($1).%I::text, %s, %s, %s]', columns[1],
            coalesce('($1).' || quote_ident(columns[2]) || '::text', 'NULL'),
            format(CASE WHEN is_binary THEN 'convert_from(($1).%I, ''UTF8'')' ELSE '($1).%I::text' END, columns[3]),
            coalesce('($1).' || quote_ident(columns[4]) || '::text', 'NULL')
        ) INTO values USING the_row;
        event_id := values[4];
        PERFORM coalesce(values[3], '')::json ->> '';
    EXCEPTION WHEN data_exception OR program_limit_exceeded OR undefined_column THEN
        omission := 'The row cannot be read: ' || SQLERRM || '.';
    END;
    PERFORM outbox.enqueue_anyway(
        event_id, coalesce(values[1], name || '.unreadable'), values[2], values[3],
        jsonb_build_object('text', CASE WHEN omission IS NULL THEN left(values[3], 1000) ELSE values[3] END), omission
    );
END $$;

CREATE FUNCTION outbox.capture_outbox_row() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM outbox.enqueue_row(NEW, TG_ARGV[0], TG_ARGV[1]::text[], TG_ARGV[2]::boolean);
    RETURN NULL;
END $$;

REVOKE ALL ON FUNCTION outbox.capture_change, outbox.capture_truncation, outbox.capture_outbox_row FROM PUBLIC;
