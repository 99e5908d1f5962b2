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

-- Starting and stopping -------------------------------------------------------------------------------------

-- Checks a table and records it, and gives the name of its events. It keeps writers out until the caller commits.
CREATE FUNCTION outbox.admit_table(of_source regclass, wanted_name text, as_outbox boolean, with_columns text[])
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    the_table pg_class := (SELECT pg_class FROM pg_class WHERE oid = of_source);
    known outbox.captured_table;
    unknown text := (SELECT min(name) FROM unnest(with_columns) AS name WHERE name <> ALL (outbox.columns_of(of_source)));
    fault text;
BEGIN
    DELETE FROM outbox.captured_table WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = source);
    SELECT * INTO known FROM outbox.captured_table WHERE source = of_source;
    wanted_name := coalesce(wanted_name, known.name, regexp_replace(the_table.relname, '[\x01- *\x7f]', '_', 'g'));
    fault := CASE
        WHEN the_table.relkind NOT IN ('r', 'p') OR the_table.relpersistence = 't' THEN 'it is no lasting table'
        WHEN the_table.relnamespace = 'outbox'::regnamespace THEN 'it is one of Sendoff''s own'
        WHEN the_table.relispartition THEN format('it is a partition; name %s instead', pg_partition_root(of_source))
        WHEN NOT as_outbox AND outbox.primary_key_of(of_source) IS NULL THEN
            'it has no primary key, by which its events would be named and kept in order'
        WHEN unknown IS NOT NULL THEN format('it has no column %I', unknown)
        WHEN wanted_name !~ '^[^\x01- *\x7f]{1,100}$' THEN 'its name must have 1 to 100 characters, and no space or "*"'
        WHEN known.is_outbox <> as_outbox THEN 'it is captured in another way; call outbox.stop_capture first'
        WHEN EXISTS (SELECT FROM outbox.captured_table WHERE name = wanted_name AND source <> of_source) THEN
            format('another table''s events are named %s; give this one a name, as in name => ''other''', wanted_name)
    END;
    IF fault IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s cannot be captured: %s.', of_source, fault);
    END IF;
    EXECUTE format('LOCK %s IN SHARE ROW EXCLUSIVE MODE', of_source);
    INSERT INTO outbox.captured_table (source, name, is_outbox, columns) VALUES (of_source, wanted_name, as_outbox, with_columns)
    ON CONFLICT (source) DO UPDATE SET name = excluded.name, columns = excluded.columns;
    -- A new partition gets a copy of the trigger, which its maker must be allowed.
    IF the_table.relkind = 'p' THEN
        EXECUTE format('GRANT EXECUTE ON FUNCTION outbox.capture_change, outbox.capture_outbox_row TO %s', the_table.relowner::regrole);
    END IF;
    RETURN wanted_name;
END $$;

-- Triggers fire in the order of their names, and a later one may change the row again.
CREATE FUNCTION outbox.capture(source regclass, columns text[] DEFAULT NULL, name text DEFAULT NULL)
RETURNS void LANGUAGE plpgsql SET lock_timeout = '3s' AS $$
DECLARE
    keys text[];
    member regclass;
BEGIN
    name := outbox.admit_table(source, name, false, columns);
    keys := outbox.primary_key_of(source);
    EXECUTE format(
        'CREATE OR REPLACE TRIGGER _sendoff_capture AFTER INSERT OR UPDATE OR DELETE ON %s
         FOR EACH ROW EXECUTE FUNCTION outbox.capture_change(%L, %L, %L)',
        source, name, keys, CASE WHEN columns IS NULL THEN '' ELSE (keys || columns)::text END
    );
    FOR member IN SELECT source UNION SELECT relid FROM pg_partition_tree(source) LOOP
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER _sendoff_capture_truncation AFTER TRUNCATE ON %s
             EXECUTE FUNCTION outbox.capture_truncation(%L, %L)',
            member, name, member <> source
        );
    END LOOP;
END $$;

-- Makes each new row of a home-made outbox an event. The first call also enqueues the rows that meet the condition
-- `unsent`, in the order of `order_by` or else of the primary key, and gives their number.
CREATE FUNCTION outbox.follow(
    source regclass, type text, key text, payload text, id text DEFAULT NULL, unsent text DEFAULT 'false', order_by text DEFAULT NULL
) RETURNS bigint LANGUAGE plpgsql SET lock_timeout = '3s' SET row_security = off AS $$
DECLARE
    columns text[] := ARRAY[type, key, payload, id];
    is_binary boolean := EXISTS (SELECT FROM pg_attribute WHERE attrelid = source AND attname = payload AND atttypid = 'bytea'::regtype);
    name text;
    is_new boolean;
    copied bigint := 0;
BEGIN
    order_by := coalesce(order_by, (SELECT string_agg(quote_ident(part), ', ') FROM unnest(outbox.primary_key_of(source)) AS part));
    IF type IS NULL OR payload IS NULL OR order_by IS NULL AND unsent <> 'false' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'Name the columns of the type and the payload, and give order_by if the table has no primary key.';
    ELSIF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE invalid_transaction_state USING MESSAGE = 'Call outbox.follow at READ COMMITTED, or it would miss the latest rows.';
    END IF;
    name := outbox.admit_table(source, NULL, true, array_remove(columns, NULL));
    is_new := NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = source AND tgname = '_sendoff_capture');
    EXECUTE format(
        'CREATE OR REPLACE TRIGGER _sendoff_capture AFTER INSERT ON %s
         FOR EACH ROW EXECUTE FUNCTION outbox.capture_outbox_row(%L, %L, %L)',
        source, name, columns, is_binary
    );
    IF is_new AND unsent <> 'false' THEN
        EXECUTE format(
            'SELECT count(outbox.enqueue_row(the_row, $1, $2, $3)::text)
             FROM (SELECT old_row.*::%1$s AS the_row FROM %1$s AS old_row WHERE %2$s ORDER BY %3$s OFFSET 0) AS in_order',
            source, unsent, order_by
        ) INTO copied USING name, columns, is_binary;
    END IF;
    RETURN copied;
