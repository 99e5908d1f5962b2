SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA directory;

CREATE SCHEMA hr;

CREATE SCHEMA members;

CREATE SCHEMA mileage;

CREATE SCHEMA outbox;

CREATE FUNCTION members.searched(name text, email text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN lower((((name || chr(10)) || email) COLLATE "C"));

CREATE FUNCTION members.trigrams(searched text) RETURNS tsvector
    LANGUAGE plpgsql IMMUTABLE COST 10000 PARALLEL SAFE
    AS $$
DECLARE
    trigrams text[] := '{}';
BEGIN
    FOR place IN 1..length(searched) LOOP
        trigrams[place] := substr(searched, place, 3);
    END LOOP;
    RETURN array_to_tsvector(trigrams);
END $$;

CREATE FUNCTION mileage.add_policy_types() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    missing text;
BEGIN
    FOR missing IN SELECT DISTINCT event_type FROM mileage.policy WHERE event_type <> ALL (NEW.types) ORDER BY 1 LOOP
        NEW.types := NEW.types || missing;
        NEW.patterns := NEW.patterns || regexp_replace(missing, '[\\%_]', '\\\&', 'g');
    END LOOP;
    RETURN NEW;
END $$;

CREATE FUNCTION mileage.add_to_totals() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    more record;
BEGIN
    SELECT coalesce(sum(points) FILTER (WHERE kind IN ('earn', 'adjustment')), 0) AS issued,
           coalesce(-sum(points) FILTER (WHERE kind = 'spend'), 0) AS spent,
           coalesce(-sum(points) FILTER (WHERE kind = 'expiry'), 0) AS expired
    INTO more
    FROM (
        SELECT points, CASE WHEN reverses IS NULL THEN kind ELSE (SELECT kind FROM mileage.entry WHERE id = added.reverses) END
        FROM added
    ) AS counted (points, kind);
    UPDATE mileage.total
    SET issued = issued + more.issued, spent = spent + more.spent, expired = expired + more.expired
    WHERE id = (SELECT id FROM mileage.total ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED);
    IF NOT FOUND THEN
        INSERT INTO mileage.total (issued, spent, expired) VALUES (more.issued, more.spent, more.expired);
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION mileage.keep_waiver() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
BEGIN
    INSERT INTO mileage.waived_signup
    SELECT member_id, OLD.finished_at
    FROM outbox.destination, mileage.signup_member(OLD.key, OLD.event_id) AS member_id
    WHERE id = OLD.destination_id AND name = 'mileage' AND member_id ~ '^[0-9]{1,19}$'
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $_$;

CREATE FUNCTION mileage.payload_member(event_id uuid) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (SELECT payload ->> 'member_id' FROM outbox.event WHERE id = event_id);
END $$;

CREATE FUNCTION mileage.refuse() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE restrict_violation USING MESSAGE = format('%s of mileage.%s is refused. %s', TG_OP, TG_TABLE_NAME, TG_ARGV[0]);
END $$;

CREATE FUNCTION mileage.signup_member(key text, event_id uuid) RETURNS text
    LANGUAGE sql STABLE
    RETURN CASE WHEN (key ~~ 'member-%'::text) THEN substr(key, 8) ELSE mileage.payload_member(event_id) END;

CREATE FUNCTION mileage.subscribe() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    -- A destination that is being declared for the first time has no row to wait for.
    PERFORM pg_advisory_xact_lock(hashtext('sendoff destinations'));
    UPDATE outbox.destination SET types = types
    WHERE name = 'mileage' AND NOT types @> ARRAY(SELECT event_type FROM mileage.policy);
    RETURN NULL;
END $$;

CREATE FUNCTION outbox.admit_event() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.id := coalesce(NEW.id, outbox.uuid_v7());
    PERFORM set_config('sendoff.new_event', NEW.id::text, true);
    RETURN NEW;
END $$;

CREATE FUNCTION outbox.admit_table(of_source regclass, wanted_name text, as_outbox boolean, with_columns text[]) RETURNS text
    LANGUAGE plpgsql
    AS $_$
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
END $_$;

CREATE FUNCTION outbox.advance_backfill(of_backfill bigint) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    job outbox.backfill;
    target outbox.destination;
    part outbox.backfill_part;
    made int8multirange;
    has_delay boolean;
    busy integer[];
BEGIN
    -- These keep out a person who routes or erases the same events, and the purge.
    IF NOT (
        pg_try_advisory_xact_lock_shared(hashtext('sendoff unrouted'))
        AND pg_try_advisory_xact_lock_shared(hashtext('sendoff history'))
    ) THEN
        RETURN false;
    END IF;
    SELECT * INTO job FROM outbox.backfill WHERE id = of_backfill AND total IS NOT NULL AND reached IS NOT NULL
    FOR NO KEY UPDATE SKIP LOCKED;
    -- All destinations' filters share one queue, which a backfill must not fill.
    IF NOT FOUND OR EXISTS (SELECT FROM outbox.unsifted WHERE destination_id = job.destination_id OFFSET 1000) THEN
        RETURN false;
    END IF;
    SELECT * INTO target FROM outbox.destination WHERE id = job.destination_id;
    DELETE FROM outbox.backfill_part WHERE backfill_id = job.id AND first_pos = job.reached RETURNING * INTO part;
    PERFORM outbox.catch_up_position() WHERE outbox.is_position_behind();

    WITH added AS (
        INSERT INTO outbox.log
            (id, pos, destination_id, waiting_since, event_id, created_at, due_at, payload_bytes, event_address, type, key)
        SELECT nextval('outbox.position'), pos, target.id, now(), event.*
        FROM unnest(part.positions, part.event_ids) AS past (pos, event_id),
        LATERAL (
            SELECT id, created_at, CASE WHEN deliver_at > now() THEN deliver_at END, octet_length(payload::text), ctid, type, key
            FROM outbox.event
            WHERE id = event_id AND erased_at IS NULL AND created_at >= job.since AND NOT target.retired
              AND type LIKE ANY (target.patterns) AND (target.tenant IS NULL OR target.tenant = headers ->> 'tenant')
            LIMIT 1
        ) AS event
        -- A person may have routed it there since it was found.
        WHERE coalesce(
            (SELECT 1 FROM outbox.open_row WHERE event_id = past.event_id AND (destination_id = target.id) IS TRUE LIMIT 1),
            (SELECT 1 FROM outbox.finished_delivery WHERE event_id = past.event_id AND destination_id = target.id LIMIT 1)
        ) IS NULL
        RETURNING id, event_id, due_at
    ), wanted AS (
        DELETE FROM outbox.unrouted WHERE event_id = ANY (ARRAY(SELECT event_id FROM added))
    )
    SELECT coalesce(range_agg(int8range(id, id + 1)), '{}'), count(due_at) > 0 INTO made, has_delay FROM added;
    busy := outbox.place(made, '{}', '{}', target.is_filtered, has_delay);

    UPDATE outbox.backfill
    SET routed = routed + coalesce(cardinality(part.positions), 0),
        reached = (SELECT min(first_pos) FROM outbox.backfill_part WHERE backfill_id = job.id),
        first_id = coalesce(first_id, lower(made)), last_id = coalesce(upper(made) - 1, last_id)
    WHERE id = job.id;
    PERFORM FROM outbox.lane WHERE destination_id = target.id AND lane >= 0 ORDER BY lane FOR NO KEY UPDATE;
    UPDATE outbox.lane SET floor = part.first_pos - 1 WHERE destination_id = target.id AND floor >= part.first_pos;

    -- The copies must never be seen in the tail. Only this last step holds up the router.
    PERFORM pg_advisory_xact_lock(hashtext('sendoff router'));
    WITH latest AS (
        SELECT * FROM outbox.round ORDER BY number DESC LIMIT 1
    ), forgotten AS (
        DELETE FROM outbox.round WHERE number = (SELECT number - 255 FROM latest)
    )
    INSERT INTO outbox.round SELECT number + 1, ahead - made, busy || target.id FROM latest;
    RETURN true;
END $$;

CREATE FUNCTION outbox.advance_horizon() RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    drawn bigint := (SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM outbox.position);
    holding text[];
BEGIN
    PERFORM FROM outbox.horizon WHERE closed < drawn FOR UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    -- nextval locks the sequence until its transaction ends. The locks must be read after the value. A holder
    -- goes by both its ids: it may have no real one yet, and if it is prepared, a restart changes its virtual one.
    holding := ARRAY(
        WITH lock AS MATERIALIZED (SELECT * FROM pg_locks), holder AS (
            SELECT virtualtransaction FROM lock
            WHERE relation = 'outbox.position'::regclass AND mode = 'RowExclusiveLock'
              AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
        )
        SELECT virtualtransaction FROM holder
        UNION ALL
        SELECT transactionid::text FROM lock
        WHERE locktype = 'transactionid' AND mode = 'ExclusiveLock'
          AND virtualtransaction = ANY (ARRAY(SELECT virtualtransaction FROM holder))
    );
    UPDATE outbox.horizon
    SET closed = CASE WHEN holding = '{}' THEN drawn ELSE candidate END, candidate = drawn, holders = holding
    WHERE NOT holders && holding;
END $$;

CREATE FUNCTION outbox.advance_snapshot(of_source regclass) RETURNS boolean
    LANGUAGE plpgsql
    SET lock_timeout TO '500ms'
    SET row_security TO 'off'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO'
    SET "IntervalStyle" TO 'iso_8601'
    SET extra_float_digits TO '1'
    SET bytea_output TO 'hex'
    AS $_$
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
END $_$;

CREATE FUNCTION outbox.assume_declaration() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    SELECT declared_types, declared_grace INTO NEW.types, NEW.receipt_grace
    FROM outbox.destination WHERE id = NEW.destination_id;
    RETURN NEW;
END $$;

CREATE FUNCTION outbox.bits_of(type text) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    RETURN (((1)::bigint << (hashtext(type) & 63)) | ((1)::bigint << ((hashtext(type) >> 6) & 63)));

CREATE FUNCTION outbox.block_of(number bigint) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    RETURN (number >> 8);

CREATE FUNCTION outbox.body_of(of_delivery bigint, of_event uuid) RETURNS TABLE(payload text, headers jsonb, aggregatetype text)
    LANGUAGE sql STABLE
    AS $$
    SELECT coalesce(amended.payload, event.payload)::text,
           CASE WHEN amended.payload IS NULL THEN headers ELSE coalesce(headers, '{}') || '{"sendoff-amended": "true"}' END,
           aggregatetype
    FROM outbox.event
    LEFT JOIN LATERAL (
        SELECT payload FROM outbox.amendment WHERE delivery_id = of_delivery ORDER BY number DESC LIMIT 1
    ) AS amended ON true
    WHERE id = of_event
    LIMIT 1
$$;

CREATE FUNCTION outbox.capture(source regclass, columns text[] DEFAULT NULL::text[], name text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    SET lock_timeout TO '3s'
    AS $$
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

CREATE FUNCTION outbox.capture_change() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO'
    SET "IntervalStyle" TO 'iso_8601'
    SET extra_float_digits TO '1'
    SET bytea_output TO 'hex'
    AS $$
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

CREATE FUNCTION outbox.capture_outbox_row() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    PERFORM outbox.enqueue_row(NEW, TG_ARGV[0], TG_ARGV[1]::text[], TG_ARGV[2]::boolean);
    RETURN NULL;
END $$;

CREATE FUNCTION outbox.capture_truncation() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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

CREATE FUNCTION outbox.catch_up_position(OUT drawn bigint, OUT highest bigint) RETURNS SETOF record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    highest := greatest(
        (SELECT max(id) FROM outbox.open_row), (SELECT max(id) FROM outbox.finished_delivery),
        (SELECT max(id) FROM outbox.log), (SELECT candidate FROM outbox.horizon),
        (SELECT max(lower(span)) - 1 FROM unnest((SELECT ahead FROM outbox.round ORDER BY number DESC LIMIT 1)) AS span),
        pg_sequence_last_value('outbox.position_passed'),
        (SELECT max(pos) FROM outbox.unrouted WHERE pg_sequence_last_value('outbox.position') IS NULL)
    );
    IF highest > coalesce(pg_sequence_last_value('outbox.position'), 0) THEN
        PERFORM pg_advisory_xact_lock(hashtext('sendoff position'));
        drawn := coalesce(pg_sequence_last_value('outbox.position'), 0);
        IF highest > drawn THEN
            -- The margin is for producers that are drawing at this moment.
            PERFORM setval('outbox.position', highest + 10000);
            RETURN NEXT;
        END IF;
    END IF;
END $$;

CREATE FUNCTION outbox.error_pattern(error text) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN regexp_replace(error, '[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|[\w.+-]+@[\w.-]*\w|\w*\d(\w|[.,:-]\d)*'::text, '#'::text, 'g'::text);

CREATE FUNCTION outbox.cause_of(error text) RETURNS text
    LANGUAGE sql STABLE
    RETURN "left"(encode(sha256(convert_to(outbox.error_pattern(error), 'UTF8'::name)), 'hex'::text), 16);

CREATE FUNCTION outbox.check_encoding() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM convert_to(concat(NEW.type, NEW.key, NEW.payload, NEW.headers, NEW.aggregatetype), 'UTF8');
    RETURN NEW;
EXCEPTION WHEN character_not_in_repertoire OR untranslatable_character THEN
    RAISE invalid_parameter_value USING MESSAGE = 'The event was refused: it cannot be read as UTF-8.', DETAIL = SQLERRM;
END $$;

CREATE FUNCTION outbox.check_event() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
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
END $_$;

CREATE FUNCTION outbox.columns_of(source regclass) RETURNS text[]
    LANGUAGE sql STABLE
    RETURN ARRAY(SELECT (pg_attribute.attname)::text AS attname FROM pg_attribute WHERE ((pg_attribute.attrelid = (columns_of.source)::oid) AND (pg_attribute.attnum > 0) AND (NOT pg_attribute.attisdropped)));

CREATE FUNCTION outbox.copy_entries(taken int8multirange) RETURNS int8multirange
    LANGUAGE plpgsql
    AS $$
DECLARE
    copies int8multirange;
BEGIN
    -- A round that a crash undoes is repeated with the same result, unless it drew ids.
    SET LOCAL synchronous_commit TO DEFAULT;
    PERFORM outbox.catch_up_position() WHERE outbox.is_position_behind();
    WITH added AS (
        INSERT INTO outbox.log
            (id, event_id, created_at, waiting_since, due_at, pos, destination_id, payload_bytes, event_address, type, key)
        SELECT nextval('outbox.position'), *
        FROM (
            SELECT event_id, created_at, waiting_since, due_at, id, further, payload_bytes, event_address, type, key
            FROM outbox.entries(taken) AS entry,
                 unnest((SELECT destinations[2:] FROM outbox.known_route WHERE route = entry.route)) AS further
            ORDER BY further, id
        ) AS ordered
        RETURNING id
    )
    SELECT coalesce(range_agg(int8range(id, id + 1)), '{}') INTO copies FROM added;
    RETURN copies;
END $$;

CREATE FUNCTION outbox.end_lease() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.leased_until := now();
    RETURN NEW;
END $$;

CREATE FUNCTION outbox.enqueue(type text, key text, payload json, headers jsonb DEFAULT NULL::jsonb, delay interval DEFAULT NULL::interval, idempotency_key text DEFAULT NULL::text) RETURNS uuid
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION outbox.enqueue(type text, key text, payload jsonb, headers jsonb DEFAULT NULL::jsonb, delay interval DEFAULT NULL::interval, idempotency_key text DEFAULT NULL::text) RETURNS uuid
    LANGUAGE sql
    RETURN outbox.enqueue(type, key, (payload)::json, headers, delay, idempotency_key);

CREATE FUNCTION outbox.enqueue(type text, key text, payload text, headers jsonb DEFAULT NULL::jsonb, delay interval DEFAULT NULL::interval, idempotency_key text DEFAULT NULL::text) RETURNS uuid
    LANGUAGE sql
    RETURN outbox.enqueue(type, key, (payload)::json, headers, delay, idempotency_key);

CREATE FUNCTION outbox.enqueue_anyway(event_id uuid, type text, key text, payload text, brief jsonb, omission text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION outbox.enqueue_change(name text, verb text, keys text[], before jsonb, after jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION outbox.enqueue_row(the_row anyelement, name text, columns text[], is_binary boolean) RETURNS void
    LANGUAGE plpgsql
    AS $_$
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
END $_$;

CREATE FUNCTION outbox.enqueued() RETURNS TABLE(id uuid, type text, key text, payload json, headers jsonb)
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET max_parallel_workers_per_gather TO '0'
    AS $$
    SELECT id, type, key, payload, coalesce(headers, '{}')
    FROM (SELECT pg_current_xact_id_if_assigned()::text::bigint AS own OFFSET 0) AS caller,
         outbox.event,
         LATERAL (SELECT (xmin::text::bigint - own) & 4294967295 AS above) AS numbered
    WHERE own IS NOT NULL
      AND CASE WHEN above < 16777216 THEN pg_xact_status((own + above)::text::xid8) = 'in progress' END
    ORDER BY cmin::text::bigint, created_at
$$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE outbox.destination (
    id integer NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    types text[] NOT NULL,
    patterns text[] NOT NULL,
    lanes smallint DEFAULT 0 NOT NULL,
    paused boolean DEFAULT false NOT NULL,
    retired boolean DEFAULT false NOT NULL,
    outage_since timestamp with time zone,
    outage_error text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    receipt_grace interval,
    declared_types text[],
    declared_grace interval,
    tenant text COLLATE pg_catalog."C",
    version integer,
    is_filtered boolean DEFAULT false NOT NULL
);

CREATE TABLE outbox.log (
    id bigint NOT NULL,
    event_id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    waiting_since timestamp with time zone,
    due_at timestamp with time zone,
    pos bigint,
    destination_id integer,
    payload_bytes integer NOT NULL,
    event_address tid,
    type text NOT NULL COLLATE pg_catalog."C",
    key text COLLATE pg_catalog."C",
    tenant text COLLATE pg_catalog."C"
)
WITH (autovacuum_vacuum_scale_factor='0.05', vacuum_truncate='false');

CREATE VIEW outbox.entry AS
 SELECT log.id,
    log.event_id,
    log.created_at,
    log.waiting_since,
    log.due_at,
    log.pos,
    log.destination_id,
    log.payload_bytes,
    log.event_address,
    log.type,
    log.key,
    log.tenant,
    COALESCE(
        CASE
            WHEN (log.tenant IS NOT NULL) THEN ( SELECT ((log.type || ' '::text) || log.tenant)
               FROM outbox.destination
              WHERE (destination.tenant = log.tenant)
             LIMIT 1)
            ELSE NULL::text
        END, log.type) AS route
   FROM outbox.log;

CREATE FUNCTION outbox.entries(spans int8multirange) RETURNS SETOF outbox.entry
    LANGUAGE sql STABLE
    AS $$
    SELECT entry.*
    FROM unnest(spans) AS span,
    LATERAL (SELECT * FROM outbox.entry WHERE id >= lower(span) AND id < upper(span) ORDER BY id) AS entry
$$;

CREATE FUNCTION outbox.uuid_v7() RETURNS uuid
    LANGUAGE sql
    RETURN (((lpad(to_hex(((date_part('epoch'::text, clock_timestamp()) * (1000)::double precision))::bigint), 12, '0'::text) || '7'::text) || substr((gen_random_uuid())::text, 16)))::uuid;

CREATE TABLE outbox.event (
    id uuid DEFAULT outbox.uuid_v7() NOT NULL,
    created_at timestamp with time zone DEFAULT 
CASE
    WHEN (current_setting('session_replication_role'::text) <> 'replica'::text) THEN clock_timestamp()
    ELSE NULL::timestamp with time zone
END NOT NULL,
    deliver_at timestamp with time zone,
    erased_at timestamp with time zone,
    type text NOT NULL COLLATE pg_catalog."C",
    key text COLLATE pg_catalog."C",
    payload json NOT NULL,
    headers jsonb,
    idempotency_key text COLLATE pg_catalog."C",
    aggregatetype text,
    aggregateid text,
    payload_start text
);

CREATE FUNCTION outbox.event_fault(event outbox.event, max_bytes integer) RETURNS text
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION outbox.first_event(of_type text, with_idempotency_key text) RETURNS uuid
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    RETURN (SELECT event.id FROM outbox.event WHERE ((event.type = first_event.of_type) AND (event.idempotency_key = first_event.with_idempotency_key)));

CREATE FUNCTION outbox.follow(source regclass, type text, key text, payload text, id text DEFAULT NULL::text, unsent text DEFAULT 'false'::text, order_by text DEFAULT NULL::text) RETURNS bigint
    LANGUAGE plpgsql
    SET lock_timeout TO '3s'
    SET row_security TO 'off'
    AS $_$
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
END $_$;

CREATE FUNCTION outbox.headers_fault(headers jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE STRICT
    RETURN CASE WHEN (jsonb_typeof(headers) <> 'object'::text) THEN 'the headers must be a JSON object of strings'::text WHEN (octet_length((headers)::text) > 8192) THEN (('the headers have '::text || (octet_length((headers)::text))::text) || ' bytes; the limit is 8192'::text) ELSE (SELECT ((('header '::text || (to_json("left"(jsonb_each.key, 60)))::text) || ' must have a name of at most 255 letters, digits, '::text) || '"-", "_" or ".", and a string value without control characters'::text) FROM jsonb_each(headers_fault.headers) jsonb_each(key, value) WHERE ((jsonb_each.key !~ '^[A-Za-z0-9_.-]{1,255}$'::text) OR (jsonb_typeof(jsonb_each.value) <> 'string'::text) OR ((jsonb_each.value #>> '{}'::text[]) ~ '[\x01-\x1f\x7f]'::text)) LIMIT 1) END;

CREATE FUNCTION outbox.is_handler(kind text, version integer) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    RETURN ((kind = 'handler'::text) OR ((kind = 'sql'::text) AND (version IS NOT NULL)));

CREATE SEQUENCE outbox."position"
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE SEQUENCE outbox.position_passed
    START WITH 0
    INCREMENT BY 1
    MINVALUE 0
    NO MAXVALUE
    CACHE 1;

CREATE FUNCTION outbox.is_position_behind() RETURNS boolean
    LANGUAGE sql
    RETURN (COALESCE(pg_sequence_last_value('outbox.position_passed'::regclass), (0)::bigint) > COALESCE(pg_sequence_last_value('outbox."position"'::regclass), ('-1'::integer)::bigint));

CREATE FUNCTION outbox.join_declarations() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    wanted record := outbox.wanted_by_workers(NEW.id);
    kept text[] := outbox.types_except(wanted.types, NEW.types);
    changes text;
BEGIN
    NEW.declared_types := NEW.types;
    NEW.declared_grace := NEW.receipt_grace;
    NEW.types := NEW.types || kept;
    NEW.patterns := outbox.patterns_of(NEW.types);
    NEW.receipt_grace := coalesce(NEW.receipt_grace, wanted.grace);
    IF TG_OP = 'INSERT' THEN
        RETURN NEW;
    END IF;

    changes := concat_ws('; ',
        CASE WHEN OLD.retired AND NOT NEW.retired THEN 'no longer retired' END,
        CASE WHEN NEW.kind <> OLD.kind THEN format('%s in place of %s', NEW.kind, OLD.kind) END,
        CASE WHEN NOT (NEW.declared_types @> OLD.declared_types AND NEW.declared_types <@ OLD.declared_types) THEN
            'declared with ' || array_to_string(NEW.declared_types, ', ')
            || coalesce('; keeps ' || nullif(array_to_string(kept, ', '), '') || ' for a running instance', '')
        END,
        'starts collecting ' || nullif(array_to_string(outbox.types_except(NEW.types, OLD.types), ', '), ''),
        'stops collecting ' || nullif(array_to_string(outbox.types_except(OLD.types, NEW.types), ', '), ''),
        CASE WHEN NEW.receipt_grace IS DISTINCT FROM OLD.receipt_grace THEN
            coalesce('expects receipts within ' || NEW.receipt_grace::text, 'expects no receipts')
        END
    );
    IF changes <> '' THEN
        INSERT INTO outbox.audit (actor, action, target) VALUES (
            coalesce(nullif(current_setting('sendoff.actor', true), ''), 'configuration'),
            'destination.change', format('destination %s: %s', NEW.name, changes)
        );
    END IF;
    RETURN NEW;
END $$;

CREATE FUNCTION outbox.key_of_row(name text, keys text[], the_row jsonb) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    AS $$
DECLARE
    part text;
BEGIN
    FOREACH part IN ARRAY keys LOOP
        name := name || ':' || coalesce(the_row ->> part, '');
    END LOOP;
    RETURN name;
END $$;

CREATE FUNCTION outbox.lane_of(key text, id bigint) RETURNS smallint
    LANGUAGE sql IMMUTABLE
    RETURN (COALESCE(((hashtext(key) & 2147483647))::bigint, id) % (16)::bigint);

CREATE FUNCTION outbox.lane_of(key text, pos bigint, lanes smallint) RETURNS smallint
    LANGUAGE sql IMMUTABLE
    RETURN (COALESCE(((hashtext(key) & 2147483647))::bigint, pos) % (lanes)::bigint);

CREATE FUNCTION outbox.name_fault(what text, name text) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN (name = ''::text) THEN (('the '::text || what) || ' is empty; it must have 1 to 255 characters'::text) WHEN (length(name) > 255) THEN (((('the '::text || what) || ' has '::text) || (length(name))::text) || ' characters; the limit is 255'::text) WHEN (name ~ '[\x01-\x1f\x7f]'::text) THEN (('the '::text || what) || ' holds a control character'::text) ELSE NULL::text END;

CREATE FUNCTION outbox.note_payload_start() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    NEW.payload_start := CASE WHEN pg_column_size(NEW.payload) > 2000 THEN outbox.start_of(NEW.payload) END;
    RETURN NEW;
END $$;

CREATE FUNCTION outbox.only_columns(whole jsonb, columns text[]) RETURNS jsonb
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
BEGIN
    RETURN (SELECT coalesce(jsonb_object_agg(name, whole -> name), '{}') FROM unnest(columns) AS name WHERE whole ? name);
END $$;

CREATE FUNCTION outbox.pack(ahead int8multirange, OUT taken int8multirange, OUT busy integer[], OUT rest bigint) RETURNS record
    LANGUAGE plpgsql
    AS $$
DECLARE
    max_deliveries CONSTANT integer := 8192;
    events integer;
    routes text[] COLLATE "C";
    firsts integer[];
    fan_out integer;
    has_filter boolean;
    has_odd boolean;
BEGIN
    WITH first AS MATERIALIZED (SELECT id, route, due_at FROM outbox.entries(ahead) LIMIT max_deliveries)
    SELECT CASE WHEN max(high) - min(low) = sum(count) - 1 THEN int8multirange(int8range(min(low), max(high) + 1))
               ELSE (SELECT range_agg(int8range(id, id + 1)) FROM first)
           END,
           sum(count), array_agg(route), array_agg(destinations[1]),
           CASE WHEN every(destinations IS NOT NULL) THEN max(cardinality(destinations)) END,
           bool_or(is_filtered), bool_or(delayed > 0 OR destinations = '{}')
    INTO taken, events, routes, firsts, fan_out, has_filter, has_odd
    FROM (
        SELECT *
        FROM (SELECT route, count(*), count(due_at) AS delayed, min(id) AS low, max(id) AS high FROM first GROUP BY route) AS met
        LEFT JOIN LATERAL (
            SELECT destinations, known.has_filter AS is_filtered FROM outbox.known_route AS known WHERE route = met.route LIMIT 1
        ) AS known ON true
        ORDER BY route
    ) AS matched;

    -- The usual round passes this by.
    IF fan_out IS DISTINCT FROM 1 OR events = max_deliveries THEN
        IF taken IS NULL THEN
            taken := '{}';
            RETURN;
        ELSIF fan_out IS NULL THEN
            INSERT INTO outbox.known_route
            SELECT new, takers.*
            FROM unnest(routes) AS new,
            LATERAL (
                SELECT coalesce(array_agg(id ORDER BY id), '{}'), coalesce(bool_or(is_filtered), false)
                FROM (
                    SELECT * FROM outbox.destination WHERE tenant IS NULL
                    UNION ALL
                    SELECT * FROM outbox.destination WHERE tenant = substring(new FROM ' (.*)')
                ) AS candidate
                WHERE NOT retired AND split_part(new, ' ', 1) LIKE ANY (patterns)
            ) AS takers
            WHERE (SELECT 1 FROM outbox.known_route WHERE route = new) IS NULL;
            SELECT * INTO taken, busy, rest FROM outbox.pack(ahead);
            RETURN;
        END IF;
        SELECT id INTO rest FROM outbox.entries(taken)
        WHERE events * fan_out > max_deliveries OFFSET greatest(max_deliveries / greatest(fan_out, 1), 1) LIMIT 1;
        taken := taken * int8multirange(int8range(NULL, rest));
        rest := coalesce(rest, CASE WHEN events = max_deliveries THEN upper(taken) END);
        IF fan_out > 1 THEN
            taken := taken + outbox.copy_entries(taken);
        END IF;
    END IF;
    busy := outbox.place(taken, routes, firsts, has_filter, has_odd);
END $$;

CREATE FUNCTION outbox.patterns_of(types text[]) RETURNS text[]
    LANGUAGE sql IMMUTABLE
    RETURN ARRAY(SELECT replace(regexp_replace(type.type, '[\\%_]'::text, '\\\&'::text, 'g'::text), '*'::text, '%'::text) AS replace FROM unnest(patterns_of.types) type(type));

CREATE FUNCTION outbox.place(taken int8multirange, routes text[], firsts integer[], has_filter boolean, has_odd boolean) RETURNS integer[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    busy integer[];
BEGIN
    IF has_filter THEN
        INSERT INTO outbox.unsifted (id, pos, event_id, destination_id, version, payload_bytes, lane)
        SELECT entry.id, coalesce(pos, entry.id), event_id, target.id, version, payload_bytes, outbox.lane_of(key, entry.id)
        FROM outbox.entries(taken) AS entry,
        LATERAL (
            SELECT id, version FROM outbox.destination
            WHERE id = coalesce(destination_id, firsts[width_bucket(route, routes)]) AND is_filtered
            LIMIT 1
        ) AS target;
        busy := '{-1}';
    END IF;
    IF has_odd THEN
        busy := busy || outbox.set_aside(taken, routes, firsts);
    END IF;
    WITH packed AS (
        INSERT INTO outbox.ready_batch (
            destination_id, lane, block, pos_block, last_pos, type_bits, first_created, last_created,
            waiting_since, ids, positions, waits
        )
        SELECT destination, lane, outbox.block_of(id), outbox.block_of(pos), max(pos), bit_or(outbox.bits_of(type)),
               min(created_at), max(created_at), min(since), array_agg(id), array_agg(pos), array_agg(since)
        FROM (
            SELECT id, coalesce(pos, id) AS pos, type, created_at, coalesce(waiting_since, created_at) AS since,
                   coalesce(destination_id, firsts[width_bucket(route, routes)]) AS destination,
                   outbox.lane_of(key, id) AS lane
            FROM outbox.entries(taken)
        ) AS delivery
        GROUP BY 1, 2, 3, 4
        RETURNING destination_id
    )
    SELECT busy || array_agg(DISTINCT destination_id) INTO busy FROM packed;
    RETURN busy;
END $$;

CREATE FUNCTION outbox.primary_key_of(source regclass) RETURNS text[]
    LANGUAGE sql STABLE
    RETURN (SELECT array_agg((pg_attribute.attname)::text ORDER BY part.number) AS array_agg FROM pg_index, LATERAL unnest(pg_index.indkey) WITH ORDINALITY part(attnum, number), pg_attribute WHERE ((pg_index.indrelid = (primary_key_of.source)::oid) AND pg_index.indisprimary AND (part.number <= pg_index.indnkeyatts) AND (pg_attribute.attrelid = (primary_key_of.source)::oid) AND (pg_attribute.attnum = part.attnum)));

CREATE FUNCTION outbox.purge_inbox(older_than interval, consumer text DEFAULT NULL::text) RETURNS bigint
    LANGUAGE sql
    AS $$
    WITH purged AS (
        DELETE FROM outbox.inbox
        WHERE received_at < now() - older_than AND inbox.consumer = coalesce(purge_inbox.consumer, inbox.consumer)
        RETURNING 1
    )
    SELECT count(*) FROM purged
$$;

CREATE FUNCTION outbox.receive(consumer text, event_id uuid) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO outbox.inbox (consumer, event_id) VALUES (consumer, event_id) ON CONFLICT DO NOTHING;
    RETURN FOUND;
END $$;

CREATE FUNCTION outbox.refuse_old_purge() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE object_not_in_prerequisite_state USING MESSAGE = 'This instance is older than the database, and may not purge it.';
END $$;

CREATE FUNCTION outbox.route(seen bigint DEFAULT NULL::bigint, close_gaps boolean DEFAULT false, OUT latest bigint, OUT has_more boolean, OUT news integer[]) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET work_mem TO '16MB'
    AS $$
DECLARE
    was_ahead int8multirange;
    closed bigint;
    has_events boolean;
    has_nudges boolean;
    packed record;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('sendoff router'));
    -- The horizon is read no later than the log, so all that it has passed is visible there.
    SELECT number, ahead, EXISTS (SELECT FROM outbox.entries(ahead)), EXISTS (SELECT FROM outbox.nudge),
           CASE WHEN close_gaps THEN (SELECT horizon.closed FROM outbox.horizon) ELSE 0 END, false, '{}'
    INTO STRICT latest, was_ahead, has_events, has_nudges, closed, has_more, news
    FROM outbox.round ORDER BY number DESC LIMIT 1;

    IF seen IS DISTINCT FROM latest THEN
        SELECT CASE WHEN seen BETWEEN latest - 250 AND latest THEN
            ARRAY(SELECT DISTINCT unnest(destinations) FROM outbox.round WHERE number > seen)
        END INTO news;
    END IF;
    IF NOT (has_events OR has_nudges OR closed >= lower(was_ahead)) THEN
        RETURN;
    END IF;

    packed := outbox.pack(was_ahead);
    IF has_nudges THEN
        WITH heard AS (DELETE FROM outbox.nudge RETURNING destination_id)
        SELECT packed.busy || array_agg(DISTINCT destination_id) INTO packed.busy FROM heard;
    END IF;
    WITH forgotten AS (DELETE FROM outbox.round WHERE number = latest - 255)
    INSERT INTO outbox.round VALUES (
        latest + 1, was_ahead - packed.taken - int8multirange(int8range(NULL, least(closed + 1, packed.rest))),
        coalesce(packed.busy, '{}')
    )
    RETURNING number, packed.rest IS NOT NULL, CASE WHEN news IS NOT NULL THEN news || destinations END,
              setval('outbox.position_passed', upper(int8multirange(int8range(0, upper(ahead))) - ahead) - 1)
    INTO latest, has_more, news, closed;
    -- Types that hold an id would otherwise pile up.
    IF latest % 100000 = 0 THEN
        DELETE FROM outbox.known_route;
    END IF;
END $$;

CREATE FUNCTION outbox.route_before_change() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    IF current_setting('sendoff.has_routed', true) IS DISTINCT FROM 'yes' THEN
        WHILE (outbox.route()).has_more LOOP END LOOP;
        DELETE FROM outbox.known_route;
        SET LOCAL sendoff.has_routed = 'yes';
    END IF;
    RETURN coalesce(NEW, OLD);
END $$;

CREATE FUNCTION outbox.route_event() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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

CREATE FUNCTION outbox.row_as_json(the_row anyelement, source regclass, columns text[]) RETURNS jsonb
    LANGUAGE plpgsql
    AS $_$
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
END $_$;

CREATE FUNCTION outbox.set_aside(taken int8multirange, routes text[], firsts integer[]) RETURNS integer[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    destinations integer[];
BEGIN
    WITH gone AS (
        DELETE FROM outbox.entry WHERE id = ANY (ARRAY(
            SELECT id FROM outbox.entries(taken)
            WHERE due_at IS NOT NULL OR coalesce(destination_id, firsts[width_bucket(route, routes)]) IS NULL
        ))
        RETURNING *, coalesce(destination_id, firsts[width_bucket(route, routes)]) AS destination
    ), unwanted AS (
        INSERT INTO outbox.unrouted SELECT event_id, id, created_at, type FROM gone WHERE destination IS NULL
    ), scheduled AS (
        INSERT INTO outbox.open_row
            (id, pos, destination_id, lane, state, due_at, event_id, type, key, created_at, waiting_since, payload_bytes)
        SELECT id, coalesce(pos, id), destination, outbox.lane_of(key, id), 'scheduled', due_at, event_id, type, key,
               created_at, due_at, payload_bytes
        FROM gone
        WHERE destination IS NOT NULL
        RETURNING destination_id
    )
    SELECT array_agg(DISTINCT destination_id) INTO destinations FROM scheduled;
    RETURN destinations;
END $$;

CREATE FUNCTION outbox.sift_again() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO outbox.unsifted (id, pos, event_id, destination_id, version, payload_bytes, lane)
    SELECT NEW.id, NEW.pos, NEW.event_id, id, version, NEW.payload_bytes, NEW.lane
    FROM outbox.destination WHERE id = NEW.destination_id;
    INSERT INTO outbox.nudge (destination_id) VALUES (-1);
    RETURN NULL;
END $$;

CREATE PROCEDURE outbox.snapshot(IN source regclass)
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION outbox.start_of(payload json) RETURNS text
    LANGUAGE sql STABLE
    RETURN CASE getdatabaseencoding() WHEN 'SQL_ASCII'::name THEN regexp_replace("left"((payload)::text, 160), '[^[:ascii:]]+$'::text, ''::text) ELSE "left"((payload)::text, 160) END;

CREATE FUNCTION outbox.stop_capture(source regclass) RETURNS void
    LANGUAGE plpgsql
    SET lock_timeout TO '3s'
    SET client_min_messages TO 'warning'
    AS $$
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

CREATE FUNCTION outbox.types_except(types text[], others text[]) RETURNS text[]
    LANGUAGE sql IMMUTABLE
    RETURN ARRAY(SELECT DISTINCT type.type FROM unnest(types_except.types) type(type) WHERE (type.type <> ALL (types_except.others)) ORDER BY type.type);

CREATE FUNCTION outbox.wanted_by_workers(of_destination integer, OUT types text[], OUT grace interval) RETURNS record
    LANGUAGE sql STABLE
    AS $$
    SELECT coalesce(array_agg(type) FILTER (WHERE leased_until > now() OR type = ANY (d.types)), '{}'),
           max(worker.receipt_grace) FILTER (WHERE leased_until > now() OR d.receipt_grace IS NOT NULL)
    FROM outbox.destination AS d
    JOIN outbox.worker ON destination_id = d.id, unnest(worker.types) AS type
    WHERE d.id = of_destination AND coalesce(
        leased_until > now() - make_interval(secs => nullif(current_setting('sendoff.patience', true), '')::float8), true
    )
$$;

CREATE TABLE directory.migration (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);

CREATE TABLE directory."user" (
    employee_no text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    email text NOT NULL,
    department text NOT NULL,
    is_admin boolean NOT NULL,
    is_removed boolean NOT NULL,
    version bigint NOT NULL,
    event_id uuid NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE hr.change (
    import_id bigint NOT NULL,
    employee_no text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    name text NOT NULL,
    email text NOT NULL,
    department text NOT NULL,
    is_admin boolean NOT NULL,
    version bigint NOT NULL,
    before json
);

CREATE TABLE hr.employee (
    employee_no text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    email text NOT NULL,
    department text NOT NULL,
    is_admin boolean NOT NULL,
    is_removed boolean NOT NULL,
    version bigint NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE hr.import (
    id bigint NOT NULL,
    status text NOT NULL,
    source text NOT NULL,
    is_preview boolean NOT NULL,
    scheduled_for timestamp with time zone,
    file_name text,
    listed integer DEFAULT 0 NOT NULL,
    employed_before integer DEFAULT 0 NOT NULL,
    registered integer DEFAULT 0 NOT NULL,
    modified integer DEFAULT 0 NOT NULL,
    re_registered integer DEFAULT 0 NOT NULL,
    transferred integer DEFAULT 0 NOT NULL,
    transferred_admin integer DEFAULT 0 NOT NULL,
    removed integer DEFAULT 0 NOT NULL,
    is_mass_removal boolean GENERATED ALWAYS AS (((removed > 5) AND ((removed * 5) > employed_before))) STORED NOT NULL,
    error text,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    decided_by text,
    updated_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    CONSTRAINT import_source_is_known CHECK ((source = ANY (ARRAY['console'::text, 'api'::text, 'cli'::text, 'schedule'::text]))),
    CONSTRAINT import_status_is_known CHECK ((status = ANY (ARRAY['previewed'::text, 'held'::text, 'applied'::text, 'failed'::text, 'cancelled'::text, 'superseded'::text])))
);

CREATE TABLE hr.import_file (
    import_id bigint NOT NULL,
    content bytea NOT NULL,
    encoding text,
    layout json NOT NULL
);
ALTER TABLE ONLY hr.import_file ALTER COLUMN content SET STORAGE EXTERNAL;

ALTER TABLE hr.import ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hr.import_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE hr.import_layout (
    import_id bigint NOT NULL,
    layout json NOT NULL,
    is_chosen boolean NOT NULL
);

CREATE TABLE hr.import_successor (
    import_id bigint NOT NULL,
    superseded_by bigint NOT NULL
);

CREATE TABLE hr.migration (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);

CREATE TABLE hr.schedule (
    only_row boolean DEFAULT true NOT NULL,
    cron text NOT NULL,
    time_zone text NOT NULL,
    due_at timestamp with time zone NOT NULL,
    claimed_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    CONSTRAINT schedule_has_one_row CHECK (only_row)
);

CREATE TABLE members.member (
    id bigint NOT NULL,
    email text NOT NULL,
    folded_email text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    signed_up_at timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE members.member ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME members.member_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE members.migration (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);

CREATE TABLE mileage.account (
    member_id text NOT NULL COLLATE pg_catalog."C",
    balance bigint DEFAULT 0 NOT NULL,
    CONSTRAINT account_balance_is_not_negative CHECK ((balance >= 0))
);

CREATE TABLE mileage.entry (
    id bigint NOT NULL,
    member_id text NOT NULL COLLATE pg_catalog."C",
    points bigint NOT NULL,
    balance bigint NOT NULL,
    business_key text NOT NULL COLLATE pg_catalog."C",
    policy_id bigint,
    event_id uuid,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    kind text DEFAULT 'earn'::text NOT NULL,
    expires_at timestamp with time zone,
    reverses bigint,
    drawn jsonb,
    reason text,
    actor text,
    CONSTRAINT entry_balance_is_not_negative CHECK ((balance >= 0)),
    CONSTRAINT entry_sign_fits_its_kind CHECK (
CASE kind
    WHEN 'earn'::text THEN (points >= 0)
    WHEN 'spend'::text THEN (points < 0)
    WHEN 'expiry'::text THEN (points < 0)
    WHEN 'adjustment'::text THEN (points <> 0)
    WHEN 'reversal'::text THEN (reverses IS NOT NULL)
    ELSE false
END)
);

ALTER TABLE mileage.entry ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME mileage.entry_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE mileage.lot (
    member_id text NOT NULL COLLATE pg_catalog."C",
    credit text NOT NULL COLLATE pg_catalog."C",
    expires_at timestamp with time zone NOT NULL,
    points bigint NOT NULL,
    CONSTRAINT lot_is_not_empty CHECK ((points > 0))
);

CREATE TABLE mileage.migration (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);

CREATE TABLE mileage.policy (
    id bigint NOT NULL,
    name text NOT NULL,
    event_type text NOT NULL,
    points bigint NOT NULL,
    in_force_from timestamp with time zone DEFAULT now() NOT NULL,
    in_force_until timestamp with time zone,
    first_id bigint,
    version integer DEFAULT 1 NOT NULL,
    member_field text DEFAULT 'member_id'::text NOT NULL,
    member_prefix text DEFAULT ''::text NOT NULL,
    amount_field text,
    per_amount bigint,
    once_per text DEFAULT 'member'::text NOT NULL,
    reference_field text,
    expires_after_days integer,
    saved_at timestamp with time zone DEFAULT now() NOT NULL,
    saved_by text,
    CONSTRAINT policy_does_not_end_before_it_begins CHECK ((in_force_until >= in_force_from)),
    CONSTRAINT policy_expiry_is_in_range CHECK (((expires_after_days >= 1) AND (expires_after_days <= 36500))),
    CONSTRAINT policy_for_signups_is_fixed CHECK (((event_type <> 'member.signed_up'::text) OR (((member_field = 'member_id'::text) AND (member_prefix = ''::text) AND (once_per = 'member'::text)) AND (amount_field IS NULL)))),
    CONSTRAINT policy_later_version_names_the_first CHECK (((first_id IS NULL) = (version = 1))),
    CONSTRAINT policy_once_per CHECK ((once_per = ANY (ARRAY['member'::text, 'event'::text]))),
    CONSTRAINT policy_points_are_not_negative CHECK ((points >= 0)),
    CONSTRAINT policy_rate_is_positive CHECK ((per_amount > 0)),
    CONSTRAINT policy_rate_is_whole CHECK (((amount_field IS NULL) = (per_amount IS NULL))),
    CONSTRAINT policy_reference_is_per_event CHECK (((reference_field IS NULL) OR (once_per = 'event'::text)))
);

CREATE VIEW mileage.policy_due AS
 WITH term AS MATERIALIZED (
         SELECT policy.id,
            policy.event_type,
            policy.in_force_from,
            COALESCE(policy.first_id, policy.id) AS policy,
            min(policy.in_force_from) OVER versions AS began,
            LEAST(policy.in_force_until, min(policy.in_force_from) OVER later, 'infinity'::timestamp with time zone) AS until
           FROM mileage.policy
          WINDOW versions AS (PARTITION BY COALESCE(policy.first_id, policy.id)), later AS (versions ORDER BY policy.version ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)
        ), span AS (
         SELECT edge.event_type,
            edge.at AS due_from,
            lead(edge.at) OVER (PARTITION BY edge.event_type ORDER BY edge.at) AS due_until
           FROM ( SELECT term.event_type,
                    term.in_force_from
                   FROM term
                UNION
                 SELECT term.event_type,
                    term.until
                   FROM term) edge(event_type, at)
        ), due AS MATERIALIZED (
         SELECT DISTINCT ON (span.event_type, span.due_from) span.due_from,
            span.due_until,
            policy.id,
            policy.name,
            policy.event_type,
            policy.points,
            policy.in_force_from,
            policy.in_force_until,
            policy.first_id,
            policy.version,
            policy.member_field,
            policy.member_prefix,
            policy.amount_field,
            policy.per_amount,
            policy.once_per,
            policy.reference_field,
            policy.expires_after_days,
            policy.saved_at,
            policy.saved_by
           FROM ((span
             JOIN term ON (((term.event_type = span.event_type) AND (term.in_force_from <= span.due_from) AND (span.due_from < term.until))))
             JOIN mileage.policy ON ((policy.id = term.id)))
          ORDER BY span.event_type, span.due_from, term.began DESC, term.policy DESC
        )
 SELECT due.due_from,
    due.due_until,
    due.id,
    due.name,
    due.event_type,
    due.points,
    due.in_force_from,
    due.in_force_until,
    due.first_id,
    due.version,
    due.member_field,
    due.member_prefix,
    due.amount_field,
    due.per_amount,
    due.once_per,
    due.reference_field,
    due.expires_after_days,
    due.saved_at,
    due.saved_by
   FROM due;

ALTER TABLE mileage.policy ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME mileage.policy_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE mileage.total (
    id integer NOT NULL,
    issued numeric NOT NULL,
    spent numeric NOT NULL,
    expired numeric NOT NULL
)
WITH (fillfactor='20');

ALTER TABLE mileage.total ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME mileage.total_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE mileage.unearned (
    id bigint NOT NULL,
    event_id uuid NOT NULL,
    event_type text NOT NULL,
    reason text NOT NULL,
    noted_at timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE mileage.unearned ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME mileage.unearned_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE mileage.waived_signup (
    member_id text NOT NULL COLLATE pg_catalog."C",
    discarded_at timestamp with time zone NOT NULL
);

CREATE TABLE outbox.alert (
    id bigint NOT NULL,
    message_id uuid DEFAULT outbox.uuid_v7() NOT NULL,
    incident_id bigint NOT NULL,
    channel text NOT NULL,
    kind text NOT NULL,
    state text DEFAULT 'waiting'::text NOT NULL,
    title text NOT NULL,
    detail text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    last_error text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    sent_at timestamp with time zone,
    CONSTRAINT alert_kind CHECK ((kind = ANY (ARRAY['opening'::text, 'reminder'::text, 'recovery'::text]))),
    CONSTRAINT alert_state CHECK ((state = ANY (ARRAY['waiting'::text, 'sent'::text, 'dropped'::text])))
);

CREATE TABLE outbox.alert_channel (
    name text NOT NULL,
    busy_until timestamp with time zone DEFAULT now() NOT NULL,
    turn bigint DEFAULT 0 NOT NULL,
    last_sent_at timestamp with time zone,
    last_error text
);

ALTER TABLE outbox.alert ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.alert_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.alert_watch (
    only_row boolean DEFAULT true NOT NULL,
    read_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT alert_watch_has_one_row CHECK (only_row)
);

CREATE TABLE outbox.amendment (
    delivery_id bigint NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    number integer NOT NULL,
    actor text NOT NULL,
    reason text NOT NULL,
    payload json NOT NULL
);

CREATE TABLE outbox.attempt (
    delivery_id bigint NOT NULL,
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    duration_ms real,
    outcome text NOT NULL,
    relay text,
    error text,
    version integer
);

ALTER TABLE outbox.attempt ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.attempt_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.audit (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    target text NOT NULL,
    reason text
);

ALTER TABLE outbox.audit ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.backfill (
    id bigint NOT NULL,
    destination_id integer NOT NULL,
    actor text NOT NULL,
    since timestamp with time zone NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    total bigint,
    last_pos bigint,
    routed bigint DEFAULT 0 NOT NULL,
    reached bigint DEFAULT 0,
    first_id bigint,
    last_id bigint
);

ALTER TABLE outbox.backfill ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.backfill_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.backfill_part (
    backfill_id bigint NOT NULL,
    first_pos bigint NOT NULL,
    positions bigint[] NOT NULL,
    event_ids uuid[] NOT NULL
);
ALTER TABLE ONLY outbox.backfill_part ALTER COLUMN positions SET STORAGE EXTERNAL;
ALTER TABLE ONLY outbox.backfill_part ALTER COLUMN event_ids SET STORAGE EXTERNAL;

CREATE TABLE outbox.captured_table (
    source regclass NOT NULL,
    name text NOT NULL,
    is_outbox boolean NOT NULL,
    columns text[],
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    snapshot_began_at timestamp with time zone,
    snapshot_ended_at timestamp with time zone,
    snapshot_rows bigint DEFAULT 0 NOT NULL,
    snapshot_reached jsonb
);

CREATE TABLE outbox.complaint (
    relay text NOT NULL,
    texts text[] NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE outbox.console_user (
    id bigint NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    sees_data boolean NOT NULL,
    password_hash text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    last_login_at timestamp with time zone,
    tenant text,
    destinations text[],
    issuer text,
    subject text,
    databases text[],
    CONSTRAINT user_role_is_known CHECK ((role = ANY (ARRAY['viewer'::text, 'operator'::text, 'admin'::text])))
);

ALTER TABLE outbox.console_user ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.console_user_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.consumer_stall (
    consumer text NOT NULL COLLATE pg_catalog."C",
    place text NOT NULL COLLATE pg_catalog."C",
    cause text NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE outbox.definition (
    destination_id integer NOT NULL,
    version integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    actor text NOT NULL,
    source text NOT NULL,
    content jsonb NOT NULL,
    secrets bytea,
    CONSTRAINT definition_source CHECK ((source = ANY (ARRAY['file'::text, 'api'::text])))
);

CREATE TABLE outbox.finished_delivery (
    id bigint NOT NULL,
    event_id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    finished_at timestamp with time zone NOT NULL,
    last_attempt_at timestamp with time zone,
    destination_id integer NOT NULL,
    retry_count integer NOT NULL,
    duration_ms real,
    lane smallint NOT NULL,
    relay text,
    type text NOT NULL COLLATE pg_catalog."C",
    key text COLLATE pg_catalog."C",
    last_error text,
    cause text COLLATE pg_catalog."C",
    discard_reason text,
    broker_topic text,
    broker_partition integer,
    broker_offset bigint,
    first_at timestamp with time zone,
    first_pos bigint,
    version integer
);

CREATE TABLE outbox.ready_batch (
    block bigint NOT NULL,
    pos_block bigint NOT NULL,
    last_pos bigint NOT NULL,
    type_bits bigint NOT NULL,
    first_created timestamp with time zone NOT NULL,
    last_created timestamp with time zone NOT NULL,
    waiting_since timestamp with time zone NOT NULL,
    destination_id integer NOT NULL,
    lane smallint NOT NULL,
    ids bigint[] NOT NULL,
    positions bigint[] NOT NULL,
    waits timestamp with time zone[] NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.05', vacuum_truncate='false', toast_tuple_target='8160');

CREATE TABLE outbox.round (
    number bigint NOT NULL,
    ahead int8multirange NOT NULL,
    destinations integer[] NOT NULL
)
WITH (vacuum_truncate='false');

CREATE TABLE outbox.sent_batch (
    block bigint NOT NULL,
    first_id bigint NOT NULL,
    last_id bigint NOT NULL,
    type_bits bigint NOT NULL,
    first_created timestamp with time zone NOT NULL,
    last_created timestamp with time zone NOT NULL,
    finished_at timestamp with time zone NOT NULL,
    destination_id integer NOT NULL,
    version integer,
    relay text NOT NULL,
    ids bigint[] NOT NULL,
    lanes smallint[] NOT NULL,
    durations_ms real[] NOT NULL,
    topics text[],
    topic_numbers smallint[],
    partitions integer[],
    offsets bigint[]
)
WITH (toast_tuple_target='8160');

CREATE VIEW outbox.logged AS
 SELECT log.id,
    COALESCE(log.pos, log.id) AS pos,
    log.event_id,
    log.type,
    log.key,
    log.created_at,
    COALESCE(log.waiting_since, log.created_at) AS waiting_since,
    place.destination_id,
    place.lane,
    place.state,
    place.finished_at,
    place.relay,
    place.duration_ms,
    place.broker_topic,
    place.broker_partition,
    place.broker_offset,
    place.version
   FROM outbox.log,
    LATERAL (( SELECT batch.destination_id,
            batch.lanes[batch.n] AS lane,
            ('success' COLLATE "C") AS state,
            batch.finished_at,
            batch.relay,
            batch.durations_ms[batch.n] AS duration_ms,
            batch.topics[batch.topic_numbers[batch.n]] AS broker_topic,
                CASE
                    WHEN (batch.topic_numbers[batch.n] > 0) THEN batch.partitions[batch.n]
                    ELSE NULL::integer
                END AS broker_partition,
                CASE
                    WHEN (batch.topic_numbers[batch.n] > 0) THEN batch.offsets[batch.n]
                    ELSE NULL::bigint
                END AS broker_offset,
            batch.version
           FROM ( SELECT sent_batch.block,
                    sent_batch.first_id,
                    sent_batch.last_id,
                    sent_batch.type_bits,
                    sent_batch.first_created,
                    sent_batch.last_created,
                    sent_batch.finished_at,
                    sent_batch.destination_id,
                    sent_batch.version,
                    sent_batch.relay,
                    sent_batch.ids,
                    sent_batch.lanes,
                    sent_batch.durations_ms,
                    sent_batch.topics,
                    sent_batch.topic_numbers,
                    sent_batch.partitions,
                    sent_batch.offsets,
                    array_position(sent_batch.ids, log.id) AS n
                   FROM outbox.sent_batch) batch
          WHERE ((batch.block = outbox.block_of(log.id)) AND (batch.first_id <= log.id) AND (batch.last_id >= log.id) AND (batch.n > 0))
          ORDER BY batch.first_id DESC
         LIMIT 1)
        UNION ALL
        ( SELECT ready_batch.destination_id,
            ready_batch.lane,
            'ready'::text,
            NULL::timestamp with time zone,
            NULL::text,
            NULL::real,
            NULL::text,
            NULL::integer,
            NULL::bigint,
            NULL::integer
           FROM outbox.ready_batch
          WHERE ((ready_batch.block = outbox.block_of(log.id)) AND (log.id = ANY (ready_batch.ids)))
         LIMIT 1)
        UNION ALL
        ( SELECT destination.id,
            NULL::smallint,
            'new'::text,
            NULL::timestamp with time zone,
            NULL::text,
            NULL::real,
            NULL::text,
            NULL::integer,
            NULL::bigint,
            NULL::integer
           FROM outbox.destination
          WHERE ((log.id <@ ( SELECT round.ahead
                   FROM outbox.round
                  ORDER BY round.number DESC
                 LIMIT 1)) AND (NOT destination.retired) AND (log.type ~~ ANY (destination.patterns)) AND ((destination.tenant IS NULL) OR (destination.tenant = log.tenant)))
          ORDER BY destination.id)) place;

CREATE TABLE outbox.open_row (
    id bigint NOT NULL,
    pos bigint NOT NULL,
    event_id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    waiting_since timestamp with time zone NOT NULL,
    destination_id integer NOT NULL,
    payload_bytes integer NOT NULL,
    lane smallint NOT NULL,
    suspicion smallint DEFAULT 0 NOT NULL,
    retry_count integer DEFAULT 0 NOT NULL,
    outage_count integer DEFAULT 0 NOT NULL,
    due_at timestamp with time zone,
    last_attempt_at timestamp with time zone,
    state text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    key text COLLATE pg_catalog."C",
    last_error text,
    cause text COLLATE pg_catalog."C",
    first_at timestamp with time zone,
    first_pos bigint,
    awaits_filter boolean DEFAULT false NOT NULL,
    CONSTRAINT open_delivery_state CHECK ((state = ANY (ARRAY['ready'::text, 'scheduled'::text, 'waiting'::text, 'parked'::text, 'failed'::text])))
)
WITH (autovacuum_vacuum_scale_factor='0.05', vacuum_truncate='false');

CREATE VIEW outbox.delivery AS
 SELECT open_row.id,
    open_row.pos,
    open_row.event_id,
    open_row.destination_id,
    open_row.lane,
    open_row.type,
    open_row.key,
    open_row.created_at,
    open_row.state,
    open_row.retry_count,
    open_row.last_error,
    open_row.last_attempt_at,
    open_row.due_at,
    NULL::timestamp with time zone AS finished_at,
    NULL::text AS discard_reason,
    NULL::text AS relay,
    NULL::real AS duration_ms,
    NULL::text AS broker_topic,
    NULL::integer AS broker_partition,
    NULL::bigint AS broker_offset,
    open_row.first_at,
    open_row.first_pos,
    NULL::integer AS version
   FROM outbox.open_row
UNION ALL
 SELECT finished_delivery.id,
    NULL::bigint AS pos,
    finished_delivery.event_id,
    finished_delivery.destination_id,
    finished_delivery.lane,
    finished_delivery.type,
    finished_delivery.key,
    finished_delivery.created_at,
    (
        CASE
            WHEN (finished_delivery.discard_reason IS NULL) THEN 'success'::text
            ELSE 'discarded'::text
        END COLLATE "C") AS state,
    finished_delivery.retry_count,
    finished_delivery.last_error,
    finished_delivery.last_attempt_at,
    NULL::timestamp with time zone AS due_at,
    finished_delivery.finished_at,
    finished_delivery.discard_reason,
    finished_delivery.relay,
    finished_delivery.duration_ms,
    finished_delivery.broker_topic,
    finished_delivery.broker_partition,
    finished_delivery.broker_offset,
    finished_delivery.first_at,
    finished_delivery.first_pos,
    finished_delivery.version
   FROM outbox.finished_delivery
UNION ALL
 SELECT logged.id,
        CASE
            WHEN (logged.finished_at IS NULL) THEN logged.pos
            ELSE NULL::bigint
        END AS pos,
    logged.event_id,
    logged.destination_id,
    logged.lane,
    logged.type,
    logged.key,
    logged.created_at,
    logged.state,
    0 AS retry_count,
    NULL::text AS last_error,
    logged.finished_at AS last_attempt_at,
    NULL::timestamp with time zone AS due_at,
    logged.finished_at,
    NULL::text AS discard_reason,
    logged.relay,
    logged.duration_ms,
    logged.broker_topic,
    logged.broker_partition,
    logged.broker_offset,
    NULL::timestamp with time zone AS first_at,
    NULLIF(logged.pos, logged.id) AS first_pos,
    logged.version
   FROM outbox.logged;

ALTER TABLE outbox.destination ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.destination_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.difference (
    id bigint NOT NULL,
    check_name text NOT NULL,
    subject text NOT NULL COLLATE pg_catalog."C",
    problem text NOT NULL,
    repair text NOT NULL,
    state text DEFAULT 'open'::text NOT NULL,
    found_at timestamp with time zone DEFAULT now() NOT NULL,
    requested_by text,
    repaired_at timestamp with time zone,
    error text,
    CONSTRAINT difference_state CHECK ((state = ANY (ARRAY['open'::text, 'requested'::text, 'repaired'::text])))
);

ALTER TABLE outbox.difference ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.difference_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.horizon (
    only_row boolean DEFAULT true NOT NULL,
    closed bigint DEFAULT 0 NOT NULL,
    candidate bigint DEFAULT 0 NOT NULL,
    holders text[] DEFAULT '{}'::text[] NOT NULL,
    CONSTRAINT horizon_has_one_row CHECK (only_row)
);

CREATE TABLE outbox.inbox (
    consumer text NOT NULL COLLATE pg_catalog."C",
    event_id uuid NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE outbox.incident (
    id bigint NOT NULL,
    kind text NOT NULL,
    destination text,
    title text NOT NULL,
    detail text NOT NULL,
    count bigint DEFAULT 0 NOT NULL,
    peak bigint DEFAULT 0 NOT NULL,
    reminders integer DEFAULT 0 NOT NULL,
    opened_at timestamp with time zone DEFAULT now() NOT NULL,
    told_at timestamp with time zone DEFAULT now() NOT NULL,
    improved_at timestamp with time zone,
    calm_since timestamp with time zone,
    resolved_at timestamp with time zone
);

ALTER TABLE outbox.incident ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.incident_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.known_browser (
    digest bytea NOT NULL,
    user_id bigint NOT NULL,
    known_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE outbox.known_route (
    route text NOT NULL COLLATE pg_catalog."C",
    destinations integer[] NOT NULL,
    has_filter boolean NOT NULL
);

CREATE TABLE outbox.lane (
    destination_id integer NOT NULL,
    lane smallint NOT NULL,
    worker_id uuid,
    token bigint DEFAULT 0 NOT NULL,
    floor bigint DEFAULT 0 NOT NULL,
    succeeded bigint DEFAULT 0 NOT NULL,
    discarded bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='20');

CREATE VIEW outbox.tail AS
 SELECT entry.id,
    entry.event_id,
    entry.created_at,
    entry.waiting_since,
    entry.due_at,
    entry.pos,
    entry.destination_id,
    entry.payload_bytes,
    entry.event_address,
    entry.type,
    entry.key,
    entry.tenant
   FROM unnest(( SELECT round.ahead
           FROM outbox.round
          ORDER BY round.number DESC
         LIMIT 1)) span(span),
    LATERAL ( SELECT log.id,
            log.event_id,
            log.created_at,
            log.waiting_since,
            log.due_at,
            log.pos,
            log.destination_id,
            log.payload_bytes,
            log.event_address,
            log.type,
            log.key,
            log.tenant
           FROM outbox.log
          WHERE ((log.id >= lower(span.span)) AND (log.id < upper(span.span)))
          ORDER BY log.id) entry;

CREATE VIEW outbox.log_count AS
 SELECT ready_batch.destination_id,
    sum(cardinality(ready_batch.ids)) AS count,
    min(ready_batch.waiting_since) AS waiting_since
   FROM outbox.ready_batch
  GROUP BY ready_batch.destination_id
UNION ALL
 SELECT destination.id AS destination_id,
    (sum(new_1.count))::bigint AS count,
    min(new_1.waiting_since) AS waiting_since
   FROM (( SELECT tail.type,
            tail.tenant AS of_tenant,
            count(*) AS count,
            min(COALESCE(tail.due_at, tail.waiting_since, tail.created_at)) AS waiting_since
           FROM outbox.tail
          GROUP BY tail.type, tail.tenant) new_1
     JOIN outbox.destination ON (((NOT destination.retired) AND (new_1.type ~~ ANY (destination.patterns)) AND ((destination.tenant IS NULL) OR (destination.tenant = new_1.of_tenant)))))
  GROUP BY destination.id;

CREATE TABLE outbox.login_throttle (
    name_digest bytea NOT NULL,
    tries integer NOT NULL,
    next_try_at timestamp with time zone NOT NULL
);

CREATE TABLE outbox.migration (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);

CREATE TABLE outbox.nudge (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    destination_id integer NOT NULL
);

CREATE VIEW outbox.ready_member AS
 SELECT ready_batch.destination_id,
    ready_batch.lane,
    ready_batch.pos_block,
    ready_batch.last_pos,
    ready_batch.block,
    ready_batch.type_bits,
    ready_batch.first_created,
    ready_batch.last_created,
    member.id,
    member.pos,
    member.waiting_since
   FROM outbox.ready_batch,
    LATERAL UNNEST(ready_batch.ids, ready_batch.positions, ready_batch.waits) member(id, pos, waiting_since);

CREATE VIEW outbox.open_delivery AS
 SELECT open_row.id,
    open_row.pos,
    open_row.event_id,
    open_row.created_at,
    open_row.waiting_since,
    open_row.destination_id,
    open_row.payload_bytes,
    open_row.lane,
    open_row.suspicion,
    open_row.retry_count,
    open_row.outage_count,
    open_row.due_at,
    open_row.last_attempt_at,
    open_row.state,
    open_row.type,
    open_row.key,
    open_row.last_error,
    open_row.cause,
    open_row.first_at,
    open_row.first_pos
   FROM outbox.open_row
UNION ALL
 SELECT logged.id,
    logged.pos,
    logged.event_id,
    logged.created_at,
    logged.waiting_since,
    logged.destination_id,
    logged.payload_bytes,
    logged.lane,
    (0)::smallint AS suspicion,
    0 AS retry_count,
    0 AS outage_count,
    logged.due_at,
    NULL::timestamp with time zone AS last_attempt_at,
        CASE
            WHEN (logged.due_at IS NULL) THEN 'ready'::text
            ELSE 'scheduled'::text
        END AS state,
    logged.type,
    logged.key,
    NULL::text AS last_error,
    NULL::text AS cause,
    NULL::timestamp with time zone AS first_at,
    NULL::bigint AS first_pos
   FROM ( SELECT member.id,
            member.pos,
            entry.event_id,
            entry.created_at,
            member.waiting_since,
            member.destination_id,
            entry.payload_bytes,
            member.lane,
            entry.due_at,
            entry.type,
            entry.key
           FROM outbox.ready_member member,
            LATERAL ( SELECT log.id,
                    log.event_id,
                    log.created_at,
                    log.waiting_since,
                    log.due_at,
                    log.pos,
                    log.destination_id,
                    log.payload_bytes,
                    log.event_address,
                    log.type,
                    log.key,
                    log.tenant
                   FROM outbox.log
                  WHERE (log.id = member.id)
                 LIMIT 1) entry
        UNION ALL
         SELECT tail.id,
            tail.id,
            tail.event_id,
            tail.created_at,
            COALESCE(tail.due_at, tail.waiting_since, tail.created_at) AS "coalesce",
            destination.id,
            tail.payload_bytes,
            outbox.lane_of(tail.key, tail.id) AS lane_of,
            tail.due_at,
            tail.type,
            tail.key
           FROM (outbox.tail
             JOIN outbox.destination ON (((NOT destination.retired) AND (tail.type ~~ ANY (destination.patterns)) AND ((destination.tenant IS NULL) OR (destination.tenant = tail.tenant)))))) logged;

CREATE TABLE outbox.parked_record (
    id bigint NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    fingerprint bytea NOT NULL,
    origin text NOT NULL,
    event_id uuid,
    event_type text,
    key bytea,
    header_names bytea[] NOT NULL,
    header_values bytea[] NOT NULL,
    value bytea NOT NULL,
    error text NOT NULL,
    retry_count integer DEFAULT 0 NOT NULL,
    is_retrying boolean DEFAULT false NOT NULL,
    parked_at timestamp with time zone DEFAULT now() NOT NULL,
    last_attempt_at timestamp with time zone DEFAULT now() NOT NULL,
    discarded_at timestamp with time zone
);

ALTER TABLE outbox.parked_record ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.parked_record_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.receipt (
    event_id uuid NOT NULL,
    destination_id integer NOT NULL,
    delivery_id bigint,
    published_at timestamp with time zone,
    closed_at timestamp with time zone,
    applied_at timestamp with time zone,
    state text DEFAULT 'awaited'::text NOT NULL,
    closed_by text,
    reason text,
    CONSTRAINT receipt_state CHECK ((state = ANY (ARRAY['awaited'::text, 'applied'::text, 'superseded'::text, 'given_up'::text])))
);

CREATE VIEW outbox.receipt_status AS
 SELECT receipt.event_id,
    receipt.destination_id,
    receipt.delivery_id,
    receipt.closed_at,
    receipt.applied_at,
    receipt.closed_by,
    receipt.reason,
    (receipt.published_at + destination.receipt_grace) AS due_at,
        CASE
            WHEN ((receipt.state = 'awaited'::text) AND (receipt.published_at <= (now() - destination.receipt_grace))) THEN 'overdue'::text
            ELSE receipt.state
        END AS status
   FROM (outbox.receipt
     JOIN outbox.destination ON ((destination.id = receipt.destination_id)))
  WHERE ((receipt.state <> 'awaited'::text) OR (destination.receipt_grace IS NOT NULL));

CREATE TABLE outbox.reconciliation_check (
    name text NOT NULL,
    claim text NOT NULL,
    due_at timestamp with time zone NOT NULL,
    checked_at timestamp with time zone,
    duration_ms bigint,
    examined bigint DEFAULT 0 NOT NULL,
    in_flight bigint DEFAULT 0 NOT NULL,
    differences bigint DEFAULT 0 NOT NULL,
    error text
);

CREATE TABLE outbox.replay (
    id bigint NOT NULL,
    fingerprint text NOT NULL,
    action text NOT NULL,
    state text NOT NULL,
    subject text NOT NULL,
    actor text NOT NULL,
    reason text,
    only_failed boolean NOT NULL,
    rate integer NOT NULL,
    trial integer NOT NULL,
    trial_left integer NOT NULL,
    strikes double precision DEFAULT 0 NOT NULL,
    total bigint DEFAULT 0 NOT NULL,
    released bigint DEFAULT 0 NOT NULL,
    succeeded bigint DEFAULT 0 NOT NULL,
    failed bigint DEFAULT 0 NOT NULL,
    skipped bigint DEFAULT 0 NOT NULL,
    failed_id bigint,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    released_at timestamp with time zone DEFAULT (now() - '00:00:01'::interval) NOT NULL,
    finished_at timestamp with time zone,
    CONSTRAINT replay_action CHECK ((action = ANY (ARRAY['retry'::text, 'discard'::text, 'resend'::text]))),
    CONSTRAINT replay_state CHECK ((state = ANY (ARRAY['trial'::text, 'running'::text, 'stopped'::text, 'cancelled'::text, 'done'::text])))
);

CREATE TABLE outbox.replay_blockage (
    replay_id bigint NOT NULL,
    blocked bigint NOT NULL
);

ALTER TABLE outbox.replay ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.replay_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.replay_item (
    replay_id bigint NOT NULL,
    turn bigint NOT NULL,
    delivery_id bigint NOT NULL
);

CREATE VIEW outbox.sent_member AS
 SELECT sent_batch.destination_id,
    sent_batch.block,
    sent_batch.type_bits,
    sent_batch.first_created,
    sent_batch.last_created,
    sent_batch.finished_at,
    member.id,
    member.lane
   FROM outbox.sent_batch,
    LATERAL UNNEST(sent_batch.ids, sent_batch.lanes) member(id, lane);

CREATE TABLE outbox.session (
    digest bytea NOT NULL,
    user_id bigint NOT NULL,
    expires_at timestamp with time zone NOT NULL
);

CREATE TABLE outbox.setting (
    only_row boolean DEFAULT true NOT NULL,
    max_payload_bytes integer NOT NULL,
    retention_secs bigint DEFAULT ((7 * 24) * 3600) NOT NULL,
    CONSTRAINT setting_has_one_row CHECK (only_row),
    CONSTRAINT setting_limit_is_positive CHECK ((max_payload_bytes > 0))
);

CREATE TABLE outbox.setup_link (
    digest bytea NOT NULL,
    expires_at timestamp with time zone NOT NULL
);

CREATE TABLE outbox.tally (
    at timestamp with time zone NOT NULL,
    destination_id integer NOT NULL,
    lane smallint NOT NULL,
    delivered bigint NOT NULL,
    retried bigint NOT NULL,
    failed bigint NOT NULL,
    latency_ms double precision NOT NULL,
    probed bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='50');

CREATE TABLE outbox.token (
    id bigint NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    sees_data boolean NOT NULL,
    digest bytea NOT NULL,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    last_used_at timestamp with time zone,
    tenant text,
    destinations text[],
    expires_at timestamp with time zone,
    databases text[],
    CONSTRAINT token_role_is_known CHECK ((role = ANY (ARRAY['consumer'::text, 'viewer'::text, 'operator'::text, 'admin'::text])))
);

ALTER TABLE outbox.token ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.token_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.turned_down (
    event_id uuid NOT NULL,
    pos bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    destination_id integer NOT NULL,
    version integer NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    key text COLLATE pg_catalog."C"
);

CREATE VIEW outbox.unapplied AS
 SELECT destination.id AS destination_id,
    overdue.event_id,
    overdue.delivery_id,
    overdue.published_at
   FROM outbox.destination,
    LATERAL ( SELECT receipt.event_id,
            receipt.delivery_id,
            receipt.published_at
           FROM outbox.receipt
          WHERE ((receipt.state = 'awaited'::text) AND (receipt.destination_id = destination.id) AND (receipt.published_at <= (now() - destination.receipt_grace)))
         OFFSET 0) overdue
  WHERE (destination.receipt_grace IS NOT NULL);

CREATE TABLE outbox.unrouted (
    event_id uuid NOT NULL,
    pos bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C"
);

CREATE VIEW outbox.unrouted_count AS
 SELECT (( SELECT count(*) AS count
           FROM outbox.unrouted) + (COALESCE(sum(new_1.count), (0)::numeric))::bigint) AS count
   FROM ( SELECT tail.type,
            tail.tenant AS of_tenant,
            count(*) AS count
           FROM outbox.tail
          GROUP BY tail.type, tail.tenant
         OFFSET 0) new_1
  WHERE (NOT (EXISTS ( SELECT
           FROM outbox.destination
          WHERE ((NOT destination.retired) AND (new_1.type ~~ ANY (destination.patterns)) AND ((destination.tenant IS NULL) OR (destination.tenant = new_1.of_tenant))))));

CREATE TABLE outbox.unsent_receipt (
    consumer text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL,
    event_id uuid NOT NULL,
    applied_at timestamp with time zone NOT NULL
);

ALTER TABLE outbox.unsent_receipt ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.unsent_receipt_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.unsifted (
    id bigint NOT NULL,
    pos bigint NOT NULL,
    event_id uuid NOT NULL,
    destination_id integer NOT NULL,
    version integer NOT NULL,
    payload_bytes integer NOT NULL,
    lane smallint NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.05', vacuum_truncate='false');

CREATE TABLE outbox.worker (
    id uuid NOT NULL,
    destination_id integer NOT NULL,
    relay text NOT NULL,
    seen_at timestamp with time zone NOT NULL,
    leased_until timestamp with time zone NOT NULL,
    types text[],
    receipt_grace interval,
    reads_log boolean DEFAULT false NOT NULL
);

CREATE TABLE public.booked (
    key text NOT NULL
);

CREATE TABLE public.products (
    id integer NOT NULL,
    price integer,
    cost integer
);

INSERT INTO directory.migration VALUES (1, 'users', '2027-01-02 13:01:30.112896+00', true, '\xed3fc498c004874dd9eadc9288a3931951be8b3ca4a861687e7c0f6a9076ea7b5376b7acb00a47a7f1fbeb6eb283fccf', 1701279);

INSERT INTO directory."user" VALUES ('00101', '김하늘', 'haneul@example.com', '인사팀', true, false, 1, '01a2d67d-d752-7168-bfe7-347d3e13c3de', '2027-01-02 13:01:41.098534+00');
INSERT INTO directory."user" VALUES ('00102', '이도윤', 'doyun@example.com', '개발팀', false, false, 1, '01a2d67d-d753-70b9-ad69-12201566da2e', '2027-01-02 13:01:41.103912+00');
INSERT INTO directory."user" VALUES ('00103', 'Zoë Müller', 'zoe@example.com', 'Sales, EMEA', false, false, 1, '01a2d67d-d753-7320-883f-bce0542d701e', '2027-01-02 13:01:41.103912+00');
INSERT INTO directory."user" VALUES ('00104', '박서준', 'seojun@example.com', '개발팀', true, false, 1, '01a2d67d-d753-7d9a-a060-7965cd779a3c', '2027-01-02 13:01:41.103912+00');
INSERT INTO directory."user" VALUES ('00105', '최유나', 'yuna@example.com', '재무팀', false, false, 1, '01a2d67d-d753-7ed8-8eb4-5186aa79db06', '2027-01-02 13:01:41.103912+00');
INSERT INTO directory."user" VALUES ('00106', 'Sean O''Neil', 'sean@example.com', 'Support', false, false, 1, '01a2d67d-d753-7526-8db3-8257358843fd', '2027-01-02 13:01:41.106085+00');

INSERT INTO hr.change VALUES (1, '00104', 'registered', '박서준', 'seojun@example.com', '개발팀', true, 1, NULL);
INSERT INTO hr.change VALUES (1, '00106', 'registered', 'Sean O''Neil', 'sean@example.com', 'Support', false, 1, NULL);
INSERT INTO hr.change VALUES (1, '00102', 'registered', '이도윤', 'doyun@example.com', '개발팀', false, 1, NULL);
INSERT INTO hr.change VALUES (1, '00101', 'registered', '김하늘', 'haneul@example.com', '인사팀', true, 1, NULL);
INSERT INTO hr.change VALUES (1, '00105', 'registered', '최유나', 'yuna@example.com', '재무팀', false, 1, NULL);
INSERT INTO hr.change VALUES (1, '00103', 'registered', 'Zoë Müller', 'zoe@example.com', 'Sales, EMEA', false, 1, NULL);
INSERT INTO hr.change VALUES (2, '00104', 'transferred_admin', '박서준', 'seojun@example.com', '보안팀', true, 2, '{"employee_no":"00104","name":"박서준","email":"seojun@example.com","department":"개발팀","is_admin":true,"is_removed":false,"version":1,"updated_at":"2027-01-02T13:01:41.069697+00:00"}');
INSERT INTO hr.change VALUES (2, '00102', 'modified', '이도윤', 'doyun.lee@example.com', '개발팀', false, 2, '{"employee_no":"00102","name":"이도윤","email":"doyun@example.com","department":"개발팀","is_admin":false,"is_removed":false,"version":1,"updated_at":"2027-01-02T13:01:41.069697+00:00"}');
INSERT INTO hr.change VALUES (2, '00105', 'removed', '최유나', 'yuna@example.com', '재무팀', false, 2, '{"employee_no":"00105","name":"최유나","email":"yuna@example.com","department":"재무팀","is_admin":false,"is_removed":false,"version":1,"updated_at":"2027-01-02T13:01:41.069697+00:00"}');
INSERT INTO hr.change VALUES (2, '00103', 'transferred', 'Zoë Müller', 'zoe@example.com', 'Marketing', false, 2, '{"employee_no":"00103","name":"Zoë Müller","email":"zoe@example.com","department":"Sales, EMEA","is_admin":false,"is_removed":false,"version":1,"updated_at":"2027-01-02T13:01:41.069697+00:00"}');
INSERT INTO hr.change VALUES (2, '00107', 'registered', '정민재', 'minjae@example.com', '개발팀', false, 1, NULL);

INSERT INTO hr.employee VALUES ('00106', 'Sean O''Neil', 'sean@example.com', 'Support', false, false, 1, '2027-01-02 13:01:41.069697+00');
INSERT INTO hr.employee VALUES ('00101', '김하늘', 'haneul@example.com', '인사팀', true, false, 1, '2027-01-02 13:01:41.069697+00');
INSERT INTO hr.employee VALUES ('00104', '박서준', 'seojun@example.com', '보안팀', true, false, 2, '2027-01-02 13:01:44.144652+00');
INSERT INTO hr.employee VALUES ('00102', '이도윤', 'doyun.lee@example.com', '개발팀', false, false, 2, '2027-01-02 13:01:44.144652+00');
INSERT INTO hr.employee VALUES ('00105', '최유나', 'yuna@example.com', '재무팀', false, true, 2, '2027-01-02 13:01:44.144652+00');
INSERT INTO hr.employee VALUES ('00103', 'Zoë Müller', 'zoe@example.com', 'Marketing', false, false, 2, '2027-01-02 13:01:44.144652+00');
INSERT INTO hr.employee VALUES ('00107', '정민재', 'minjae@example.com', '개발팀', false, false, 1, '2027-01-02 13:01:44.144652+00');

INSERT INTO hr.import OVERRIDING SYSTEM VALUE VALUES (1, 'applied', 'api', false, NULL, 'day1.csv', 6, 0, 6, 0, 0, 0, 0, 0, DEFAULT, NULL, 'token:fixture', '2027-01-02 13:01:41.070478+00', NULL, '2027-01-02 13:01:41.075505+00');
INSERT INTO hr.import OVERRIDING SYSTEM VALUE VALUES (2, 'applied', 'api', false, NULL, 'day2.csv', 6, 6, 1, 1, 0, 1, 1, 1, DEFAULT, NULL, 'token:fixture', '2027-01-02 13:01:44.145225+00', 'token:fixture', '2027-01-02 13:01:44.148615+00');

INSERT INTO hr.import_layout VALUES (1, '{"notes": [], "sheet": null, "can_map": false, "columns": [{"field": "employee_no", "letter": "A", "heading": "employee_no", "samples": []}, {"field": "name", "letter": "B", "heading": "name", "samples": []}, {"field": "email", "letter": "C", "heading": "email", "samples": []}, {"field": "department", "letter": "D", "heading": "department", "samples": []}, {"field": "is_admin", "letter": "E", "heading": "is_admin", "samples": []}], "leavers": 0, "is_mapped": false, "header_row": 1, "needs_mapping": false, "unused_sheets": []}', false);
INSERT INTO hr.import_layout VALUES (2, '{"notes": [], "sheet": null, "can_map": false, "columns": [{"field": "employee_no", "letter": "A", "heading": "employee_no", "samples": []}, {"field": "name", "letter": "B", "heading": "name", "samples": []}, {"field": "email", "letter": "C", "heading": "email", "samples": []}, {"field": "department", "letter": "D", "heading": "department", "samples": []}, {"field": "is_admin", "letter": "E", "heading": "is_admin", "samples": []}], "leavers": 0, "is_mapped": false, "header_row": 1, "needs_mapping": false, "unused_sheets": []}', false);

INSERT INTO hr.migration VALUES (1, 'employees', '2027-01-02 13:01:30.09675+00', true, '\x3cd684cee0b5a85b8ae8b1aac54e2d09d774b1c634419e558a97e13c0ba75a5c2757799e23f9d88225b689996c970a43', 6362906);
INSERT INTO hr.migration VALUES (2, 'layouts', '2027-01-02 13:01:30.09675+00', true, '\xdbea41953881e0782ac081a8468ff8e003acde80d43911ddd3aaf43807c7ae2f911d01c9e8f7166e5b8605fc35db4ebe', 3478731);

INSERT INTO members.member OVERRIDING SYSTEM VALUE VALUES (1, '3@example.com', '3@example.com', 'Ada', '2027-01-02 13:01:40.848158+00');
INSERT INTO members.member OVERRIDING SYSTEM VALUE VALUES (2, '2@example.com', '2@example.com', '하늘', '2027-01-02 13:01:40.858514+00');
INSERT INTO members.member OVERRIDING SYSTEM VALUE VALUES (3, 'grace@example.com', 'grace@example.com', 'Grace', '2027-01-02 13:01:44.134351+00');

INSERT INTO members.migration VALUES (1, 'members', '2027-01-02 13:01:30.055433+00', true, '\x13be0075c6c2aa6d125709681b9e471aca74237a46bc9cade79b452ad7136eb3e26e48d1b516c0d4f0100c8217c4bc7f', 2624005);
INSERT INTO members.migration VALUES (2, 'search', '2027-01-02 13:01:30.055433+00', true, '\x72fa7b62adb27685b957d7a5988493c6b303d269cbcafd9e3872d9b47e6b28ee4a43f5162b5d9a68a364433d010997ef', 1443014);

INSERT INTO mileage.account VALUES ('1', 1050);
INSERT INTO mileage.account VALUES ('2', 900);

INSERT INTO mileage.entry OVERRIDING SYSTEM VALUE VALUES (1, '1', 1000, 1000, 'signup:1', 1, '01a2d67d-d673-759b-8f4c-6e7273bdc2a4', '2027-01-02 13:01:40.864602+00', 'earn', NULL, NULL, NULL, NULL, NULL);
INSERT INTO mileage.entry OVERRIDING SYSTEM VALUE VALUES (2, '2', 1000, 1000, 'signup:2', 1, '01a2d67d-d67c-73e3-b070-3cab6006d2c2', '2027-01-02 13:01:40.881331+00', 'earn', NULL, NULL, NULL, NULL, NULL);
INSERT INTO mileage.entry OVERRIDING SYSTEM VALUE VALUES (3, '1', 50, 1050, 'review.written:event:01a2d67d-d692-7602-af05-cfb0ce9e4a04', 2, '01a2d67d-d692-7602-af05-cfb0ce9e4a04', '2027-01-02 13:01:40.890267+00', 'earn', '2125-07-27 13:01:40.882462+00', NULL, NULL, NULL, NULL);
INSERT INTO mileage.entry OVERRIDING SYSTEM VALUE VALUES (4, '1', -300, 750, 'request:coffee', NULL, NULL, '2027-01-02 13:01:41.019371+00', 'spend', NULL, NULL, '[{"credit": "review.written:event:01a2d67d-d692-7602-af05-cfb0ce9e4a04", "points": 50, "expires_at": "2125-07-27T13:01:40.882462Z"}]', NULL, 'token:fixture');
INSERT INTO mileage.entry OVERRIDING SYSTEM VALUE VALUES (5, '1', 300, 1050, 'request:refund', NULL, NULL, '2027-01-02 13:01:41.030845+00', 'reversal', NULL, 4, NULL, 'For the record', 'token:fixture');
INSERT INTO mileage.entry OVERRIDING SYSTEM VALUE VALUES (6, '2', -100, 900, 'request:mistake', NULL, NULL, '2027-01-02 13:01:41.054288+00', 'adjustment', NULL, NULL, NULL, 'For the record', 'token:fixture');

INSERT INTO mileage.lot VALUES ('1', 'review.written:event:01a2d67d-d692-7602-af05-cfb0ce9e4a04', '2125-07-27 13:01:40.882462+00', 50);

INSERT INTO mileage.migration VALUES (1, 'ledger', '2027-01-02 13:01:30.068266+00', true, '\x5e7a0437c25db3729a9444c6f5448ecfe8028d0ae134c1b683b16e4e99419086cab4e186ac5a9226221d0068688519b1', 6685907);
INSERT INTO mileage.migration VALUES (2, 'full ledger', '2027-01-02 13:01:30.068266+00', true, '\x917961cde2dce35e18ff3ff64f37976f3a7c2bc081e5dc9b7e13cfa3f3b570ee8f8faed92d766a2c5d783378ee6497b9', 10305058);
INSERT INTO mileage.migration VALUES (3, 'waived signups', '2027-01-02 13:01:30.068266+00', true, '\xce04209ec1298d0d55861ae2d4e6ce68c2ee31b353347f26d55a543cec113085b9cfd7466abf1b115a2981dd1d23ddee', 1809049);
INSERT INTO mileage.migration VALUES (4, 'lots in spending order', '2027-01-02 13:01:30.068266+00', true, '\xde9d088464672776bfdde9230d1b18b620814f0015ad925a7b9360488efc02e2f5a10a655b0cc82e3423244e9298ca77', 866303);

INSERT INTO mileage.policy OVERRIDING SYSTEM VALUE VALUES (1, 'Signup bonus', 'member.signed_up', 1000, '1970-01-01 00:00:00+00', NULL, NULL, 1, 'member_id', '', NULL, NULL, 'member', NULL, NULL, '2027-01-02 13:01:30.068266+00', NULL);
INSERT INTO mileage.policy OVERRIDING SYSTEM VALUE VALUES (2, 'Reviews', 'review.written', 50, '2027-01-02 13:01:40.870761+00', NULL, NULL, 1, 'member', '', NULL, NULL, 'event', NULL, 36000, '2027-01-02 13:01:40.869005+00', 'token:fixture');

INSERT INTO mileage.total OVERRIDING SYSTEM VALUE VALUES (1, 1950, 0, 0);

INSERT INTO outbox.alert_watch VALUES (true, '2027-01-02 13:01:40.74365+00');

INSERT INTO outbox.amendment VALUES (55, '2027-01-02 13:01:44.851691+00', 1, 'token:fixture', 'For the record', '{"n": 1,  "note": "고침 1.10"}');

INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (2, 1, '2027-01-02 13:01:30.550695+00', 8.18818, 'rejected', 'host:20990', 'The webhook answered 400 Bad Request.', 1);
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (17, 2, '2027-01-02 13:01:43.562887+00', 2.1866028, 'rejected', 'host:20990', 'The webhook answered 400 Bad Request.', 1);
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (18, 3, '2027-01-02 13:01:43.702119+00', 1.514189, 'rejected', 'host:20990', 'The webhook answered 400 Bad Request.', 1);
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (21, 4, '2027-01-02 13:01:43.732528+00', 1.3942059, 'rejected', 'host:20990', 'The webhook answered 400 Bad Request.', 1);
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (23, 5, '2027-01-02 13:01:43.732528+00', 3.031023, 'rejected', 'host:20990', 'The webhook answered 400 Bad Request.', 1);
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (25, 6, '2027-01-02 13:01:43.732528+00', 2.2812438, 'rejected', 'host:20990', 'The webhook answered 400 Bad Request.', 1);
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (27, 7, '2027-01-02 13:01:43.732528+00', 4.677761, 'rejected', 'host:20990', 'The webhook answered 400 Bad Request.', 1);
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (29, 8, '2027-01-02 13:01:43.732528+00', 5.008303, 'rejected', 'host:20990', 'The webhook answered 400 Bad Request.', 1);
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (31, 9, '2027-01-02 13:01:43.732528+00', 5.171247, 'rejected', 'host:20990', 'The webhook answered 400 Bad Request.', 1);
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (33, 10, '2027-01-02 13:01:43.732528+00', 4.755917, 'rejected', 'host:20990', 'The webhook answered 400 Bad Request.', 1);
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (35, 11, '2027-01-02 13:01:43.732528+00', 4.24881, 'rejected', 'host:20990', 'The webhook answered 400 Bad Request.', 1);
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (37, 12, '2027-01-02 13:01:43.875246+00', 1.249855, 'error', 'host:20990', 'The webhook answered 500 Internal Server Error.', 1);
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (40, 13, '2027-01-02 13:01:44.002968+00', 1.787116, 'unavailable', 'host:20990', 'The webhook answered 401 Unauthorized.', 1);
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (21, 14, '2027-01-02 13:01:44.326531+00', NULL, 'manual_retry', NULL, NULL, NULL);
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (23, 15, '2027-01-02 13:01:44.326541+00', NULL, 'manual_retry', NULL, NULL, NULL);
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (25, 16, '2027-01-02 13:01:44.326542+00', NULL, 'manual_retry', NULL, NULL, NULL);
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (55, 17, '2027-01-02 13:01:44.697391+00', 2.086834, 'rejected', 'host:20990', 'The webhook answered 400 Bad Request.', 1);
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (55, 18, '2027-01-02 13:01:44.850981+00', NULL, 'manual_retry', NULL, NULL, NULL);

INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (1, '2027-01-02 13:01:30.217759+00', 'cli:root', 'user.add', 'user ada as admin', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (2, '2027-01-02 13:01:30.261852+00', 'cli:root', 'token.create', 'token fixture as admin', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (3, '2027-01-02 13:01:30.503499+00', 'token:fixture', 'destination.define', 'destination partner: version 1', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (4, '2027-01-02 13:01:40.87541+00', 'configuration', 'destination.change', 'destination mileage: declared with member.signed_up, review.written; starts collecting review.written', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (5, '2027-01-02 13:01:40.878387+00', 'token:fixture', 'policy.save', 'policy 2, version 1, for review.written', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (6, '2027-01-02 13:01:41.022784+00', 'token:fixture', 'mileage.spend', 'entry 4, of -300 points', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (7, '2027-01-02 13:01:41.035879+00', 'token:fixture', 'mileage.reversal', 'entry 5, of 300 points', 'For the record');
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (8, '2027-01-02 13:01:41.056042+00', 'token:fixture', 'mileage.adjustment', 'entry 6, of -100 points', 'For the record');
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (9, '2027-01-02 13:01:41.071546+00', 'token:fixture', 'import.run', 'import 1', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (10, '2027-01-02 13:01:43.143585+00', 'token:fixture', 'receipt.give_up', 'delivery 14', 'For the record');
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (11, '2027-01-02 13:01:43.150402+00', 'token:fixture', 'replay.resend', 'replay 1: 1 of chosen SUCCESS deliveries', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (12, '2027-01-02 13:01:43.687698+00', 'token:fixture', 'delivery.discard', 'delivery 17', 'For the record');
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (13, '2027-01-02 13:01:44.121761+00', 'token:fixture', 'destination.pause', 'destination orders', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (14, '2027-01-02 13:01:44.1254+00', 'token:fixture', 'destination.pause', 'destination mileage', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (15, '2027-01-02 13:01:44.12848+00', 'token:fixture', 'destination.pause', 'destination directory', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (16, '2027-01-02 13:01:44.145866+00', 'token:fixture', 'import.run', 'import 2', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (17, '2027-01-02 13:01:44.157754+00', 'token:fixture', 'replay.retry', 'replay 2: 8 of FAILED order.disputed deliveries', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (18, '2027-01-02 13:01:44.81386+00', 'token:fixture', 'destination.pause', 'destination partner', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (19, '2027-01-02 13:01:44.821273+00', 'token:fixture', 'destination.change', 'destination partner: declared with invoice.*, products.*; starts collecting products.*', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (20, '2027-01-02 13:01:44.822636+00', 'token:fixture', 'destination.define', 'destination partner: version 2', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (21, '2027-01-02 13:01:44.839248+00', 'token:fixture', 'destination.define', 'destination partner: version 3', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (22, '2027-01-02 13:01:44.851938+00', 'token:fixture', 'delivery.amend', 'delivery 55: the payload with SHA-256 8de191cd20db155cc24cbf04241060513e97ba704673609071a5ca06bb482829 in place of 785e38033c165baa43cfe28594827bf580e3d40197f6f88dc73066ff8956cc3a', 'For the record');
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (23, '2027-01-02 13:01:44.865947+00', 'token:fixture', 'destination.define', 'destination shop: version 1', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (24, '2027-01-02 13:01:45.011225+00', 'token:fixture', 'destination.pause', 'destination shop', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (25, '2027-01-02 13:01:45.020527+00', 'token:fixture', 'destination.define', 'destination even: version 1', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (26, '2027-01-02 13:01:45.02977+00', 'token:fixture', 'destination.pause', 'destination even', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (27, '2027-01-02 13:01:45.173844+00', 'token:fixture', 'token.create', 'token shop as viewer for the tenant m-18', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (28, '2027-01-02 13:01:45.203811+00', 'token:fixture', 'destination.define', 'destination archive: version 1', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (29, '2027-01-02 13:01:45.205197+00', 'token:fixture', 'destination.backfill', 'destination archive from the earliest', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (30, '2027-01-02 13:01:45.209824+00', 'token:fixture', 'destination.pause', 'destination archive', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (31, '2027-01-02 13:01:45.384843+00', 'token:fixture', 'destination.define', 'destination mirror: version 1', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (32, '2027-01-02 13:01:45.385813+00', 'token:fixture', 'destination.backfill', 'destination mirror from the earliest', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (33, '2027-01-02 13:01:45.390391+00', 'token:fixture', 'destination.pause', 'destination mirror', NULL);

INSERT INTO outbox.backfill OVERRIDING SYSTEM VALUE VALUES (1, 8, 'token:fixture', '1970-01-01 00:00:00+00', '2027-01-02 13:01:45.201116+00', 12, 69, 4, 62, 74, 77);
INSERT INTO outbox.backfill OVERRIDING SYSTEM VALUE VALUES (2, 9, 'token:fixture', '1970-01-01 00:00:00+00', '2027-01-02 13:01:45.380564+00', NULL, NULL, 0, 0, NULL, NULL);

INSERT INTO outbox.backfill_part VALUES (1, 62, '{62,63,64,65}', '{01a2d67d-e629-7d0e-95e7-b82850bdd217,01a2d67d-e62a-760e-8f64-48785366d7d5,01a2d67d-e62c-752f-b647-c7040ec8a273,01a2d67d-e62d-766e-9941-6e4fe7ff973c}');
INSERT INTO outbox.backfill_part VALUES (1, 66, '{66,67,68,69}', '{01a2d67d-e62e-7b56-87cb-03ca4883fdee,01a2d67d-e62f-7f75-a154-563cb6f09f2f,01a2d67d-e62f-7979-84cb-cf22fd7e0c7d,01a2d67d-e630-798d-aa3c-802e65f64a4b}');

INSERT INTO outbox.captured_table VALUES ('public.products', 'products', false, '{price}', '2027-01-02 13:01:44.855258+00', NULL, NULL, 0, NULL);

INSERT INTO outbox.console_user OVERRIDING SYSTEM VALUE VALUES (1, 'ada', 'admin', true, '$argon2id$v=19$m=19456,t=2,p=1$UoSdn9zie4qy7Ya5o6MdBw$6gK57Q5iAGecUj4Tpsk46Bj3IPCX/3/JDyDxmGv17mY', '2027-01-02 13:01:30.213952+00', NULL, NULL, NULL, NULL, NULL, NULL);

INSERT INTO outbox.definition VALUES (3, 1, '2027-01-02 13:01:30.122921+00', 'configuration', 'file', '{"url": "http://receiver.invalid", "kind": "webhook", "name": "orders", "retry": {"first_delay": "1m"}, "types": ["order.*"], "receipts": {"grace": "1s"}}', NULL);
INSERT INTO outbox.definition VALUES (4, 1, '2027-01-02 13:01:30.122921+00', 'configuration', 'file', '{"kind": "sql", "name": "books", "types": ["invoice.issued"], "statement": "INSERT INTO public.booked (key) VALUES ($1 ->> ''key'')"}', NULL);
INSERT INTO outbox.definition VALUES (5, 1, '2027-01-02 13:01:30.492007+00', 'token:fixture', 'api', '{"url": "http://receiver.invalid/partner", "kind": "webhook", "name": "partner", "types": ["invoice.*"], "secret": "[hidden]"}', '\x09418da2dc9515587e5abd521152a3bee34f5d1686ccb3b3703bdf5c3b5bb04825aab4db4b97caaa402a6853d9363c7e8c3e0085ded0bc2977c5bf56c6a51c28d09d6471ad671077e41e5c2a60a6ca2f');
INSERT INTO outbox.definition VALUES (5, 2, '2027-01-02 13:01:44.818124+00', 'token:fixture', 'api', '{"url": "http://receiver.invalid/partner", "kind": "webhook", "name": "partner", "types": ["invoice.*", "products.*"], "secret": "[hidden]"}', '\x139af15ff74e6397f0bf401d69db80847961914fe5c5ac450abcc6b2bafbbc11d90464f2fdf69d76018af9ae3b5094f01543b7e7a111c01e189a2315b318e6529bb53ec422cf044532e5af8164b17550');
INSERT INTO outbox.definition VALUES (5, 3, '2027-01-02 13:01:44.829139+00', 'token:fixture', 'api', '{"url": "http://receiver.invalid/partner", "kind": "webhook", "name": "partner", "types": ["invoice.*", "products.*"], "secret": "[hidden]", "headers": {"authorization": "[hidden]"}, "previous_secrets": ["[hidden]"]}', '\x490df326f6f1000437e9731f91afa4632e302fc5809ad7de8cda6e58765263c9a5e4b337030b221884c3a4c1c2279773ae77507685005c10e350e529e21be5c3597bdd39e4e97071850075fb939ecf145d8cd7e76c5a953b6b79f9f5920b25e2d14ad557bcc32cc462a8350a894b65c8da7b6a6b6fa6595da6cf9ff81cdb3db8e4a4f8c6da842b7fabdcf23e0d904a707d4c0bd380eb47c5156b73cba62175026ca72a7037bac6a06737987ba2a02e35edea9b1ef003e6041bf498dab1703d4e4d');
INSERT INTO outbox.definition VALUES (6, 1, '2027-01-02 13:01:44.862937+00', 'token:fixture', 'api', '{"url": "http://receiver.invalid/shop", "kind": "webhook", "name": "shop", "types": ["stock.*"], "tenant": "m-18"}', NULL);
INSERT INTO outbox.definition VALUES (7, 1, '2027-01-02 13:01:45.015731+00', 'token:fixture', 'api', '{"url": "http://receiver.invalid/even", "body": "{\"n\": {{ payload.n }}, \"key\": {{ key }}}", "kind": "webhook", "name": "even", "types": ["quote.*"], "filter": "payload.n is even"}', NULL);
INSERT INTO outbox.definition VALUES (8, 1, '2027-01-02 13:01:45.201116+00', 'token:fixture', 'api', '{"url": "http://receiver.invalid/archive", "kind": "webhook", "name": "archive", "types": ["stock.*"], "start_from": "earliest"}', NULL);
INSERT INTO outbox.definition VALUES (9, 1, '2027-01-02 13:01:45.380564+00', 'token:fixture', 'api', '{"url": "http://receiver.invalid/mirror", "kind": "webhook", "name": "mirror", "types": ["stock.*", "price.*"], "start_from": "earliest"}', NULL);

INSERT INTO outbox.destination OVERRIDING SYSTEM VALUE VALUES (4, 'books', 'sql', '{invoice.issued}', '{invoice.issued}', 0, false, false, NULL, NULL, '2027-01-02 13:01:30.122921+00', NULL, '{invoice.issued}', NULL, NULL, 1, false);
INSERT INTO outbox.destination OVERRIDING SYSTEM VALUE VALUES (3, 'orders', 'webhook', '{order.*}', '{order.%}', 0, true, false, NULL, NULL, '2027-01-02 13:01:30.122921+00', '00:00:01', '{order.*}', '00:00:01', NULL, 1, false);
INSERT INTO outbox.destination OVERRIDING SYSTEM VALUE VALUES (1, 'mileage', 'handler', '{member.signed_up,review.written}', '{"member.signed\\_up",review.written}', 0, true, false, NULL, NULL, '2027-01-02 13:01:30.122921+00', NULL, '{member.signed_up,review.written}', NULL, NULL, NULL, false);
INSERT INTO outbox.destination OVERRIDING SYSTEM VALUE VALUES (2, 'directory', 'handler', '{employee.*}', '{employee.%}', 0, true, false, NULL, NULL, '2027-01-02 13:01:30.122921+00', NULL, '{employee.*}', NULL, NULL, NULL, false);
INSERT INTO outbox.destination OVERRIDING SYSTEM VALUE VALUES (5, 'partner', 'webhook', '{invoice.*,products.*}', '{invoice.%,products.%}', 0, true, false, NULL, NULL, '2027-01-02 13:01:30.492007+00', NULL, '{invoice.*,products.*}', NULL, NULL, 3, false);
INSERT INTO outbox.destination OVERRIDING SYSTEM VALUE VALUES (6, 'shop', 'webhook', '{stock.*}', '{stock.%}', 0, true, false, NULL, NULL, '2027-01-02 13:01:44.862937+00', NULL, '{stock.*}', NULL, 'm-18', 1, false);
INSERT INTO outbox.destination OVERRIDING SYSTEM VALUE VALUES (7, 'even', 'webhook', '{quote.*}', '{quote.%}', 0, true, false, NULL, NULL, '2027-01-02 13:01:45.015731+00', NULL, '{quote.*}', NULL, NULL, 1, true);
INSERT INTO outbox.destination OVERRIDING SYSTEM VALUE VALUES (8, 'archive', 'webhook', '{stock.*}', '{stock.%}', 0, true, false, NULL, NULL, '2027-01-02 13:01:45.201116+00', NULL, '{stock.*}', NULL, NULL, 1, false);
INSERT INTO outbox.destination OVERRIDING SYSTEM VALUE VALUES (9, 'mirror', 'webhook', '{stock.*,price.*}', '{stock.%,price.%}', 0, true, false, NULL, NULL, '2027-01-02 13:01:45.380564+00', NULL, '{stock.*,price.*}', NULL, NULL, 1, false);

INSERT INTO outbox.event VALUES ('01a2d67d-ae16-70e7-8292-890fec445ca2', '2027-01-02 13:01:30.518625+00', NULL, NULL, 'invoice.issued', 'purged', '{"n":1,"answer":400}', '{}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-d667-72ce-b82b-0a345a4716a4', '2027-01-02 13:01:40.838674+00', NULL, NULL, 'nobody.listens', 'lonely', '{}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-d673-759b-8f4c-6e7273bdc2a4', '2027-01-02 13:01:40.851446+00', NULL, NULL, 'member.signed_up', 'member-1', '{"member_id":1}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-d67c-73e3-b070-3cab6006d2c2', '2027-01-02 13:01:40.860638+00', NULL, NULL, 'member.signed_up', 'member-2', '{"member_id":2}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-d692-7602-af05-cfb0ce9e4a04', '2027-01-02 13:01:40.882462+00', NULL, NULL, 'review.written', 'member-1', '{"member": 1}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-d752-7168-bfe7-347d3e13c3de', '2027-01-02 13:01:41.074369+00', NULL, NULL, 'employee.registered', 'employee-00101', '{"employee_no":"00101","name":"김하늘","email":"haneul@example.com","department":"인사팀","is_admin":true,"version":1,"import_id":1}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-d753-70b9-ad69-12201566da2e', '2027-01-02 13:01:41.074726+00', NULL, NULL, 'employee.registered', 'employee-00102', '{"employee_no":"00102","name":"이도윤","email":"doyun@example.com","department":"개발팀","is_admin":false,"version":1,"import_id":1}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-d753-7320-883f-bce0542d701e', '2027-01-02 13:01:41.07476+00', NULL, NULL, 'employee.registered', 'employee-00103', '{"employee_no":"00103","name":"Zoë Müller","email":"zoe@example.com","department":"Sales, EMEA","is_admin":false,"version":1,"import_id":1}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-d753-7d9a-a060-7965cd779a3c', '2027-01-02 13:01:41.074784+00', NULL, NULL, 'employee.registered', 'employee-00104', '{"employee_no":"00104","name":"박서준","email":"seojun@example.com","department":"개발팀","is_admin":true,"version":1,"import_id":1}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-d753-7ed8-8eb4-5186aa79db06', '2027-01-02 13:01:41.074805+00', NULL, NULL, 'employee.registered', 'employee-00105', '{"employee_no":"00105","name":"최유나","email":"yuna@example.com","department":"재무팀","is_admin":false,"version":1,"import_id":1}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-d753-7526-8db3-8257358843fd', '2027-01-02 13:01:41.074828+00', NULL, NULL, 'employee.registered', 'employee-00106', '{"employee_no":"00106","name":"Sean O''Neil","email":"sean@example.com","department":"Support","is_admin":false,"version":1,"import_id":1}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-d7dd-7b25-8e01-3776c3d65013', '2027-01-02 13:01:41.213026+00', NULL, NULL, 'order.placed', 'done', '{"n": 1,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'done/0', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-d7e0-77e9-ac63-82b6cd2bf748', '2027-01-02 13:01:41.215748+00', NULL, NULL, 'order.placed', 'done', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'done/1', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-d7e0-7c19-82e0-e638cb484e9b', '2027-01-02 13:01:41.216485+00', NULL, NULL, 'order.placed', 'done', '{"n": 3,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'done/2', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e0fa-767d-ba56-84ab66fb4bf2', '2027-01-02 13:01:43.546052+00', NULL, NULL, 'order.placed', 'discarded', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'discarded/0', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e18a-7e99-a307-29a6c556c2f1', '2027-01-02 13:01:43.690063+00', NULL, NULL, 'order.placed', 'failed', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'failed/0', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e18b-7180-8d26-2af13718d5f5', '2027-01-02 13:01:43.690996+00', NULL, NULL, 'order.placed', 'failed', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'failed/1', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e18c-7e27-8439-9e63bc688928', '2027-01-02 13:01:43.691716+00', NULL, NULL, 'order.placed', 'failed', '{"n": 3,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'failed/2', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e191-731e-8a5d-03cfe1633070', '2027-01-02 13:01:43.697538+00', NULL, NULL, 'order.disputed', 'replayed-1', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-1/0', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e193-73bf-be28-e1a506cf4854', '2027-01-02 13:01:43.698747+00', NULL, NULL, 'order.disputed', 'replayed-1', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-1/1', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e193-7403-a12c-b2a39c103b5f', '2027-01-02 13:01:43.699374+00', NULL, NULL, 'order.disputed', 'replayed-2', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-2/0', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e194-7d97-a499-7a36b311898e', '2027-01-02 13:01:43.699946+00', NULL, NULL, 'order.disputed', 'replayed-2', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-2/1', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e194-730f-9ba6-fa11057a3a6f', '2027-01-02 13:01:43.700524+00', NULL, NULL, 'order.disputed', 'replayed-3', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-3/0', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e195-7719-bb89-2139e21c880a', '2027-01-02 13:01:43.701009+00', NULL, NULL, 'order.disputed', 'replayed-3', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-3/1', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e196-77d5-a960-66407e3deaae', '2027-01-02 13:01:43.70174+00', NULL, NULL, 'order.disputed', 'replayed-4', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-4/0', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e197-747f-ae9c-30648535d7b0', '2027-01-02 13:01:43.703503+00', NULL, NULL, 'order.disputed', 'replayed-4', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-4/1', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e199-74d5-be2c-7cee45acce84', '2027-01-02 13:01:43.704646+00', NULL, NULL, 'order.disputed', 'replayed-5', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-5/0', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e199-79f0-bd70-44e60079abb9', '2027-01-02 13:01:43.705412+00', NULL, NULL, 'order.disputed', 'replayed-5', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-5/1', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e19c-744e-8dda-2a233c43f39d', '2027-01-02 13:01:43.707845+00', NULL, NULL, 'order.disputed', 'replayed-6', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-6/0', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e19d-725e-8894-52f8cc6d37ae', '2027-01-02 13:01:43.709405+00', NULL, NULL, 'order.disputed', 'replayed-6', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-6/1', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e19e-75c6-bb25-3178a32e5d81', '2027-01-02 13:01:43.710087+00', NULL, NULL, 'order.disputed', 'replayed-7', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-7/0', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e1a1-7c98-8cae-57970e91feec', '2027-01-02 13:01:43.712874+00', NULL, NULL, 'order.disputed', 'replayed-7', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-7/1', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e1a2-71e0-bc28-794d2cf96837', '2027-01-02 13:01:43.713766+00', NULL, NULL, 'order.disputed', 'replayed-8', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-8/0', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e1a2-7720-bd43-d6f20bf8787c', '2027-01-02 13:01:43.714496+00', NULL, NULL, 'order.disputed', 'replayed-8', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-8/1', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e232-7a1a-b59b-19f9656973ea', '2027-01-02 13:01:43.858156+00', NULL, NULL, 'order.placed', 'backoff', '{"n": 1,  "answer": 500, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'backoff/0', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e233-7bd4-bdc3-cf81203b6ac9', '2027-01-02 13:01:43.85914+00', NULL, NULL, 'order.placed', 'backoff', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'backoff/1', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e234-7d2d-b8e3-6dac9ffaa0f9', '2027-01-02 13:01:43.859617+00', NULL, NULL, 'order.placed', 'backoff', '{"n": 3,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'backoff/2', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e2b5-7577-b062-4a816c803e10', '2027-01-02 13:01:43.989253+00', NULL, NULL, 'order.placed', 'outage', '{"n": 1,  "answer": 401, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'outage/0', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e2b6-7598-b694-66d1c7185194', '2027-01-02 13:01:43.990305+00', NULL, NULL, 'order.placed', 'outage', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'outage/1', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e342-77b3-a84f-2be1c16091c3', '2027-01-02 13:01:44.130273+00', NULL, NULL, 'order.placed', 'ready', '{"n": 1,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'ready/0', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e343-7d75-a12a-7c753369225d', '2027-01-02 13:01:44.130999+00', NULL, NULL, 'order.placed', 'ready', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'ready/1', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e344-7228-a463-f0c776f093f2', '2027-01-02 13:01:44.131554+00', NULL, NULL, 'order.placed', 'ready', '{"n": 3,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'ready/2', NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e344-7e18-b574-f0e9cce1e5fd', '2027-01-02 13:01:44.132086+00', '2027-01-02 13:02:44.132086+00', NULL, 'order.placed', 'soon', '{"n": 1}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e344-75c9-b77d-b98485dcf468', '2027-01-02 13:01:44.132534+00', '2527-01-02 13:01:44.132534+00', NULL, 'order.placed', 'far', '{"n": 1}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e348-747f-892a-4b90387caf1f', '2027-01-02 13:01:44.135884+00', NULL, NULL, 'member.signed_up', 'member-3', '{"member_id":3}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e354-7447-8edc-06772f8ff3eb', '2027-01-02 13:01:44.14798+00', NULL, NULL, 'employee.modified', 'employee-00102', '{"employee_no":"00102","name":"이도윤","email":"doyun.lee@example.com","department":"개발팀","is_admin":false,"version":2,"import_id":2}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e354-7584-ad5e-1f78b4141466', '2027-01-02 13:01:44.148066+00', NULL, NULL, 'employee.transferred', 'employee-00103', '{"employee_no":"00103","name":"Zoë Müller","email":"zoe@example.com","department":"Marketing","is_admin":false,"version":2,"import_id":2}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e4e3-7ca9-819a-a4e0f97dfff2', '2027-01-02 13:01:44.547198+00', NULL, NULL, 'invoice.issued', 'retained', '{"n":1}', '{}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e354-766d-8522-ab36b7a7a69b', '2027-01-02 13:01:44.148097+00', NULL, NULL, 'employee.transferred_admin', 'employee-00104', '{"employee_no":"00104","name":"박서준","email":"seojun@example.com","department":"보안팀","is_admin":true,"version":2,"import_id":2}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e354-70d5-b8f8-dd36581e08bf', '2027-01-02 13:01:44.148265+00', NULL, NULL, 'employee.removed', 'employee-00105', '{"employee_no":"00105","name":"최유나","email":"yuna@example.com","department":"재무팀","is_admin":false,"version":2,"import_id":2}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e354-7e11-a550-3e1ac6c3abb8', '2027-01-02 13:01:44.148295+00', NULL, NULL, 'employee.registered', 'employee-00107', '{"employee_no":"00107","name":"정민재","email":"minjae@example.com","department":"개발팀","is_admin":false,"version":1,"import_id":2}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e569-7759-9b5d-df9c48a16db7', '2027-01-02 13:01:44.681264+00', NULL, NULL, 'invoice.corrected', 'amended', '{"n":1,"answer":400}', '{}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e56b-768f-83d8-e9c13a8768f7', '2027-01-02 13:01:44.682682+00', NULL, NULL, 'invoice.corrected', 'amended', '{"n":2}', '{}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e61b-7595-b85e-1e66aba5c794', '2027-01-02 13:01:44.859479+00', NULL, NULL, 'products.inserted', 'products:1', '{"before": null, "after": {"id": 1, "price": 100}}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e625-74f4-ae5b-c9f8148fc78d', '2027-01-02 13:01:44.868899+00', NULL, NULL, 'stock.counted', 'stock-1', '{"n":1}', '{"tenant": "m-18"}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e626-72f5-9acd-2cdf7d8e2587', '2027-01-02 13:01:44.869711+00', NULL, NULL, 'stock.counted', 'stock-2', '{"n":1}', '{"tenant": "m-19"}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e626-7c9d-a1e2-350969cd159d', '2027-01-02 13:01:44.870371+00', NULL, NULL, 'stock.counted', 'stock-3', '{"n":1}', '{"tenant": "m-19"}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e628-7aab-8c79-b07e99c10f30', '2027-01-02 13:01:44.871701+00', NULL, NULL, 'stock.counted', 'stock-1', '{"n":2}', '{"tenant": "m-18"}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e629-7d0e-95e7-b82850bdd217', '2027-01-02 13:01:44.872538+00', NULL, NULL, 'stock.counted', 'stock-2', '{"n":2}', '{"tenant": "m-19"}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e62a-760e-8f64-48785366d7d5', '2027-01-02 13:01:44.87375+00', NULL, NULL, 'stock.counted', 'stock-3', '{"n":2}', '{"tenant": "m-19"}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e62c-752f-b647-c7040ec8a273', '2027-01-02 13:01:44.876274+00', NULL, NULL, 'stock.counted', 'stock-1', '{"n":3}', '{"tenant": "m-18"}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e62d-766e-9941-6e4fe7ff973c', '2027-01-02 13:01:44.877041+00', NULL, NULL, 'stock.counted', 'stock-2', '{"n":3}', '{"tenant": "m-19"}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e62e-7b56-87cb-03ca4883fdee', '2027-01-02 13:01:44.877807+00', NULL, NULL, 'stock.counted', 'stock-3', '{"n":3}', '{"tenant": "m-19"}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e62f-7f75-a154-563cb6f09f2f', '2027-01-02 13:01:44.878546+00', NULL, NULL, 'stock.counted', 'stock-1', '{"n":4}', '{"tenant": "m-18"}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e62f-7979-84cb-cf22fd7e0c7d', '2027-01-02 13:01:44.879046+00', NULL, NULL, 'stock.counted', 'stock-2', '{"n":4}', '{"tenant": "m-19"}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e630-798d-aa3c-802e65f64a4b', '2027-01-02 13:01:44.879812+00', NULL, NULL, 'stock.counted', 'stock-3', '{"n":4}', '{"tenant": "m-19"}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e6c8-76d5-8d5f-c52c47844986', '2027-01-02 13:01:45.032401+00', NULL, NULL, 'quote.made', 'quote', '{"n":1}', '{}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e6ca-7c99-966a-054c16753c75', '2027-01-02 13:01:45.034373+00', NULL, NULL, 'quote.made', 'quote', '{"n":2}', '{}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e6cb-74c5-a994-c63defe7bcd9', '2027-01-02 13:01:45.034942+00', NULL, NULL, 'quote.made', 'quote', '{"n":3}', '{}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e6cb-70f3-bc6d-87d15c5cb41b', '2027-01-02 13:01:45.035433+00', NULL, NULL, 'quote.made', 'quote', '{"n":4}', '{}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e81f-7a1c-b03e-b4ebbd4cdac0', '2027-01-02 13:01:45.375085+00', NULL, NULL, 'stock.counted', 'stock-1', '{"n":5}', '{"tenant": "m-18"}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e820-7bd3-96b1-5dd44ab1c4f3', '2027-01-02 13:01:45.375692+00', NULL, NULL, 'stock.counted', 'stock-2', '{"n":5}', '{"tenant": "m-19"}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e820-760f-8c6b-cf22bea2824c', '2027-01-02 13:01:45.376232+00', NULL, NULL, 'stock.counted', 'stock-3', '{"n":5}', '{"tenant": "m-19"}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e830-7266-8e72-c8745c034e3b', '2027-01-02 13:01:45.392055+00', NULL, NULL, 'quote.made', 'quote', '{"n":5}', '{}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e831-726c-8399-71fa9ecf9e4d', '2027-01-02 13:01:45.392783+00', NULL, NULL, 'quote.made', 'quote', '{"n":6}', '{}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e831-7e86-a41b-54283d3d83b3', '2027-01-02 13:01:45.393254+00', NULL, NULL, 'quote.made', 'quote', '{"n":7}', '{}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e832-79c4-ac86-8fa8ed2224ef', '2027-01-02 13:01:45.393687+00', NULL, NULL, 'quote.made', 'quote', '{"n":8}', '{}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e847-7c06-9779-6496b0e8b91b', '2027-01-02 13:01:45.414923+00', NULL, NULL, 'quote.made', 'quote', '{"n":9}', '{}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e848-7573-8c9d-b07b42f918b2', '2027-01-02 13:01:45.415701+00', NULL, NULL, 'quote.made', 'quote', '{"n":10}', '{}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e848-71aa-ab4a-ed096d7b58c3', '2027-01-02 13:01:45.416159+00', NULL, NULL, 'price.changed', 'stock-1', '{"n":6}', '{"tenant": "m-18"}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e849-7375-80f9-c4563e977d6b', '2027-01-02 13:01:45.416599+00', NULL, NULL, 'price.changed', 'stock-2', '{"n":6}', '{"tenant": "m-19"}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2d67d-e849-72e5-9c5e-3b8a80c9a31f', '2027-01-02 13:01:45.416988+00', NULL, NULL, 'price.changed', 'stock-3', '{"n":6}', '{"tenant": "m-19"}', NULL, NULL, NULL, NULL);

INSERT INTO outbox.finished_delivery VALUES (16, '01a2d67d-d7dd-7b25-8e01-3776c3d65013', '2027-01-02 13:01:43.289922+00', '2027-01-02 13:01:43.338955+00', '2027-01-02 13:01:43.338955+00', 3, 0, 1.874207, 8, 'host:20990', 'order.placed', 'done', NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-02 13:01:41.235455+00', 13, 1);
INSERT INTO outbox.finished_delivery VALUES (17, '01a2d67d-e0fa-767d-ba56-84ab66fb4bf2', '2027-01-02 13:01:43.546052+00', '2027-01-02 13:01:43.686774+00', '2027-01-02 13:01:43.562887+00', 3, 0, NULL, 0, NULL, 'order.placed', 'discarded', 'The webhook answered 400 Bad Request.', 'd7dd2a50c2996c6e', 'For the record', NULL, NULL, NULL, NULL, NULL, NULL);

INSERT INTO outbox.horizon VALUES (true, 52, 52, '{}');

INSERT INTO outbox.inbox VALUES ('directory', '01a2d67d-d752-7168-bfe7-347d3e13c3de', '2027-01-02 13:01:41.098534+00');
INSERT INTO outbox.inbox VALUES ('directory', '01a2d67d-d753-70b9-ad69-12201566da2e', '2027-01-02 13:01:41.103912+00');
INSERT INTO outbox.inbox VALUES ('directory', '01a2d67d-d753-7320-883f-bce0542d701e', '2027-01-02 13:01:41.103912+00');
INSERT INTO outbox.inbox VALUES ('directory', '01a2d67d-d753-7d9a-a060-7965cd779a3c', '2027-01-02 13:01:41.103912+00');
INSERT INTO outbox.inbox VALUES ('directory', '01a2d67d-d753-7ed8-8eb4-5186aa79db06', '2027-01-02 13:01:41.103912+00');
INSERT INTO outbox.inbox VALUES ('directory', '01a2d67d-d753-7526-8db3-8257358843fd', '2027-01-02 13:01:41.106085+00');

INSERT INTO outbox.incident OVERRIDING SYSTEM VALUE VALUES (1, 'failed', 'partner', '1 delivery to partner FAILED', 'A FAILED delivery waits for a person, and holds back later ones with its key.', 1, 1, 0, '2027-01-02 13:01:35.145913+00', '2027-01-02 13:01:35.145913+00', NULL, NULL, NULL);

INSERT INTO outbox.known_route VALUES ('quote.made', '{7}', true);

INSERT INTO outbox.lane VALUES (1, 0, NULL, 1, 6, 2, 0);
INSERT INTO outbox.lane VALUES (1, 1, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 0, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 1, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 2, NULL, 1, 12, 1, 0);
INSERT INTO outbox.lane VALUES (2, 3, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 4, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 5, NULL, 1, 12, 1, 0);
INSERT INTO outbox.lane VALUES (2, 6, NULL, 1, 12, 1, 0);
INSERT INTO outbox.lane VALUES (1, 2, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 3, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 4, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 5, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 6, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 7, NULL, 1, 6, 1, 0);
INSERT INTO outbox.lane VALUES (1, 8, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 9, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 10, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 11, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 12, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 13, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 14, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 15, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (3, 0, NULL, 1, 15, 0, 1);
INSERT INTO outbox.lane VALUES (3, 1, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (3, 2, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (3, 3, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (3, 4, NULL, 1, 15, 0, 0);
INSERT INTO outbox.lane VALUES (3, 5, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (3, 6, NULL, 1, 15, 0, 0);
INSERT INTO outbox.lane VALUES (3, 7, NULL, 1, 37, 0, 0);
INSERT INTO outbox.lane VALUES (3, 8, NULL, 1, 40, 4, 0);
INSERT INTO outbox.lane VALUES (3, 9, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (3, 10, NULL, 1, 15, 0, 0);
INSERT INTO outbox.lane VALUES (3, 11, NULL, 1, 15, 0, 0);
INSERT INTO outbox.lane VALUES (3, 12, NULL, 1, 15, 0, 0);
INSERT INTO outbox.lane VALUES (3, 13, NULL, 1, 15, 0, 0);
INSERT INTO outbox.lane VALUES (2, 7, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 8, NULL, 1, 12, 1, 0);
INSERT INTO outbox.lane VALUES (2, 9, NULL, 1, 12, 1, 0);
INSERT INTO outbox.lane VALUES (2, 10, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 11, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 12, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 13, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 14, NULL, 1, 12, 1, 0);
INSERT INTO outbox.lane VALUES (2, 15, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (3, 14, NULL, 1, 15, 0, 0);
INSERT INTO outbox.lane VALUES (3, 15, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (4, 0, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (4, 1, NULL, 1, 54, 1, 0);
INSERT INTO outbox.lane VALUES (4, 2, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (4, 3, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (4, 4, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (4, 5, NULL, 1, 2, 1, 0);
INSERT INTO outbox.lane VALUES (4, 6, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (4, 7, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (4, 8, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (4, 9, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (4, 10, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (4, 11, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (4, 12, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (4, 13, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (4, 14, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (4, 15, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (4, -6, '00000000-0000-0000-0000-000000000000', 0, 0, -1, 0);
INSERT INTO outbox.lane VALUES (5, 0, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (5, 1, NULL, 1, 54, 1, 0);
INSERT INTO outbox.lane VALUES (5, 2, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (5, 3, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (5, 4, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (5, 5, NULL, 1, 2, 0, 0);
INSERT INTO outbox.lane VALUES (5, 6, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (5, 7, NULL, 1, 54, 0, 0);
INSERT INTO outbox.lane VALUES (5, 8, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (5, 9, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (5, 10, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (5, 11, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (5, 12, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (5, 13, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (5, 14, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (5, 15, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (6, 0, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (8, 0, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (6, 1, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (6, 2, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (6, 3, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (8, 1, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (8, 2, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (6, 4, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (6, 5, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (6, 6, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (6, 7, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (6, 8, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (6, 9, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (6, 10, NULL, 1, 69, 4, 0);
INSERT INTO outbox.lane VALUES (6, 11, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (6, 12, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (6, 13, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (6, 14, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (6, 15, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (7, 7, NULL, 0, 0, 0, 0);
INSERT INTO outbox.lane VALUES (7, 0, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (7, 1, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (7, 2, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (7, 3, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (7, 4, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (7, 5, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (7, 6, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (7, 8, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (7, 9, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (7, 10, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (7, 11, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (7, 12, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (7, 13, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (7, 14, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (7, 15, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (9, 0, NULL, 0, 0, 0, 0);
INSERT INTO outbox.lane VALUES (9, 1, NULL, 0, 0, 0, 0);
INSERT INTO outbox.lane VALUES (9, 2, NULL, 0, 0, 0, 0);
INSERT INTO outbox.lane VALUES (9, 3, NULL, 0, 0, 0, 0);
INSERT INTO outbox.lane VALUES (9, 4, NULL, 0, 0, 0, 0);
INSERT INTO outbox.lane VALUES (9, 5, NULL, 0, 0, 0, 0);
INSERT INTO outbox.lane VALUES (9, 6, NULL, 0, 0, 0, 0);
INSERT INTO outbox.lane VALUES (9, 7, NULL, 0, 0, 0, 0);
INSERT INTO outbox.lane VALUES (9, 8, NULL, 0, 0, 0, 0);
INSERT INTO outbox.lane VALUES (8, 3, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (8, 4, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (8, 5, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (8, 6, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (8, 7, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (8, 8, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (8, 9, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (8, 10, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (8, 11, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (8, 12, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (8, 13, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (8, 14, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (8, 15, NULL, 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (9, 9, NULL, 0, 0, 0, 0);
INSERT INTO outbox.lane VALUES (9, 10, NULL, 0, 0, 0, 0);
INSERT INTO outbox.lane VALUES (9, 11, NULL, 0, 0, 0, 0);
INSERT INTO outbox.lane VALUES (9, 12, NULL, 0, 0, 0, 0);
INSERT INTO outbox.lane VALUES (9, 13, NULL, 0, 0, 0, 0);
INSERT INTO outbox.lane VALUES (9, 14, NULL, 0, 0, 0, 0);
INSERT INTO outbox.lane VALUES (9, 15, NULL, 0, 0, 0, 0);

INSERT INTO outbox.log VALUES (4, '01a2d67d-d673-759b-8f4c-6e7273bdc2a4', '2027-01-02 13:01:40.851446+00', NULL, NULL, NULL, NULL, 15, '(0,3)', 'member.signed_up', 'member-1', NULL);
INSERT INTO outbox.log VALUES (5, '01a2d67d-d67c-73e3-b070-3cab6006d2c2', '2027-01-02 13:01:40.860638+00', NULL, NULL, NULL, NULL, 15, '(0,4)', 'member.signed_up', 'member-2', NULL);
INSERT INTO outbox.log VALUES (6, '01a2d67d-d692-7602-af05-cfb0ce9e4a04', '2027-01-02 13:01:40.882462+00', NULL, NULL, NULL, NULL, 13, '(0,5)', 'review.written', 'member-1', NULL);
INSERT INTO outbox.log VALUES (7, '01a2d67d-d752-7168-bfe7-347d3e13c3de', '2027-01-02 13:01:41.074369+00', NULL, NULL, NULL, NULL, 138, '(0,6)', 'employee.registered', 'employee-00101', NULL);
INSERT INTO outbox.log VALUES (8, '01a2d67d-d753-70b9-ad69-12201566da2e', '2027-01-02 13:01:41.074726+00', NULL, NULL, NULL, NULL, 138, '(0,7)', 'employee.registered', 'employee-00102', NULL);
INSERT INTO outbox.log VALUES (9, '01a2d67d-d753-7320-883f-bce0542d701e', '2027-01-02 13:01:41.07476+00', NULL, NULL, NULL, NULL, 141, '(0,8)', 'employee.registered', 'employee-00103', NULL);
INSERT INTO outbox.log VALUES (10, '01a2d67d-d753-7d9a-a060-7965cd779a3c', '2027-01-02 13:01:41.074784+00', NULL, NULL, NULL, NULL, 138, '(0,9)', 'employee.registered', 'employee-00104', NULL);
INSERT INTO outbox.log VALUES (11, '01a2d67d-d753-7ed8-8eb4-5186aa79db06', '2027-01-02 13:01:41.074805+00', NULL, NULL, NULL, NULL, 137, '(0,10)', 'employee.registered', 'employee-00105', NULL);
INSERT INTO outbox.log VALUES (12, '01a2d67d-d753-7526-8db3-8257358843fd', '2027-01-02 13:01:41.074828+00', NULL, NULL, NULL, NULL, 137, '(0,11)', 'employee.registered', 'employee-00106', NULL);
INSERT INTO outbox.log VALUES (13, '01a2d67d-d7dd-7b25-8e01-3776c3d65013', '2027-01-02 13:01:41.213026+00', NULL, NULL, NULL, NULL, 47, '(0,12)', 'order.placed', 'done', 'm-17');
INSERT INTO outbox.log VALUES (14, '01a2d67d-d7e0-77e9-ac63-82b6cd2bf748', '2027-01-02 13:01:41.215748+00', NULL, NULL, NULL, NULL, 47, '(0,13)', 'order.placed', 'done', 'm-17');
INSERT INTO outbox.log VALUES (15, '01a2d67d-d7e0-7c19-82e0-e638cb484e9b', '2027-01-02 13:01:41.216485+00', NULL, NULL, NULL, NULL, 47, '(0,14)', 'order.placed', 'done', 'm-17');
INSERT INTO outbox.log VALUES (42, '01a2d67d-e342-77b3-a84f-2be1c16091c3', '2027-01-02 13:01:44.130273+00', NULL, NULL, NULL, NULL, 47, '(0,40)', 'order.placed', 'ready', 'm-17');
INSERT INTO outbox.log VALUES (43, '01a2d67d-e343-7d75-a12a-7c753369225d', '2027-01-02 13:01:44.130999+00', NULL, NULL, NULL, NULL, 47, '(0,41)', 'order.placed', 'ready', 'm-17');
INSERT INTO outbox.log VALUES (44, '01a2d67d-e344-7228-a463-f0c776f093f2', '2027-01-02 13:01:44.131554+00', NULL, NULL, NULL, NULL, 47, '(0,42)', 'order.placed', 'ready', 'm-17');
INSERT INTO outbox.log VALUES (47, '01a2d67d-e348-747f-892a-4b90387caf1f', '2027-01-02 13:01:44.135884+00', NULL, NULL, NULL, NULL, 15, '(0,45)', 'member.signed_up', 'member-3', NULL);
INSERT INTO outbox.log VALUES (48, '01a2d67d-e354-7447-8edc-06772f8ff3eb', '2027-01-02 13:01:44.14798+00', NULL, NULL, NULL, NULL, 142, '(0,46)', 'employee.modified', 'employee-00102', NULL);
INSERT INTO outbox.log VALUES (49, '01a2d67d-e354-7584-ad5e-1f78b4141466', '2027-01-02 13:01:44.148066+00', NULL, NULL, NULL, NULL, 139, '(0,47)', 'employee.transferred', 'employee-00103', NULL);
INSERT INTO outbox.log VALUES (50, '01a2d67d-e354-766d-8522-ab36b7a7a69b', '2027-01-02 13:01:44.148097+00', NULL, NULL, NULL, NULL, 138, '(1,1)', 'employee.transferred_admin', 'employee-00104', NULL);
INSERT INTO outbox.log VALUES (51, '01a2d67d-e354-70d5-b8f8-dd36581e08bf', '2027-01-02 13:01:44.148265+00', NULL, NULL, NULL, NULL, 137, '(1,2)', 'employee.removed', 'employee-00105', NULL);
INSERT INTO outbox.log VALUES (52, '01a2d67d-e354-7e11-a550-3e1ac6c3abb8', '2027-01-02 13:01:44.148295+00', NULL, NULL, NULL, NULL, 139, '(1,3)', 'employee.registered', 'employee-00107', NULL);
INSERT INTO outbox.log VALUES (53, '01a2d67d-e4e3-7ca9-819a-a4e0f97dfff2', '2027-01-02 13:01:44.547198+00', NULL, NULL, NULL, NULL, 7, '(0,48)', 'invoice.issued', 'retained', NULL);
INSERT INTO outbox.log VALUES (54, '01a2d67d-e4e3-7ca9-819a-a4e0f97dfff2', '2027-01-02 13:01:44.547198+00', NULL, NULL, 53, 5, 7, '(0,48)', 'invoice.issued', 'retained', NULL);
INSERT INTO outbox.log VALUES (57, '01a2d67d-e61b-7595-b85e-1e66aba5c794', '2027-01-02 13:01:44.859479+00', NULL, NULL, NULL, NULL, 50, '(2,3)', 'products.inserted', 'products:1', NULL);
INSERT INTO outbox.log VALUES (58, '01a2d67d-e625-74f4-ae5b-c9f8148fc78d', '2027-01-02 13:01:44.868899+00', NULL, NULL, NULL, NULL, 7, '(2,4)', 'stock.counted', 'stock-1', 'm-18');
INSERT INTO outbox.log VALUES (61, '01a2d67d-e628-7aab-8c79-b07e99c10f30', '2027-01-02 13:01:44.871701+00', NULL, NULL, NULL, NULL, 7, '(2,7)', 'stock.counted', 'stock-1', 'm-18');
INSERT INTO outbox.log VALUES (64, '01a2d67d-e62c-752f-b647-c7040ec8a273', '2027-01-02 13:01:44.876274+00', NULL, NULL, NULL, NULL, 7, '(2,10)', 'stock.counted', 'stock-1', 'm-18');
INSERT INTO outbox.log VALUES (67, '01a2d67d-e62f-7f75-a154-563cb6f09f2f', '2027-01-02 13:01:44.878546+00', NULL, NULL, NULL, NULL, 7, '(2,13)', 'stock.counted', 'stock-1', 'm-18');
INSERT INTO outbox.log VALUES (71, '01a2d67d-e6ca-7c99-966a-054c16753c75', '2027-01-02 13:01:45.034373+00', NULL, NULL, NULL, NULL, 7, '(2,17)', 'quote.made', 'quote', NULL);
INSERT INTO outbox.log VALUES (73, '01a2d67d-e6cb-70f3-bc6d-87d15c5cb41b', '2027-01-02 13:01:45.035433+00', NULL, NULL, NULL, NULL, 7, '(2,19)', 'quote.made', 'quote', NULL);
INSERT INTO outbox.log VALUES (74, '01a2d67d-e625-74f4-ae5b-c9f8148fc78d', '2027-01-02 13:01:44.868899+00', '2027-01-02 13:01:45.370927+00', NULL, 58, 8, 7, '(2,4)', 'stock.counted', 'stock-1', NULL);
INSERT INTO outbox.log VALUES (75, '01a2d67d-e626-72f5-9acd-2cdf7d8e2587', '2027-01-02 13:01:44.869711+00', '2027-01-02 13:01:45.370927+00', NULL, 59, 8, 7, '(2,5)', 'stock.counted', 'stock-2', NULL);
INSERT INTO outbox.log VALUES (76, '01a2d67d-e626-7c9d-a1e2-350969cd159d', '2027-01-02 13:01:44.870371+00', '2027-01-02 13:01:45.370927+00', NULL, 60, 8, 7, '(2,6)', 'stock.counted', 'stock-3', NULL);
INSERT INTO outbox.log VALUES (77, '01a2d67d-e628-7aab-8c79-b07e99c10f30', '2027-01-02 13:01:44.871701+00', '2027-01-02 13:01:45.370927+00', NULL, 61, 8, 7, '(2,7)', 'stock.counted', 'stock-1', NULL);
INSERT INTO outbox.log VALUES (78, '01a2d67d-e81f-7a1c-b03e-b4ebbd4cdac0', '2027-01-02 13:01:45.375085+00', NULL, NULL, NULL, NULL, 7, '(2,20)', 'stock.counted', 'stock-1', 'm-18');
INSERT INTO outbox.log VALUES (79, '01a2d67d-e820-7bd3-96b1-5dd44ab1c4f3', '2027-01-02 13:01:45.375692+00', NULL, NULL, NULL, NULL, 7, '(2,21)', 'stock.counted', 'stock-2', 'm-19');
INSERT INTO outbox.log VALUES (80, '01a2d67d-e820-760f-8c6b-cf22bea2824c', '2027-01-02 13:01:45.376232+00', NULL, NULL, NULL, NULL, 7, '(2,22)', 'stock.counted', 'stock-3', 'm-19');
INSERT INTO outbox.log VALUES (81, '01a2d67d-e81f-7a1c-b03e-b4ebbd4cdac0', '2027-01-02 13:01:45.375085+00', NULL, NULL, 78, 8, 7, '(2,20)', 'stock.counted', 'stock-1', NULL);
INSERT INTO outbox.log VALUES (82, '01a2d67d-e830-7266-8e72-c8745c034e3b', '2027-01-02 13:01:45.392055+00', NULL, NULL, NULL, NULL, 7, '(2,23)', 'quote.made', 'quote', NULL);
INSERT INTO outbox.log VALUES (83, '01a2d67d-e831-726c-8399-71fa9ecf9e4d', '2027-01-02 13:01:45.392783+00', NULL, NULL, NULL, NULL, 7, '(2,24)', 'quote.made', 'quote', NULL);
INSERT INTO outbox.log VALUES (84, '01a2d67d-e831-7e86-a41b-54283d3d83b3', '2027-01-02 13:01:45.393254+00', NULL, NULL, NULL, NULL, 7, '(2,25)', 'quote.made', 'quote', NULL);
INSERT INTO outbox.log VALUES (85, '01a2d67d-e832-79c4-ac86-8fa8ed2224ef', '2027-01-02 13:01:45.393687+00', NULL, NULL, NULL, NULL, 7, '(2,26)', 'quote.made', 'quote', NULL);
INSERT INTO outbox.log VALUES (86, '01a2d67d-e847-7c06-9779-6496b0e8b91b', '2027-01-02 13:01:45.414923+00', NULL, NULL, NULL, NULL, 7, '(2,27)', 'quote.made', 'quote', NULL);
INSERT INTO outbox.log VALUES (87, '01a2d67d-e848-7573-8c9d-b07b42f918b2', '2027-01-02 13:01:45.415701+00', NULL, NULL, NULL, NULL, 8, '(2,28)', 'quote.made', 'quote', NULL);
INSERT INTO outbox.log VALUES (88, '01a2d67d-e848-71aa-ab4a-ed096d7b58c3', '2027-01-02 13:01:45.416159+00', NULL, NULL, NULL, NULL, 7, '(2,29)', 'price.changed', 'stock-1', 'm-18');
INSERT INTO outbox.log VALUES (89, '01a2d67d-e849-7375-80f9-c4563e977d6b', '2027-01-02 13:01:45.416599+00', NULL, NULL, NULL, NULL, 7, '(2,30)', 'price.changed', 'stock-2', 'm-19');
INSERT INTO outbox.log VALUES (90, '01a2d67d-e849-72e5-9c5e-3b8a80c9a31f', '2027-01-02 13:01:45.416988+00', NULL, NULL, NULL, NULL, 7, '(2,31)', 'price.changed', 'stock-3', 'm-19');

INSERT INTO outbox.migration VALUES (1, 'events', '2027-01-02 13:01:29.930549+00', true, '\x9816de7f2d3247c8af16de4e61792fe1c68e143a15cf7db3e973abbfc9bf6f78ae6b9ada7b49410e150d0b414778da31', 5180951);
INSERT INTO outbox.migration VALUES (2, 'deliveries', '2027-01-02 13:01:29.930549+00', true, '\x73a46ef765e825e9fd858f0dc712ac54ad04759247ca9f70ad96461349335108e62d5310b17c9e7ff68d5ca5f2a11f50', 13960613);
INSERT INTO outbox.migration VALUES (3, 'inbox', '2027-01-02 13:01:29.930549+00', true, '\x0b90a9a772b6382a21dc2ee609bc67e8ea0856a37919427b255337928f7320896ffed18734bc224cc370f0b7eaab9d88', 3213044);
INSERT INTO outbox.migration VALUES (4, 'audit', '2027-01-02 13:01:29.930549+00', true, '\xe227af8adbe3dd42e451390964aebc4c21e897527771a0ad13a267d7fa14cb0956ee7ce0dd1bb9a1322b38b5c8e21cf7', 1445357);
INSERT INTO outbox.migration VALUES (5, 'replays', '2027-01-02 13:01:29.930549+00', true, '\xb11b4240acf3c223f1f736e49f6200d7ab581d68ec9d0f009b9c826ae816e67e6b15a7040bf500f493592732666bd51f', 3144763);
INSERT INTO outbox.migration VALUES (6, 'access', '2027-01-02 13:01:29.930549+00', true, '\x0c635c2dd15c02d6952c14ffb225c614703a7ea0e60c8e9be0aa93d7fb103c2c4305c3846b58698b912b3a3c4d2de5ae', 6760759);
INSERT INTO outbox.migration VALUES (7, 'alerts', '2027-01-02 13:01:29.930549+00', true, '\x5e4aa52addb5bb0061b9716e1356eb7fa708cf68068edd1716d7378b1cc55bb0f2ca8902637b5cea6bbed12590bef3f8', 6615682);
INSERT INTO outbox.migration VALUES (8, 'receipts', '2027-01-02 13:01:29.930549+00', true, '\xf1dba5caa0b28fde9bb6268b1abe79995d72d80f198159a1a601b37ee5bb1630c85549dda02be7b71138854c105600d5', 5098539);
INSERT INTO outbox.migration VALUES (9, 'reconciliation', '2027-01-02 13:01:29.930549+00', true, '\x4cbe8bbb123adbcd1c1ad8b5622838d841e8168ad187caaf86a8de4f36de0120c3dbd76f08948a260f0bc67b67b50a02', 4080149);
INSERT INTO outbox.migration VALUES (10, 'wait from release', '2027-01-02 13:01:29.930549+00', true, '\xc272958608ec17473809a58ea348e474380655face004e58f23156b4a3a0f83dd9cd39993acad9188f4f579266aca973', 816058);
INSERT INTO outbox.migration VALUES (11, 'real infrastructure', '2027-01-02 13:01:29.930549+00', true, '\x000d54730fc35c6764acf952bbb76a00d1a09bc347d76e880e1876d0672a2d8d8cebd7bb1f802f6c02df5402e5fd3629', 3408296);
INSERT INTO outbox.migration VALUES (12, 'consumer stalls', '2027-01-02 13:01:29.930549+00', true, '\x547c6abae35643db40001b1a7fa01068030da03922e7736170f8e0c58ab6452c108c49b23ecee189576dbb963e7581c2', 3465371);
INSERT INTO outbox.migration VALUES (13, 'payload start', '2027-01-02 13:01:29.930549+00', true, '\x92b10415e27d94b16e851fcc9b66968e8b9a9e6f752015b002951e433a23867f83aedc5fffd5c95ab84bf19bfe2f8746', 1091649);
INSERT INTO outbox.migration VALUES (14, 'truthful triage', '2027-01-02 13:01:29.930549+00', true, '\xea72c5e0877ccc8cff31c7e3643fe18ea5677362c473d234ac6954343bef6ba536cefeaad14131671c240ae83835fa33', 1575181);
INSERT INTO outbox.migration VALUES (15, 'log', '2027-01-02 13:01:29.930549+00', true, '\xfb67d23d9cb4a928fa07154bd2dbce5b8f788f3e348135b8030abaf68ea8138a95b8fb0e865c7d6077f3e02f10df588a', 14006622);
INSERT INTO outbox.migration VALUES (16, 'router', '2027-01-02 13:01:29.930549+00', true, '\x80ea2cb434a4c3903d606d46cad37c1a2a2d09389ae57bb8119bddf0aa04e29af96171c2b68de787f83335c7d7562a22', 2013335);
INSERT INTO outbox.migration VALUES (17, 'switch to log', '2027-01-02 13:01:29.930549+00', true, '\x16d6404165d0d95bbc49c15790ba80c3bd30732e419c63aaa76e4fdc88ba4d51752e22f3c9f1ebb22900264ab0b79caa', 4836818);
INSERT INTO outbox.migration VALUES (18, 'quicker checks', '2027-01-02 13:01:29.930549+00', true, '\x69122909987b65eaddc0d200d1c66a46b4de1738ab66ab231a478be19c77093641381e50988577681824176e1d582a00', 648748);
INSERT INTO outbox.migration VALUES (19, 'definitions', '2027-01-02 13:01:29.930549+00', true, '\xb392b0986948af2b130d0c6d8e64cabe1c01be27b1eb760e8dcb0180b5b88c1d1e7741a7ba11ae444107ada9464e56c5', 6070950);
INSERT INTO outbox.migration VALUES (20, 'backfills', '2027-01-02 13:01:29.930549+00', true, '\x9384b4d17e937ac41f273f10694eb5d822fce71e17b4a3309b148e7b327c6f959142e4f426e06aadb326fcc52c3d224f', 3900751);
INSERT INTO outbox.migration VALUES (21, 'capture', '2027-01-02 13:01:29.930549+00', true, '\x27cf8a23f2a841d9768b81cdff5bcc2c0b9f1314d554c67f60f2946356810a6195d030ac7395cee5892dc1232ac167b7', 2998715);
INSERT INTO outbox.migration VALUES (22, 'start and stop capture', '2027-01-02 13:01:29.930549+00', true, '\x3bb1e78d03d79bc26371e9a833e443e641880935e7859f1969cc447ba2b47aafc0ce2b2f2f8b24742833e2389a5d0923', 843418);
INSERT INTO outbox.migration VALUES (23, 'snapshots', '2027-01-02 13:01:29.930549+00', true, '\xcdb977a38061fea8a1e0df9a0271c0a8dc2be4e2dd20d04f17c11180cb5ee3e65775cb372751e4bfc3549025a50153cd', 678142);
INSERT INTO outbox.migration VALUES (24, 'for any language', '2027-01-02 13:01:29.930549+00', true, '\x426a88fae7a023cfcd59beb3f8018c5b6f0a85f9651ae3233b3b1686d8d3e55a14a80eb499752d03d0b45f07e07d1404', 801396);
INSERT INTO outbox.migration VALUES (25, 'expiry and known browsers', '2027-01-02 13:01:29.930549+00', true, '\x3241c843a5ba756d0f2849b1d9072c8c8de419f7b418637ea48d3629e384ee524cc5f175e311aa1fae055060eff4ac3a', 1517204);
INSERT INTO outbox.migration VALUES (26, 'single sign on', '2027-01-02 13:01:29.930549+00', true, '\x80a8ed68e4ea48757edc99f715142bbe5dd6fc56c6a28893546c316ee36514ebcba2f63ab55ad60da22750a7159ecf39', 892622);
INSERT INTO outbox.migration VALUES (27, 'many databases', '2027-01-02 13:01:29.930549+00', true, '\x6ecbc1b4be29634b5312292a46fdfd08bf769f77d061e91ace4fe95c1ec3f97f3bd3489faa4e1b87f86305ff22b47383', 443281);

INSERT INTO outbox.open_row VALUES (2, 1, '01a2d67d-ae16-70e7-8292-890fec445ca2', '2027-01-02 13:01:30.518625+00', '2027-01-02 13:01:30.518625+00', 5, 20, 5, 0, 0, 0, NULL, '2027-01-02 13:01:30.550695+00', 'failed', 'invoice.issued', 'purged', 'The webhook answered 400 Bad Request.', 'd7dd2a50c2996c6e', NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (18, 18, '01a2d67d-e18a-7e99-a307-29a6c556c2f1', '2027-01-02 13:01:43.690063+00', '2027-01-02 13:01:43.690063+00', 3, 47, 8, 0, 0, 0, NULL, '2027-01-02 13:01:43.702119+00', 'failed', 'order.placed', 'failed', 'The webhook answered 400 Bad Request.', 'd7dd2a50c2996c6e', NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (19, 19, '01a2d67d-e18b-7180-8d26-2af13718d5f5', '2027-01-02 13:01:43.690996+00', '2027-01-02 13:01:43.690996+00', 3, 47, 8, 0, 0, 0, NULL, NULL, 'parked', 'order.placed', 'failed', NULL, NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (20, 20, '01a2d67d-e18c-7e27-8439-9e63bc688928', '2027-01-02 13:01:43.691716+00', '2027-01-02 13:01:43.691716+00', 3, 47, 8, 0, 0, 0, NULL, NULL, 'parked', 'order.placed', 'failed', NULL, NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (27, 27, '01a2d67d-e196-77d5-a960-66407e3deaae', '2027-01-02 13:01:43.70174+00', '2027-01-02 13:01:43.70174+00', 3, 47, 13, 0, 0, 0, NULL, '2027-01-02 13:01:43.732528+00', 'failed', 'order.disputed', 'replayed-4', 'The webhook answered 400 Bad Request.', 'd7dd2a50c2996c6e', NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (29, 29, '01a2d67d-e199-74d5-be2c-7cee45acce84', '2027-01-02 13:01:43.704646+00', '2027-01-02 13:01:43.704646+00', 3, 47, 6, 0, 0, 0, NULL, '2027-01-02 13:01:43.732528+00', 'failed', 'order.disputed', 'replayed-5', 'The webhook answered 400 Bad Request.', 'd7dd2a50c2996c6e', NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (31, 31, '01a2d67d-e19c-744e-8dda-2a233c43f39d', '2027-01-02 13:01:43.707845+00', '2027-01-02 13:01:43.707845+00', 3, 47, 11, 0, 0, 0, NULL, '2027-01-02 13:01:43.732528+00', 'failed', 'order.disputed', 'replayed-6', 'The webhook answered 400 Bad Request.', 'd7dd2a50c2996c6e', NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (33, 33, '01a2d67d-e19e-75c6-bb25-3178a32e5d81', '2027-01-02 13:01:43.710087+00', '2027-01-02 13:01:43.710087+00', 3, 47, 7, 0, 0, 0, NULL, '2027-01-02 13:01:43.732528+00', 'failed', 'order.disputed', 'replayed-7', 'The webhook answered 400 Bad Request.', 'd7dd2a50c2996c6e', NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (35, 35, '01a2d67d-e1a2-71e0-bc28-794d2cf96837', '2027-01-02 13:01:43.713766+00', '2027-01-02 13:01:43.713766+00', 3, 47, 10, 0, 0, 0, NULL, '2027-01-02 13:01:43.732528+00', 'failed', 'order.disputed', 'replayed-8', 'The webhook answered 400 Bad Request.', 'd7dd2a50c2996c6e', NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (26, 26, '01a2d67d-e195-7719-bb89-2139e21c880a', '2027-01-02 13:01:43.701009+00', '2027-01-02 13:01:43.701009+00', 3, 47, 4, 0, 0, 0, NULL, NULL, 'parked', 'order.disputed', 'replayed-3', NULL, NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (30, 30, '01a2d67d-e199-79f0-bd70-44e60079abb9', '2027-01-02 13:01:43.705412+00', '2027-01-02 13:01:43.705412+00', 3, 47, 6, 0, 0, 0, NULL, NULL, 'parked', 'order.disputed', 'replayed-5', NULL, NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (34, 34, '01a2d67d-e1a1-7c98-8cae-57970e91feec', '2027-01-02 13:01:43.712874+00', '2027-01-02 13:01:43.712874+00', 3, 47, 7, 0, 0, 0, NULL, NULL, 'parked', 'order.disputed', 'replayed-7', NULL, NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (36, 36, '01a2d67d-e1a2-7720-bd43-d6f20bf8787c', '2027-01-02 13:01:43.714496+00', '2027-01-02 13:01:43.714496+00', 3, 47, 10, 0, 0, 0, NULL, NULL, 'parked', 'order.disputed', 'replayed-8', NULL, NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (32, 32, '01a2d67d-e19d-725e-8894-52f8cc6d37ae', '2027-01-02 13:01:43.709405+00', '2027-01-02 13:01:43.709405+00', 3, 47, 11, 0, 0, 0, NULL, NULL, 'parked', 'order.disputed', 'replayed-6', NULL, NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (22, 22, '01a2d67d-e193-73bf-be28-e1a506cf4854', '2027-01-02 13:01:43.698747+00', '2027-01-02 13:01:43.698747+00', 3, 47, 12, 0, 0, 0, NULL, NULL, 'parked', 'order.disputed', 'replayed-1', NULL, NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (28, 28, '01a2d67d-e197-747f-ae9c-30648535d7b0', '2027-01-02 13:01:43.703503+00', '2027-01-02 13:01:43.703503+00', 3, 47, 13, 0, 0, 0, NULL, NULL, 'parked', 'order.disputed', 'replayed-4', NULL, NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (24, 24, '01a2d67d-e194-7d97-a499-7a36b311898e', '2027-01-02 13:01:43.699946+00', '2027-01-02 13:01:43.699946+00', 3, 47, 14, 0, 0, 0, NULL, NULL, 'parked', 'order.disputed', 'replayed-2', NULL, NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (37, 37, '01a2d67d-e232-7a1a-b59b-19f9656973ea', '2027-01-02 13:01:43.858156+00', '2027-01-02 13:01:43.858156+00', 3, 47, 7, 0, 1, 0, '2027-01-02 13:02:32.905513+00', '2027-01-02 13:01:43.875246+00', 'waiting', 'order.placed', 'backoff', 'The webhook answered 500 Internal Server Error.', NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (38, 38, '01a2d67d-e233-7bd4-bdc3-cf81203b6ac9', '2027-01-02 13:01:43.85914+00', '2027-01-02 13:01:43.85914+00', 3, 47, 7, 0, 0, 0, NULL, NULL, 'parked', 'order.placed', 'backoff', NULL, NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (39, 39, '01a2d67d-e234-7d2d-b8e3-6dac9ffaa0f9', '2027-01-02 13:01:43.859617+00', '2027-01-02 13:01:43.859617+00', 3, 47, 7, 0, 0, 0, NULL, NULL, 'parked', 'order.placed', 'backoff', NULL, NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (40, 40, '01a2d67d-e2b5-7577-b062-4a816c803e10', '2027-01-02 13:01:43.989253+00', '2027-01-02 13:01:43.989253+00', 3, 47, 8, 0, 0, 1, '2027-01-02 13:01:44.252968+00', '2027-01-02 13:01:44.002968+00', 'waiting', 'order.placed', 'outage', 'The webhook answered 401 Unauthorized.', NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (41, 41, '01a2d67d-e2b6-7598-b694-66d1c7185194', '2027-01-02 13:01:43.990305+00', '2027-01-02 13:01:43.990305+00', 3, 47, 8, 0, 0, 0, NULL, NULL, 'parked', 'order.placed', 'outage', NULL, NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (45, 45, '01a2d67d-e344-7e18-b574-f0e9cce1e5fd', '2027-01-02 13:01:44.132086+00', '2027-01-02 13:02:44.132086+00', 3, 8, 11, 0, 0, 0, '2027-01-02 13:02:44.132086+00', NULL, 'scheduled', 'order.placed', 'soon', NULL, NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (46, 46, '01a2d67d-e344-75c9-b77d-b98485dcf468', '2027-01-02 13:01:44.132534+00', '2527-01-02 13:01:44.132534+00', 3, 8, 6, 0, 0, 0, '2527-01-02 13:01:44.132534+00', NULL, 'scheduled', 'order.placed', 'far', NULL, NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (21, 21, '01a2d67d-e191-731e-8a5d-03cfe1633070', '2027-01-02 13:01:43.697538+00', '2027-01-02 13:01:44.322369+00', 3, 47, 12, 0, 0, 0, NULL, '2027-01-02 13:01:43.732528+00', 'ready', 'order.disputed', 'replayed-1', 'The webhook answered 400 Bad Request.', NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (23, 23, '01a2d67d-e193-7403-a12c-b2a39c103b5f', '2027-01-02 13:01:43.699374+00', '2027-01-02 13:01:44.322369+00', 3, 47, 14, 0, 0, 0, NULL, '2027-01-02 13:01:43.732528+00', 'ready', 'order.disputed', 'replayed-2', 'The webhook answered 400 Bad Request.', NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (25, 25, '01a2d67d-e194-730f-9ba6-fa11057a3a6f', '2027-01-02 13:01:43.700524+00', '2027-01-02 13:01:44.322369+00', 3, 47, 4, 0, 0, 0, NULL, '2027-01-02 13:01:43.732528+00', 'ready', 'order.disputed', 'replayed-3', 'The webhook answered 400 Bad Request.', NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (56, 56, '01a2d67d-e56b-768f-83d8-e9c13a8768f7', '2027-01-02 13:01:44.682682+00', '2027-01-02 13:01:44.682682+00', 5, 7, 7, 0, 0, 0, NULL, NULL, 'parked', 'invoice.corrected', 'amended', NULL, NULL, NULL, NULL, false);
INSERT INTO outbox.open_row VALUES (55, 55, '01a2d67d-e569-7759-9b5d-df9c48a16db7', '2027-01-02 13:01:44.681264+00', '2027-01-02 13:01:44.847986+00', 5, 32, 7, 0, 0, 0, NULL, '2027-01-02 13:01:44.697391+00', 'ready', 'invoice.corrected', 'amended', 'The webhook answered 400 Bad Request.', NULL, NULL, NULL, false);

INSERT INTO outbox.ready_batch VALUES (0, 0, 44, 335544320, '2027-01-02 13:01:44.130273+00', '2027-01-02 13:01:44.131554+00', '2027-01-02 13:01:44.130273+00', 3, 8, '{42,43,44}', '{42,43,44}', '{"2027-01-02 13:01:44.130273+00","2027-01-02 13:01:44.130999+00","2027-01-02 13:01:44.131554+00"}');
INSERT INTO outbox.ready_batch VALUES (0, 0, 47, 140737488357376, '2027-01-02 13:01:44.135884+00', '2027-01-02 13:01:44.135884+00', '2027-01-02 13:01:44.135884+00', 1, 4, '{47}', '{47}', '{"2027-01-02 13:01:44.135884+00"}');
INSERT INTO outbox.ready_batch VALUES (0, 0, 51, 2560, '2027-01-02 13:01:44.148265+00', '2027-01-02 13:01:44.148265+00', '2027-01-02 13:01:44.148265+00', 2, 5, '{51}', '{51}', '{"2027-01-02 13:01:44.148265+00"}');
INSERT INTO outbox.ready_batch VALUES (0, 0, 52, 36029080486871040, '2027-01-02 13:01:44.148066+00', '2027-01-02 13:01:44.148295+00', '2027-01-02 13:01:44.148066+00', 2, 6, '{49,52}', '{49,52}', '{"2027-01-02 13:01:44.148066+00","2027-01-02 13:01:44.148295+00"}');
INSERT INTO outbox.ready_batch VALUES (0, 0, 48, 20, '2027-01-02 13:01:44.14798+00', '2027-01-02 13:01:44.14798+00', '2027-01-02 13:01:44.14798+00', 2, 8, '{48}', '{48}', '{"2027-01-02 13:01:44.14798+00"}');
INSERT INTO outbox.ready_batch VALUES (0, 0, 50, 2305843009213759488, '2027-01-02 13:01:44.148097+00', '2027-01-02 13:01:44.148097+00', '2027-01-02 13:01:44.148097+00', 2, 14, '{50}', '{50}', '{"2027-01-02 13:01:44.148097+00"}');
INSERT INTO outbox.ready_batch VALUES (0, 0, 71, 1075838976, '2027-01-02 13:01:45.032401+00', '2027-01-02 13:01:45.034373+00', '2027-01-02 13:01:45.034373+00', 7, 7, '{71}', '{71}', '{"2027-01-02 13:01:45.034373+00"}');
INSERT INTO outbox.ready_batch VALUES (0, 0, 73, 1075838976, '2027-01-02 13:01:45.034942+00', '2027-01-02 13:01:45.035433+00', '2027-01-02 13:01:45.035433+00', 7, 7, '{73}', '{73}', '{"2027-01-02 13:01:45.035433+00"}');
INSERT INTO outbox.ready_batch VALUES (0, 0, 78, 2322168557862912, '2027-01-02 13:01:45.375085+00', '2027-01-02 13:01:45.375085+00', '2027-01-02 13:01:45.375085+00', 6, 10, '{78}', '{78}', '{"2027-01-02 13:01:45.375085+00"}');
INSERT INTO outbox.ready_batch VALUES (0, 0, 79, 2322168557862912, '2027-01-02 13:01:45.375692+00', '2027-01-02 13:01:45.375692+00', '2027-01-02 13:01:45.375692+00', 8, 4, '{79}', '{79}', '{"2027-01-02 13:01:45.375692+00"}');
INSERT INTO outbox.ready_batch VALUES (0, 0, 80, 2322168557862912, '2027-01-02 13:01:45.376232+00', '2027-01-02 13:01:45.376232+00', '2027-01-02 13:01:45.376232+00', 8, 6, '{80}', '{80}', '{"2027-01-02 13:01:45.376232+00"}');
INSERT INTO outbox.ready_batch VALUES (0, 0, 78, 2322168557862912, '2027-01-02 13:01:45.375085+00', '2027-01-02 13:01:45.375085+00', '2027-01-02 13:01:45.375085+00', 8, 10, '{81}', '{78}', '{"2027-01-02 13:01:45.375085+00"}');
INSERT INTO outbox.ready_batch VALUES (0, 0, 57, 34359771136, '2027-01-02 13:01:44.859479+00', '2027-01-02 13:01:44.859479+00', '2027-01-02 13:01:44.859479+00', 5, 15, '{57}', '{57}', '{"2027-01-02 13:01:44.859479+00"}');
INSERT INTO outbox.ready_batch VALUES (0, 0, 59, 2322168557862912, '2027-01-02 13:01:44.869711+00', '2027-01-02 13:01:44.869711+00', '2027-01-02 13:01:45.370927+00', 8, 4, '{75}', '{59}', '{"2027-01-02 13:01:45.370927+00"}');
INSERT INTO outbox.ready_batch VALUES (0, 0, 60, 2322168557862912, '2027-01-02 13:01:44.870371+00', '2027-01-02 13:01:44.870371+00', '2027-01-02 13:01:45.370927+00', 8, 6, '{76}', '{60}', '{"2027-01-02 13:01:45.370927+00"}');
INSERT INTO outbox.ready_batch VALUES (0, 0, 61, 2322168557862912, '2027-01-02 13:01:44.868899+00', '2027-01-02 13:01:44.871701+00', '2027-01-02 13:01:45.370927+00', 8, 10, '{74,77}', '{58,61}', '{"2027-01-02 13:01:45.370927+00","2027-01-02 13:01:45.370927+00"}');
INSERT INTO outbox.ready_batch VALUES (0, 0, 85, 1075838976, '2027-01-02 13:01:45.392055+00', '2027-01-02 13:01:45.393687+00', '2027-01-02 13:01:45.392055+00', 7, 7, '{82,83,84,85}', '{82,83,84,85}', '{"2027-01-02 13:01:45.392055+00","2027-01-02 13:01:45.392783+00","2027-01-02 13:01:45.393254+00","2027-01-02 13:01:45.393687+00"}');

INSERT INTO outbox.receipt VALUES ('01a2d67d-d7e0-7c19-82e0-e638cb484e9b', 3, 15, '2027-01-02 13:01:41.235455+00', NULL, NULL, 'awaited', NULL, NULL);
INSERT INTO outbox.receipt VALUES ('01a2d67d-d7dd-7b25-8e01-3776c3d65013', 3, 13, '2027-01-02 13:01:41.235455+00', '2027-01-02 13:01:43.134995+00', NULL, 'applied', 'token:fixture', NULL);
INSERT INTO outbox.receipt VALUES ('01a2d67d-d7e0-77e9-ac63-82b6cd2bf748', 3, 14, '2027-01-02 13:01:41.235455+00', '2027-01-02 13:01:43.141325+00', NULL, 'given_up', 'token:fixture', 'For the record');

INSERT INTO outbox.reconciliation_check VALUES ('balances', 'Each member''s total equals their entries', '2027-01-02 13:02:30.154868+00', NULL, NULL, 0, 0, 0, NULL);
INSERT INTO outbox.reconciliation_check VALUES ('counters', 'The status counters equal the rows', '2027-01-02 13:02:30.154868+00', NULL, NULL, 0, 0, 0, NULL);
INSERT INTO outbox.reconciliation_check VALUES ('credits', 'Each event that a policy pays has its credit', '2027-01-02 13:02:30.154868+00', NULL, NULL, 0, 0, 0, NULL);
INSERT INTO outbox.reconciliation_check VALUES ('directory', 'The directory equals HR', '2027-01-02 13:02:30.154868+00', NULL, NULL, 0, 0, 0, NULL);
INSERT INTO outbox.reconciliation_check VALUES ('lots', 'Only the points that should expire do', '2027-01-02 13:02:30.154868+00', NULL, NULL, 0, 0, 0, NULL);
INSERT INTO outbox.reconciliation_check VALUES ('owners', 'No member has points from before they had their id', '2027-01-02 13:02:30.154868+00', NULL, NULL, 0, 0, 0, NULL);
INSERT INTO outbox.reconciliation_check VALUES ('signups', 'Each signup has the credit that it is due', '2027-01-02 13:02:30.154868+00', NULL, NULL, 0, 0, 0, NULL);
INSERT INTO outbox.reconciliation_check VALUES ('totals', 'Issued, spent and expired equal the entries', '2027-01-02 13:02:30.154868+00', NULL, NULL, 0, 0, 0, NULL);

INSERT INTO outbox.replay OVERRIDING SYSTEM VALUE VALUES (1, '18886b65-9310-4a84-b2bf-80ccb1cf0189', 'resend', 'done', 'chosen SUCCESS deliveries', 'token:fixture', NULL, false, 200, 5, 4, 0, 1, 1, 1, 0, 0, NULL, '2027-01-02 13:01:43.147225+00', '2027-01-02 13:01:42.553333+00', '2027-01-02 13:01:43.553333+00');
INSERT INTO outbox.replay OVERRIDING SYSTEM VALUE VALUES (2, 'bbd6847f-17bc-4aba-915e-9494a28cef71', 'retry', 'trial', 'FAILED order.disputed deliveries', 'token:fixture', NULL, true, 200, 3, 3, 0, 8, 3, 0, 0, 0, NULL, '2027-01-02 13:01:44.155084+00', '2027-01-02 13:01:44.090402+00', NULL);

INSERT INTO outbox.replay_item VALUES (2, 4, 27);
INSERT INTO outbox.replay_item VALUES (2, 5, 29);
INSERT INTO outbox.replay_item VALUES (2, 6, 31);
INSERT INTO outbox.replay_item VALUES (2, 7, 33);
INSERT INTO outbox.replay_item VALUES (2, 8, 35);
INSERT INTO outbox.replay_item VALUES (2, 1, 21);
INSERT INTO outbox.replay_item VALUES (2, 2, 23);
INSERT INTO outbox.replay_item VALUES (2, 3, 25);

INSERT INTO outbox.round VALUES (0, '{[1,9223372036854775807)}', '{}');
INSERT INTO outbox.round VALUES (1, '{[1,9223372036854775807)}', '{-3}');
INSERT INTO outbox.round VALUES (2, '{[1,9223372036854775807)}', '{-3}');
INSERT INTO outbox.round VALUES (3, '{[3,9223372036854775807)}', '{4,5}');
INSERT INTO outbox.round VALUES (4, '{[5,9223372036854775807)}', '{1}');
INSERT INTO outbox.round VALUES (5, '{[6,9223372036854775807)}', '{1}');
INSERT INTO outbox.round VALUES (6, '{[7,9223372036854775807)}', '{1}');
INSERT INTO outbox.round VALUES (7, '{[13,9223372036854775807)}', '{2}');
INSERT INTO outbox.round VALUES (8, '{[16,9223372036854775807)}', '{3}');
INSERT INTO outbox.round VALUES (9, '{[16,9223372036854775807)}', '{3}');
INSERT INTO outbox.round VALUES (10, '{[16,17),[18,9223372036854775807)}', '{3}');
INSERT INTO outbox.round VALUES (11, '{[16,17),[20,9223372036854775807)}', '{3,3}');
INSERT INTO outbox.round VALUES (12, '{[16,17),[27,9223372036854775807)}', '{3}');
INSERT INTO outbox.round VALUES (13, '{[16,17),[31,9223372036854775807)}', '{3}');
INSERT INTO outbox.round VALUES (14, '{[16,17),[34,9223372036854775807)}', '{3}');
INSERT INTO outbox.round VALUES (15, '{[16,17),[37,9223372036854775807)}', '{3}');
INSERT INTO outbox.round VALUES (16, '{[37,9223372036854775807)}', '{}');
INSERT INTO outbox.round VALUES (17, '{[40,9223372036854775807)}', '{3}');
INSERT INTO outbox.round VALUES (18, '{[42,9223372036854775807)}', '{3}');
INSERT INTO outbox.round VALUES (19, '{[47,9223372036854775807)}', '{3,3}');
INSERT INTO outbox.round VALUES (20, '{[48,9223372036854775807)}', '{1}');
INSERT INTO outbox.round VALUES (21, '{[53,9223372036854775807)}', '{2}');
INSERT INTO outbox.round VALUES (22, '{[53,9223372036854775807)}', '{3}');
INSERT INTO outbox.round VALUES (23, '{[55,9223372036854775807)}', '{4,5}');
INSERT INTO outbox.round VALUES (24, '{[57,9223372036854775807)}', '{5}');
INSERT INTO outbox.round VALUES (25, '{[57,9223372036854775807)}', '{-3}');
INSERT INTO outbox.round VALUES (26, '{[57,9223372036854775807)}', '{-3}');
INSERT INTO outbox.round VALUES (27, '{[57,9223372036854775807)}', '{5}');
INSERT INTO outbox.round VALUES (28, '{[58,9223372036854775807)}', '{5}');
INSERT INTO outbox.round VALUES (29, '{[58,9223372036854775807)}', '{-3}');
INSERT INTO outbox.round VALUES (30, '{[64,9223372036854775807)}', '{6}');
INSERT INTO outbox.round VALUES (31, '{[70,9223372036854775807)}', '{6}');
INSERT INTO outbox.round VALUES (32, '{[72,9223372036854775807)}', '{-1,7,-3}');
INSERT INTO outbox.round VALUES (33, '{[74,9223372036854775807)}', '{-1,7}');
INSERT INTO outbox.round VALUES (34, '{[74,9223372036854775807)}', '{7}');
INSERT INTO outbox.round VALUES (35, '{[74,9223372036854775807)}', '{7}');
INSERT INTO outbox.round VALUES (36, '{[74,9223372036854775807)}', '{-3,-2,8}');
INSERT INTO outbox.round VALUES (37, '{[78,9223372036854775807)}', '{8,8}');
INSERT INTO outbox.round VALUES (38, '{[82,9223372036854775807)}', '{6,8}');
INSERT INTO outbox.round VALUES (39, '{[86,9223372036854775807)}', '{-1,7,-3,-2,9}');

INSERT INTO outbox.sent_batch VALUES (0, 4, 4, 140737488357376, '2027-01-02 13:01:40.851446+00', '2027-01-02 13:01:40.851446+00', '2027-01-02 13:01:40.868632+00', 1, NULL, 'host:20990', '{4}', '{0}', '{4.688816}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.sent_batch VALUES (0, 5, 5, 140737488357376, '2027-01-02 13:01:40.860638+00', '2027-01-02 13:01:40.860638+00', '2027-01-02 13:01:40.884763+00', 1, NULL, 'host:20990', '{5}', '{7}', '{6.468212}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.sent_batch VALUES (0, 6, 6, 67108880, '2027-01-02 13:01:40.882462+00', '2027-01-02 13:01:40.882462+00', '2027-01-02 13:01:40.89187+00', 1, NULL, 'host:20990', '{6}', '{0}', '{2.0642111}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.sent_batch VALUES (0, 7, 7, 36028805608898560, '2027-01-02 13:01:41.074369+00', '2027-01-02 13:01:41.074369+00', '2027-01-02 13:01:41.101979+00', 2, NULL, 'host:20990', '{7}', '{2}', '{1.553808}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.sent_batch VALUES (0, 8, 11, 36028805608898560, '2027-01-02 13:01:41.074726+00', '2027-01-02 13:01:41.074805+00', '2027-01-02 13:01:41.10515+00', 2, NULL, 'host:20990', '{11,9,8,10}', '{5,6,8,14}', '{0.511293,0.511293,0.511293,0.511293}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.sent_batch VALUES (0, 12, 12, 36028805608898560, '2027-01-02 13:01:41.074828+00', '2027-01-02 13:01:41.074828+00', '2027-01-02 13:01:41.107021+00', 2, NULL, 'host:20990', '{12}', '{9}', '{0.382}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.sent_batch VALUES (0, 13, 15, 335544320, '2027-01-02 13:01:41.213026+00', '2027-01-02 13:01:41.216485+00', '2027-01-02 13:01:41.235455+00', 3, 1, 'host:20990', '{13,14,15}', '{8,8,8}', '{3.0572221,1.740075,3.1437712}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.sent_batch VALUES (0, 53, 53, -9221120237041090560, '2027-01-02 13:01:44.547198+00', '2027-01-02 13:01:44.547198+00', '2027-01-02 13:01:44.566113+00', 4, 1, 'host:20990', '{53}', '{1}', '{2.498429}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.sent_batch VALUES (0, 54, 54, -9221120237041090560, '2027-01-02 13:01:44.547198+00', '2027-01-02 13:01:44.547198+00', '2027-01-02 13:01:44.568641+00', 5, 1, 'host:20990', '{54}', '{1}', '{3.909795}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.sent_batch VALUES (0, 58, 67, 2322168557862912, '2027-01-02 13:01:44.868899+00', '2027-01-02 13:01:44.878546+00', '2027-01-02 13:01:44.896427+00', 6, 1, 'host:20990', '{58,61,64,67}', '{10,10,10,10}', '{2.320098,2.874524,0.744216,0.562048}', NULL, NULL, NULL, NULL);

INSERT INTO outbox.setting VALUES (true, 1000000, 3110400000);

INSERT INTO outbox.tally VALUES ('2027-01-02 13:01:30+00', 4, 5, 1, 0, 0, 19.3, 0);
INSERT INTO outbox.tally VALUES ('2027-01-02 13:01:30+00', 5, 5, 0, 0, 1, 0, 0);
INSERT INTO outbox.tally VALUES ('2027-01-02 13:01:40+00', 1, 7, 1, 0, 0, 24.125, 0);
INSERT INTO outbox.tally VALUES ('2027-01-02 13:01:40+00', 1, 0, 2, 0, 0, 26.594, 0);
INSERT INTO outbox.tally VALUES ('2027-01-02 13:01:40+00', 2, 2, 1, 0, 0, 27.61, 0);
INSERT INTO outbox.tally VALUES ('2027-01-02 13:01:40+00', 2, 5, 4, 0, 0, 121.52499999999999, 0);
INSERT INTO outbox.tally VALUES ('2027-01-02 13:01:40+00', 2, 9, 1, 0, 0, 32.193, 0);
INSERT INTO outbox.tally VALUES ('2027-01-02 13:01:40+00', 3, 0, 0, 0, 1, 0, 0);
INSERT INTO outbox.tally VALUES ('2027-01-02 13:01:40+00', 3, 4, 0, 0, 8, 0, 0);
INSERT INTO outbox.tally VALUES ('2027-01-02 13:01:40+00', 3, 7, 0, 1, 0, 0, 0);
INSERT INTO outbox.tally VALUES ('2027-01-02 13:01:40+00', 3, 8, 4, 0, 1, 110.13900000000001, 1);
INSERT INTO outbox.tally VALUES ('2027-01-02 13:01:40+00', 4, 1, 1, 0, 0, 18.915000000000003, 0);
INSERT INTO outbox.tally VALUES ('2027-01-02 13:01:40+00', 5, 1, 1, 0, 0, 21.443, 0);
INSERT INTO outbox.tally VALUES ('2027-01-02 13:01:40+00', 5, 7, 0, 0, 1, 0, 0);
INSERT INTO outbox.tally VALUES ('2027-01-02 13:01:40+00', 6, 10, 4, 0, 0, 90.28800000000001, 0);

INSERT INTO outbox.token OVERRIDING SYSTEM VALUE VALUES (2, 'shop', 'viewer', false, '\xc87ab239d56f5c8ada7974cdacfca4bf9ce78815e39c410b8b290c6971eebde3', 'token:fixture', '2027-01-02 13:01:45.173175+00', NULL, 'm-18', NULL, NULL, NULL);
INSERT INTO outbox.token OVERRIDING SYSTEM VALUE VALUES (1, 'fixture', 'admin', true, '\xa959a2319de12c36a00fa5b8ada63ff147288505111a65ea9299aa65d394a0dc', 'cli:root', '2027-01-02 13:01:30.259144+00', '2027-01-02 13:01:45.179929+00', NULL, NULL, NULL, NULL);

INSERT INTO outbox.turned_down VALUES ('01a2d67d-e6c8-76d5-8d5f-c52c47844986', 70, '2027-01-02 13:01:45.032401+00', '2027-01-02 13:01:45.037311+00', 7, 1, 'quote.made', 'quote');
INSERT INTO outbox.turned_down VALUES ('01a2d67d-e6cb-74c5-a994-c63defe7bcd9', 72, '2027-01-02 13:01:45.034942+00', '2027-01-02 13:01:45.047425+00', 7, 1, 'quote.made', 'quote');

INSERT INTO outbox.unrouted VALUES ('01a2d67d-d667-72ce-b82b-0a345a4716a4', 3, '2027-01-02 13:01:40.838674+00', 'nobody.listens');
INSERT INTO outbox.unrouted VALUES ('01a2d67d-e629-7d0e-95e7-b82850bdd217', 62, '2027-01-02 13:01:44.872538+00', 'stock.counted');
INSERT INTO outbox.unrouted VALUES ('01a2d67d-e62a-760e-8f64-48785366d7d5', 63, '2027-01-02 13:01:44.87375+00', 'stock.counted');
INSERT INTO outbox.unrouted VALUES ('01a2d67d-e62d-766e-9941-6e4fe7ff973c', 65, '2027-01-02 13:01:44.877041+00', 'stock.counted');
INSERT INTO outbox.unrouted VALUES ('01a2d67d-e62e-7b56-87cb-03ca4883fdee', 66, '2027-01-02 13:01:44.877807+00', 'stock.counted');
INSERT INTO outbox.unrouted VALUES ('01a2d67d-e62f-7979-84cb-cf22fd7e0c7d', 68, '2027-01-02 13:01:44.879046+00', 'stock.counted');
INSERT INTO outbox.unrouted VALUES ('01a2d67d-e630-798d-aa3c-802e65f64a4b', 69, '2027-01-02 13:01:44.879812+00', 'stock.counted');

INSERT INTO outbox.unsifted VALUES (82, 82, '01a2d67d-e830-7266-8e72-c8745c034e3b', 7, 1, 7, 7);
INSERT INTO outbox.unsifted VALUES (83, 83, '01a2d67d-e831-726c-8399-71fa9ecf9e4d', 7, 1, 7, 7);
INSERT INTO outbox.unsifted VALUES (84, 84, '01a2d67d-e831-7e86-a41b-54283d3d83b3', 7, 1, 7, 7);
INSERT INTO outbox.unsifted VALUES (85, 85, '01a2d67d-e832-79c4-ac86-8fa8ed2224ef', 7, 1, 7, 7);

INSERT INTO outbox.worker VALUES ('01a2d67d-ad92-745c-8fef-b50a669d6c45', 1, 'host:20990', '2027-01-02 13:01:45.332588+00', '2027-01-02 13:01:45.332588+00', '{}', NULL, true);
INSERT INTO outbox.worker VALUES ('01a2d67d-e788-76ef-96aa-7ff45d0372e5', 8, 'host:20990', '2027-01-02 13:01:45.331904+00', '2027-01-02 13:01:45.331904+00', '{}', NULL, true);
INSERT INTO outbox.worker VALUES ('01a2d67d-ad94-700c-9a7c-1ffc1acc297a', 3, 'host:20990', '2027-01-02 13:01:45.336424+00', '2027-01-02 13:01:45.336424+00', '{}', '00:00:01', true);
INSERT INTO outbox.worker VALUES ('01a2d67d-ae0d-733e-ae84-d22067bb8c08', 5, 'host:20990', '2027-01-02 13:01:45.335383+00', '2027-01-02 13:01:45.335383+00', '{}', NULL, true);
INSERT INTO outbox.worker VALUES ('01a2d67d-ad93-7126-9333-9f1017b84899', 2, 'host:20990', '2027-01-02 13:01:45.337361+00', '2027-01-02 13:01:45.337361+00', '{}', NULL, true);
INSERT INTO outbox.worker VALUES ('01a2d67d-e630-73d3-a5d4-fccc8fcf7b24', 6, 'host:20990', '2027-01-02 13:01:45.336545+00', '2027-01-02 13:01:45.336545+00', '{}', NULL, true);
INSERT INTO outbox.worker VALUES ('01a2d67d-ad95-7410-83ca-608727e6ea50', 4, 'host:20990', '2027-01-02 13:01:45.337618+00', '2027-01-02 13:01:45.337618+00', '{}', NULL, true);
INSERT INTO outbox.worker VALUES ('01a2d67d-e6d5-709c-a7a0-85153b2ce4aa', 7, 'host:20990', '2027-01-02 13:01:45.338673+00', '2027-01-02 13:01:45.338673+00', '{}', NULL, true);

INSERT INTO public.booked VALUES ('purged');
INSERT INTO public.booked VALUES ('retained');

INSERT INTO public.products VALUES (1, 100, 60);

SELECT pg_catalog.setval('hr.import_id_seq', 2, true);

SELECT pg_catalog.setval('members.member_id_seq', 3, true);

SELECT pg_catalog.setval('mileage.entry_id_seq', 6, true);

SELECT pg_catalog.setval('mileage.policy_id_seq', 2, true);

SELECT pg_catalog.setval('mileage.total_id_seq', 1, true);

SELECT pg_catalog.setval('mileage.unearned_id_seq', 1, false);

SELECT pg_catalog.setval('outbox.alert_id_seq', 1, false);

SELECT pg_catalog.setval('outbox.attempt_id_seq', 18, true);

SELECT pg_catalog.setval('outbox.audit_id_seq', 33, true);

SELECT pg_catalog.setval('outbox.backfill_id_seq', 2, true);

SELECT pg_catalog.setval('outbox.console_user_id_seq', 1, true);

SELECT pg_catalog.setval('outbox.destination_id_seq', 9, true);

SELECT pg_catalog.setval('outbox.difference_id_seq', 1, false);

SELECT pg_catalog.setval('outbox.incident_id_seq', 1, true);

SELECT pg_catalog.setval('outbox.parked_record_id_seq', 1, false);

SELECT pg_catalog.setval('outbox."position"', 90, true);

SELECT pg_catalog.setval('outbox.position_passed', 85, true);

SELECT pg_catalog.setval('outbox.replay_id_seq', 2, true);

SELECT pg_catalog.setval('outbox.token_id_seq', 2, true);

SELECT pg_catalog.setval('outbox.unsent_receipt_id_seq', 1, false);

ALTER TABLE ONLY directory.migration
    ADD CONSTRAINT migration_pkey PRIMARY KEY (version);

ALTER TABLE ONLY directory."user"
    ADD CONSTRAINT user_pkey PRIMARY KEY (employee_no);

ALTER TABLE ONLY hr.change
    ADD CONSTRAINT change_pkey PRIMARY KEY (import_id, employee_no);

ALTER TABLE ONLY hr.employee
    ADD CONSTRAINT employee_pkey PRIMARY KEY (employee_no);

ALTER TABLE ONLY hr.import_file
    ADD CONSTRAINT import_file_pkey PRIMARY KEY (import_id);

ALTER TABLE ONLY hr.import_layout
    ADD CONSTRAINT import_layout_pkey PRIMARY KEY (import_id);

ALTER TABLE ONLY hr.import
    ADD CONSTRAINT import_pkey PRIMARY KEY (id);

ALTER TABLE ONLY hr.import
    ADD CONSTRAINT import_runs_once_for_its_time UNIQUE (scheduled_for);

ALTER TABLE ONLY hr.import_successor
    ADD CONSTRAINT import_successor_pkey PRIMARY KEY (import_id);

ALTER TABLE ONLY hr.migration
    ADD CONSTRAINT migration_pkey PRIMARY KEY (version);

ALTER TABLE ONLY hr.schedule
    ADD CONSTRAINT schedule_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY members.member
    ADD CONSTRAINT member_email_is_unique UNIQUE (folded_email);

ALTER TABLE ONLY members.member
    ADD CONSTRAINT member_pkey PRIMARY KEY (id);

ALTER TABLE ONLY members.migration
    ADD CONSTRAINT migration_pkey PRIMARY KEY (version);

ALTER TABLE ONLY mileage.account
    ADD CONSTRAINT account_pkey PRIMARY KEY (member_id);

ALTER TABLE ONLY mileage.entry
    ADD CONSTRAINT entry_business_key_is_unique UNIQUE (business_key);

ALTER TABLE ONLY mileage.entry
    ADD CONSTRAINT entry_pkey PRIMARY KEY (id);

ALTER TABLE ONLY mileage.lot
    ADD CONSTRAINT lot_pkey PRIMARY KEY (member_id, credit);

ALTER TABLE ONLY mileage.migration
    ADD CONSTRAINT migration_pkey PRIMARY KEY (version);

ALTER TABLE ONLY mileage.policy
    ADD CONSTRAINT policy_pkey PRIMARY KEY (id);

ALTER TABLE ONLY mileage.policy
    ADD CONSTRAINT policy_version_is_unique UNIQUE (first_id, version);

ALTER TABLE ONLY mileage.total
    ADD CONSTRAINT total_pkey PRIMARY KEY (id);

ALTER TABLE ONLY mileage.unearned
    ADD CONSTRAINT unearned_event_id_key UNIQUE (event_id);

ALTER TABLE ONLY mileage.unearned
    ADD CONSTRAINT unearned_pkey PRIMARY KEY (id);

ALTER TABLE ONLY mileage.waived_signup
    ADD CONSTRAINT waived_signup_pkey PRIMARY KEY (member_id);

ALTER TABLE ONLY outbox.alert_channel
    ADD CONSTRAINT alert_channel_pkey PRIMARY KEY (name);

ALTER TABLE ONLY outbox.alert
    ADD CONSTRAINT alert_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.alert_watch
    ADD CONSTRAINT alert_watch_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY outbox.amendment
    ADD CONSTRAINT amendment_pkey PRIMARY KEY (delivery_id, number);

ALTER TABLE outbox.attempt
    ADD CONSTRAINT attempt_outcome CHECK ((outcome = ANY (ARRAY['error'::text, 'rejected'::text, 'unavailable'::text, 'manual_retry'::text, 'delivered'::text]))) NOT VALID;

ALTER TABLE ONLY outbox.attempt
    ADD CONSTRAINT attempt_pkey PRIMARY KEY (delivery_id, id);

ALTER TABLE ONLY outbox.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.backfill_part
    ADD CONSTRAINT backfill_part_pkey PRIMARY KEY (backfill_id, first_pos);

ALTER TABLE ONLY outbox.backfill
    ADD CONSTRAINT backfill_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.captured_table
    ADD CONSTRAINT captured_table_name_key UNIQUE (name);

ALTER TABLE ONLY outbox.captured_table
    ADD CONSTRAINT captured_table_pkey PRIMARY KEY (source);

ALTER TABLE ONLY outbox.complaint
    ADD CONSTRAINT complaint_pkey PRIMARY KEY (relay);

ALTER TABLE ONLY outbox.console_user
    ADD CONSTRAINT console_user_issuer_subject_key UNIQUE (issuer, subject);

ALTER TABLE ONLY outbox.console_user
    ADD CONSTRAINT console_user_name_key UNIQUE (name);

ALTER TABLE ONLY outbox.console_user
    ADD CONSTRAINT console_user_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.consumer_stall
    ADD CONSTRAINT consumer_stall_pkey PRIMARY KEY (consumer, place);

ALTER TABLE ONLY outbox.definition
    ADD CONSTRAINT definition_pkey PRIMARY KEY (destination_id, version);

ALTER TABLE ONLY outbox.destination
    ADD CONSTRAINT destination_name_key UNIQUE (name);

ALTER TABLE ONLY outbox.destination
    ADD CONSTRAINT destination_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.difference
    ADD CONSTRAINT difference_is_listed_once UNIQUE (check_name, subject);

ALTER TABLE ONLY outbox.difference
    ADD CONSTRAINT difference_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.event
    ADD CONSTRAINT event_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.finished_delivery
    ADD CONSTRAINT finished_delivery_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.horizon
    ADD CONSTRAINT horizon_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY outbox.inbox
    ADD CONSTRAINT inbox_pkey PRIMARY KEY (consumer, event_id);

ALTER TABLE ONLY outbox.incident
    ADD CONSTRAINT incident_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.known_browser
    ADD CONSTRAINT known_browser_pkey PRIMARY KEY (digest);

ALTER TABLE ONLY outbox.known_route
    ADD CONSTRAINT known_route_pkey PRIMARY KEY (route);

ALTER TABLE ONLY outbox.lane
    ADD CONSTRAINT lane_pkey PRIMARY KEY (destination_id, lane);

ALTER TABLE ONLY outbox.log
    ADD CONSTRAINT log_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.login_throttle
    ADD CONSTRAINT login_throttle_pkey PRIMARY KEY (name_digest);

ALTER TABLE ONLY outbox.migration
    ADD CONSTRAINT migration_pkey PRIMARY KEY (version);

ALTER TABLE ONLY outbox.nudge
    ADD CONSTRAINT nudge_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.open_row
    ADD CONSTRAINT open_delivery_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.parked_record
    ADD CONSTRAINT parked_record_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.ready_batch
    ADD CONSTRAINT ready_batch_pkey PRIMARY KEY (destination_id, lane, pos_block, last_pos);

ALTER TABLE ONLY outbox.receipt
    ADD CONSTRAINT receipt_pkey PRIMARY KEY (event_id, destination_id);

ALTER TABLE ONLY outbox.reconciliation_check
    ADD CONSTRAINT reconciliation_check_pkey PRIMARY KEY (name);

ALTER TABLE ONLY outbox.replay_blockage
    ADD CONSTRAINT replay_blockage_pkey PRIMARY KEY (replay_id);

ALTER TABLE ONLY outbox.replay
    ADD CONSTRAINT replay_fingerprint_key UNIQUE (fingerprint);

ALTER TABLE ONLY outbox.replay_item
    ADD CONSTRAINT replay_item_pkey PRIMARY KEY (replay_id, turn);

ALTER TABLE ONLY outbox.replay
    ADD CONSTRAINT replay_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.round
    ADD CONSTRAINT round_pkey PRIMARY KEY (number);

ALTER TABLE ONLY outbox.sent_batch
    ADD CONSTRAINT sent_batch_pkey PRIMARY KEY (block, first_id, last_id);

ALTER TABLE ONLY outbox.session
    ADD CONSTRAINT session_pkey PRIMARY KEY (digest);

ALTER TABLE ONLY outbox.setting
    ADD CONSTRAINT setting_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY outbox.setup_link
    ADD CONSTRAINT setup_link_pkey PRIMARY KEY (digest);

ALTER TABLE ONLY outbox.tally
    ADD CONSTRAINT tally_pkey PRIMARY KEY (at, destination_id, lane);

ALTER TABLE ONLY outbox.token
    ADD CONSTRAINT token_digest_key UNIQUE (digest);

ALTER TABLE ONLY outbox.token
    ADD CONSTRAINT token_name_key UNIQUE (name);

ALTER TABLE ONLY outbox.token
    ADD CONSTRAINT token_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.turned_down
    ADD CONSTRAINT turned_down_pkey PRIMARY KEY (event_id, destination_id);

ALTER TABLE ONLY outbox.unrouted
    ADD CONSTRAINT unrouted_pkey PRIMARY KEY (event_id);

ALTER TABLE ONLY outbox.unsent_receipt
    ADD CONSTRAINT unsent_receipt_pkey PRIMARY KEY (consumer, id);

ALTER TABLE ONLY outbox.unsifted
    ADD CONSTRAINT unsifted_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.worker
    ADD CONSTRAINT worker_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.products
    ADD CONSTRAINT products_pkey PRIMARY KEY (id);

CREATE INDEX import_by_update ON hr.import USING btree (updated_at);

CREATE INDEX import_layout_chosen ON hr.import_layout USING btree (import_id) WHERE is_chosen;

CREATE INDEX import_open ON hr.import USING btree (status) WHERE (status = ANY (ARRAY['previewed'::text, 'held'::text]));

CREATE INDEX member_search ON members.member USING gin (members.trigrams(members.searched(name, email))) WITH (gin_pending_list_limit='128');

CREATE UNIQUE INDEX entry_by_event ON mileage.entry USING btree (event_id) WHERE (event_id IS NOT NULL);

CREATE INDEX entry_by_member ON mileage.entry USING btree (member_id, id);

CREATE UNIQUE INDEX entry_is_reversed_once ON mileage.entry USING btree (reverses) WHERE (reverses IS NOT NULL);

CREATE INDEX lot_by_expiry ON mileage.lot USING btree (expires_at);

CREATE INDEX lot_in_spending_order ON mileage.lot USING btree (member_id, expires_at, credit);

CREATE INDEX policy_by_event_type ON mileage.policy USING btree (event_type, in_force_from, id);

CREATE INDEX alert_incident ON outbox.alert USING btree (incident_id);

CREATE UNIQUE INDEX alert_once ON outbox.alert USING btree (incident_id, channel, kind) WHERE (kind <> 'reminder'::text);

CREATE INDEX alert_waiting ON outbox.alert USING btree (channel, id) WHERE (state = 'waiting'::text);

CREATE INDEX backfill_destination ON outbox.backfill USING btree (destination_id, id);

CREATE INDEX backfill_running ON outbox.backfill USING btree (id) WHERE (reached IS NOT NULL);

CREATE INDEX destination_tenant ON outbox.destination USING btree (tenant);

CREATE INDEX difference_requested ON outbox.difference USING btree (id) WHERE (state = 'requested'::text);

CREATE UNIQUE INDEX event_idempotency ON outbox.event USING btree (type, idempotency_key) WHERE (idempotency_key IS NOT NULL);

CREATE INDEX finished_delivery_age ON outbox.finished_delivery USING btree (finished_at);

CREATE INDEX finished_delivery_created ON outbox.finished_delivery USING brin (created_at) WITH (autosummarize='on');

CREATE INDEX finished_delivery_discarded ON outbox.finished_delivery USING btree (id) WHERE (discard_reason IS NOT NULL);

CREATE INDEX finished_delivery_event ON outbox.finished_delivery USING btree (event_id);

CREATE INDEX finished_delivery_key ON outbox.finished_delivery USING btree (key, id) WHERE (key <> ''::text);

CREATE UNIQUE INDEX incident_open ON outbox.incident USING btree (kind, destination) NULLS NOT DISTINCT WHERE (resolved_at IS NULL);

CREATE INDEX log_event ON outbox.log USING btree (event_id);

CREATE INDEX log_key ON outbox.log USING btree (key, id) WHERE (key <> ''::text);

CREATE INDEX login_throttle_by_age ON outbox.login_throttle USING btree (next_try_at);

CREATE INDEX open_delivery_due ON outbox.open_row USING btree (destination_id, lane, outage_count DESC, due_at, id) WHERE (due_at IS NOT NULL);

CREATE INDEX open_delivery_event ON outbox.open_row USING btree (event_id);

CREATE INDEX open_delivery_failed ON outbox.open_row USING btree (id) WHERE (state = 'failed'::text);

CREATE INDEX open_delivery_held ON outbox.open_row USING btree (key, destination_id, pos) WHERE (state = ANY (ARRAY['waiting'::text, 'parked'::text, 'failed'::text]));

CREATE INDEX open_delivery_key ON outbox.open_row USING btree (key, id) WHERE (key <> ''::text);

CREATE INDEX open_delivery_ready ON outbox.open_row USING btree (destination_id, lane, pos) WHERE (state = 'ready'::text);

CREATE INDEX parked_record_event ON outbox.parked_record USING btree (consumer, event_id);

CREATE UNIQUE INDEX parked_record_is_parked_once ON outbox.parked_record USING btree (consumer, fingerprint) WHERE (discarded_at IS NULL);

CREATE UNIQUE INDEX parked_record_is_read_once ON outbox.parked_record USING btree (consumer, fingerprint, "left"(origin, 255));

CREATE INDEX parked_record_to_retry ON outbox.parked_record USING btree (consumer, id) WHERE is_retrying;

CREATE INDEX ready_batch_block ON outbox.ready_batch USING btree (block);

CREATE INDEX receipt_awaited ON outbox.receipt USING btree (destination_id, published_at) WHERE (state = 'awaited'::text);

CREATE INDEX replay_unfinished ON outbox.replay USING btree (id) WHERE (finished_at IS NULL);

CREATE INDEX sent_batch_age ON outbox.sent_batch USING btree (finished_at);

CREATE INDEX sent_batch_created ON outbox.sent_batch USING brin (first_created, last_created) WITH (autosummarize='on');

CREATE INDEX turned_down_age ON outbox.turned_down USING btree (destination_id, at);

CREATE INDEX turned_down_key ON outbox.turned_down USING btree (key) WHERE (key <> ''::text);

CREATE INDEX unsifted_line ON outbox.unsifted USING btree (destination_id, lane, pos);

CREATE INDEX worker_destination ON outbox.worker USING btree (destination_id);

CREATE TRIGGER add_to_totals AFTER INSERT ON mileage.entry REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION mileage.add_to_totals();

CREATE TRIGGER keep BEFORE DELETE OR TRUNCATE ON mileage.account FOR EACH STATEMENT EXECUTE FUNCTION mileage.refuse('Its entries need it.');

ALTER TABLE mileage.account ENABLE ALWAYS TRIGGER keep;

CREATE TRIGGER keep BEFORE DELETE OR UPDATE OR TRUNCATE ON mileage.entry FOR EACH STATEMENT EXECUTE FUNCTION mileage.refuse('Add a reversal or an adjustment.');

ALTER TABLE mileage.entry ENABLE ALWAYS TRIGGER keep;

CREATE TRIGGER keep BEFORE DELETE OR UPDATE OR TRUNCATE ON mileage.policy FOR EACH STATEMENT EXECUTE FUNCTION mileage.refuse('Save a new version.');

ALTER TABLE mileage.policy ENABLE ALWAYS TRIGGER keep;

CREATE TRIGGER subscribe AFTER INSERT ON mileage.policy FOR EACH STATEMENT EXECUTE FUNCTION mileage.subscribe();

CREATE TRIGGER add_policy_types BEFORE INSERT OR UPDATE OF types ON outbox.destination FOR EACH ROW WHEN (((new.name = 'mileage'::text) AND (new.kind = 'handler'::text))) EXECUTE FUNCTION mileage.add_policy_types();

CREATE TRIGGER assume_declaration BEFORE INSERT ON outbox.worker FOR EACH ROW WHEN ((new.types IS NULL)) EXECUTE FUNCTION outbox.assume_declaration();

CREATE TRIGGER check_event BEFORE INSERT ON outbox.event FOR EACH ROW EXECUTE FUNCTION outbox.check_event();

CREATE TRIGGER end_old_lease BEFORE INSERT OR UPDATE ON outbox.worker FOR EACH ROW WHEN ((NOT new.reads_log)) EXECUTE FUNCTION outbox.end_lease();

CREATE TRIGGER join_declarations BEFORE INSERT OR UPDATE OF types ON outbox.destination FOR EACH ROW EXECUTE FUNCTION outbox.join_declarations();

CREATE TRIGGER keep_waiver AFTER DELETE ON outbox.finished_delivery FOR EACH ROW WHEN (((old.discard_reason IS NOT NULL) AND (old.type = 'member.signed_up'::text))) EXECUTE FUNCTION mileage.keep_waiver();

CREATE TRIGGER note_payload_start BEFORE INSERT ON outbox.event FOR EACH ROW WHEN ((pg_column_size(new.payload) > 2000)) EXECUTE FUNCTION outbox.note_payload_start();

CREATE TRIGGER refuse_old_purge BEFORE DELETE ON outbox.attempt FOR EACH STATEMENT WHEN ((current_setting('sendoff.is_purging'::text, true) IS DISTINCT FROM 'yes'::text)) EXECUTE FUNCTION outbox.refuse_old_purge();

CREATE TRIGGER renew_payload_start BEFORE UPDATE OF payload ON outbox.event FOR EACH ROW EXECUTE FUNCTION outbox.note_payload_start();

ALTER TABLE outbox.event ENABLE ALWAYS TRIGGER renew_payload_start;

CREATE TRIGGER replica_admit_event BEFORE INSERT ON outbox.event FOR EACH ROW WHEN (((new.created_at IS NULL) AND (current_setting('session_replication_role'::text) = 'replica'::text))) EXECUTE FUNCTION outbox.admit_event();

ALTER TABLE outbox.event ENABLE REPLICA TRIGGER replica_admit_event;

CREATE TRIGGER replica_check_event BEFORE INSERT ON outbox.event FOR EACH ROW WHEN (((new.id)::text = current_setting('sendoff.new_event'::text, true))) EXECUTE FUNCTION outbox.check_event();

ALTER TABLE outbox.event ENABLE REPLICA TRIGGER replica_check_event;

CREATE CONSTRAINT TRIGGER replica_route_event AFTER INSERT ON outbox.event DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN (((new.id)::text = current_setting('sendoff.new_event'::text, true))) EXECUTE FUNCTION outbox.route_event();

ALTER TABLE outbox.event ENABLE REPLICA TRIGGER replica_route_event;

CREATE TRIGGER route_before_change BEFORE UPDATE ON outbox.destination FOR EACH ROW WHEN ((((new.patterns IS DISTINCT FROM old.patterns) OR (new.retired IS DISTINCT FROM old.retired)) OR (new.version IS DISTINCT FROM old.version))) EXECUTE FUNCTION outbox.route_before_change();

CREATE TRIGGER route_before_coming_or_going BEFORE INSERT OR DELETE ON outbox.destination FOR EACH ROW EXECUTE FUNCTION outbox.route_before_change();

CREATE CONSTRAINT TRIGGER route_event AFTER INSERT ON outbox.event DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION outbox.route_event();

CREATE TRIGGER sift_again AFTER UPDATE OF state ON outbox.open_row FOR EACH ROW WHEN ((new.awaits_filter AND (new.state = 'ready'::text) AND (old.state = ANY (ARRAY['failed'::text, 'scheduled'::text])))) EXECUTE FUNCTION outbox.sift_again();

CREATE TRIGGER _sendoff_capture AFTER INSERT OR DELETE OR UPDATE ON public.products FOR EACH ROW EXECUTE FUNCTION outbox.capture_change('products', '{id}', '{id,price}');

CREATE TRIGGER _sendoff_capture_truncation AFTER TRUNCATE ON public.products FOR EACH STATEMENT EXECUTE FUNCTION outbox.capture_truncation('products', 'f');

ALTER TABLE ONLY hr.import_file
    ADD CONSTRAINT import_file_import_id_fkey FOREIGN KEY (import_id) REFERENCES hr.import(id) ON DELETE CASCADE;

ALTER TABLE ONLY hr.import_layout
    ADD CONSTRAINT import_layout_import_id_fkey FOREIGN KEY (import_id) REFERENCES hr.import(id) ON DELETE CASCADE;

ALTER TABLE ONLY hr.import_successor
    ADD CONSTRAINT import_successor_import_id_fkey FOREIGN KEY (import_id) REFERENCES hr.import(id) ON DELETE CASCADE;

ALTER TABLE ONLY mileage.policy
    ADD CONSTRAINT policy_first_id_fkey FOREIGN KEY (first_id) REFERENCES mileage.policy(id);

ALTER TABLE ONLY outbox.alert
    ADD CONSTRAINT alert_incident_id_fkey FOREIGN KEY (incident_id) REFERENCES outbox.incident(id) ON DELETE CASCADE;

ALTER TABLE ONLY outbox.backfill
    ADD CONSTRAINT backfill_destination_id_fkey FOREIGN KEY (destination_id) REFERENCES outbox.destination(id);

ALTER TABLE ONLY outbox.definition
    ADD CONSTRAINT definition_destination_id_fkey FOREIGN KEY (destination_id) REFERENCES outbox.destination(id);

ALTER TABLE ONLY outbox.difference
    ADD CONSTRAINT difference_check_name_fkey FOREIGN KEY (check_name) REFERENCES outbox.reconciliation_check(name) ON DELETE CASCADE;

ALTER TABLE ONLY outbox.known_browser
    ADD CONSTRAINT known_browser_user_id_fkey FOREIGN KEY (user_id) REFERENCES outbox.console_user(id) ON DELETE CASCADE;

ALTER TABLE ONLY outbox.lane
    ADD CONSTRAINT lane_destination_id_fkey FOREIGN KEY (destination_id) REFERENCES outbox.destination(id);

ALTER TABLE ONLY outbox.replay_blockage
    ADD CONSTRAINT replay_blockage_replay_id_fkey FOREIGN KEY (replay_id) REFERENCES outbox.replay(id) ON DELETE CASCADE;

ALTER TABLE ONLY outbox.session
    ADD CONSTRAINT session_user_id_fkey FOREIGN KEY (user_id) REFERENCES outbox.console_user(id) ON DELETE CASCADE;

ALTER TABLE ONLY outbox.worker
    ADD CONSTRAINT worker_destination_id_fkey FOREIGN KEY (destination_id) REFERENCES outbox.destination(id);

REVOKE ALL ON FUNCTION mileage.add_policy_types() FROM PUBLIC;

REVOKE ALL ON FUNCTION mileage.add_to_totals() FROM PUBLIC;

REVOKE ALL ON FUNCTION mileage.keep_waiver() FROM PUBLIC;

REVOKE ALL ON FUNCTION mileage.subscribe() FROM PUBLIC;

REVOKE ALL ON FUNCTION outbox.assume_declaration() FROM PUBLIC;

REVOKE ALL ON FUNCTION outbox.capture_change() FROM PUBLIC;

REVOKE ALL ON FUNCTION outbox.capture_outbox_row() FROM PUBLIC;

REVOKE ALL ON FUNCTION outbox.capture_truncation() FROM PUBLIC;

REVOKE ALL ON FUNCTION outbox.check_event() FROM PUBLIC;

REVOKE ALL ON FUNCTION outbox.copy_entries(taken int8multirange) FROM PUBLIC;

REVOKE ALL ON FUNCTION outbox.event_fault(event outbox.event, max_bytes integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION outbox.join_declarations() FROM PUBLIC;

REVOKE ALL ON FUNCTION outbox.pack(ahead int8multirange, OUT taken int8multirange, OUT busy integer[], OUT rest bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION outbox.place(taken int8multirange, routes text[], firsts integer[], has_filter boolean, has_odd boolean) FROM PUBLIC;

REVOKE ALL ON FUNCTION outbox.route_before_change() FROM PUBLIC;

REVOKE ALL ON FUNCTION outbox.route_event() FROM PUBLIC;

REVOKE ALL ON FUNCTION outbox.set_aside(taken int8multirange, routes text[], firsts integer[]) FROM PUBLIC;