END $$;

CREATE FUNCTION outbox.stop_capture(source regclass) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '3s' SET client_min_messages = warning AS $$
DECLARE
    member regclass;
BEGIN
    DELETE FROM outbox.captured_table AS captured WHERE captured.source = stop_capture.source;
    IF NOT FOUND THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s is not captured.', source);
    END IF;
    EXECUTE format('DROP TRIGGER IF EXISTS _sendoff_capture ON %s', source);
    FOR member IN SELECT source UNION SELECT relid FROM pg_partition_tree(source) LOOP
        EXECUTE format('DROP TRIGGER IF EXISTS _sendoff_capture_truncation ON %s', member);
    END LOOP;
END $$;

-- Snapshots -------------------------------------------------------------------------------------------------

-- Enqueues the next rows of a snapshot, and says whether there may be more.
--
-- The rows stay locked until the commit, so a change to one comes either before it is read or after its event. A step
-- waits for a writer only while it holds no row, and so can never deadlock one.
CREATE FUNCTION outbox.advance_snapshot(of_source regclass) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = '500ms' SET row_security = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO' SET IntervalStyle = 'iso_8601' SET extra_float_digits = 1 SET bytea_output = 'hex' AS $$
DECLARE
    job outbox.captured_table;
    keys text[] := outbox.primary_key_of(of_source);
    list text;
    bound text;
    past_start text;
    size integer;
    last jsonb;
    taken bigint;
BEGIN
    SELECT * INTO job FROM outbox.captured_table WHERE source = of_source AND snapshot_ended_at IS NULL FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN false;
    ELSIF keys IS NULL OR NOT job.snapshot_reached ?& keys THEN
        RAISE invalid_parameter_value USING MESSAGE = format('The primary key of %s has changed. Stop its capture, and start again.', of_source);
    END IF;
    SELECT string_agg(quote_ident(name), ', ' ORDER BY number),
           string_agg(format('%I %s', name, format_type(atttypid, atttypmod)), ', ' ORDER BY number)
    INTO list, bound
    FROM unnest(keys) WITH ORDINALITY AS part (name, number) JOIN pg_attribute ON attrelid = of_source AND attname = name;
    past_start := CASE WHEN job.snapshot_reached IS NULL THEN 'true'
                       ELSE format('(%s) > (SELECT * FROM jsonb_to_record($1) AS bound (%s))', list, bound) END;

    FOREACH size IN ARRAY ARRAY[1000, 100, 10, 1] LOOP
        -- The end is found first, since a row that is being locked may get another key.
        EXECUTE format(
            'SELECT to_jsonb(last.*) FROM (SELECT %1$s FROM %2$s WHERE %3$s ORDER BY %1$s LIMIT $2) AS last ORDER BY (%1$s) DESC LIMIT 1',
            list, of_source, past_start
        ) INTO last USING job.snapshot_reached, size;
        IF last IS NULL THEN
            UPDATE outbox.captured_table SET snapshot_ended_at = now() WHERE source = of_source;
            RETURN false;
        END IF;
        BEGIN
            EXECUTE format(
                'SELECT count(outbox.enqueue_change($3, ''snapshot'', $4, NULL, outbox.row_as_json(the_row, $5, $6))::text)
                 FROM (
                     SELECT locked.*::%2$s AS the_row FROM %2$s AS locked
                     WHERE %3$s AND (%1$s) <= (SELECT * FROM jsonb_to_record($2) AS bound (%4$s))
                     ORDER BY %1$s FOR SHARE %5$s
                 ) AS chunk',
                list, of_source, past_start, bound, CASE WHEN size > 1 THEN 'NOWAIT' END
            ) INTO taken USING job.snapshot_reached, last, job.name, keys, of_source, CASE WHEN job.columns IS NOT NULL THEN keys || job.columns END;
            UPDATE outbox.captured_table SET snapshot_reached = last, snapshot_rows = snapshot_rows + taken WHERE source = of_source;
            RETURN true;
        EXCEPTION WHEN lock_not_available THEN
            NULL;
        END;
    END LOOP;
    RETURN true;
END $$;

-- Enqueues the rows that a captured table has, and commits as it goes. It goes on where an unfinished one stopped.
CREATE PROCEDURE outbox.snapshot(source regclass) LANGUAGE plpgsql AS $$
DECLARE
    told_at timestamptz := clock_timestamp();
BEGIN
    IF NOT EXISTS (SELECT FROM outbox.captured_table AS captured WHERE captured.source = snapshot.source AND NOT is_outbox) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s is not captured. Call outbox.capture first.', source);
    END IF;
    UPDATE outbox.captured_table AS captured
    SET snapshot_began_at = now(), snapshot_ended_at = NULL, snapshot_rows = 0, snapshot_reached = NULL
    WHERE captured.source = snapshot.source AND (snapshot_began_at IS NULL OR snapshot_ended_at IS NOT NULL);
    LOOP
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
        EXIT WHEN NOT outbox.advance_snapshot(source);
        IF clock_timestamp() > told_at + interval '5 seconds' THEN
            told_at := clock_timestamp();
            RAISE NOTICE 'Rows enqueued so far: %', (SELECT snapshot_rows FROM outbox.captured_table AS captured WHERE captured.source = snapshot.source);
        END IF;
    END LOOP;
END $$;

REVOKE ALL ON FUNCTION outbox.capture_change, outbox.capture_truncation, outbox.capture_outbox_row FROM PUBLIC;
