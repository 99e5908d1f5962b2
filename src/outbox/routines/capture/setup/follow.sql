-- Makes each new row of a home-made outbox an event. The first call, and one that mends it, also enqueue the rows that meet
-- the condition `unsent`, in the order of `order_by` or else of the primary key, and give the number of new events.
CREATE OR REPLACE FUNCTION outbox.follow(
    source regclass, type text, key text, payload text, id text DEFAULT NULL, unsent text DEFAULT 'false', order_by text DEFAULT NULL
) RETURNS bigint LANGUAGE plpgsql SET lock_timeout = '3s' SET row_security = off AS $$
DECLARE
    named text[] := ARRAY[type, key, payload, id];
    keys text[] := outbox.primary_key_of(source);
    is_new boolean := (outbox.record_of(source, NULL)).source IS DISTINCT FROM source;
    payload_type pg_type := outbox.base_type_of(source, payload);
    id_type pg_type := outbox.base_type_of(source, id);
    is_binary boolean := payload_type.oid = 'bytea'::regtype;
    known outbox.captured_table;
    copied bigint := 0;
BEGIN
    order_by := coalesce(order_by, (SELECT string_agg(quote_ident(part), ', ') FROM unnest(keys) AS part));
    IF type IS NULL OR payload IS NULL OR order_by IS NULL AND unsent <> 'false' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'Name the columns of the type and the payload, and give order_by if the table has no primary key.';
    ELSIF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE invalid_transaction_state USING MESSAGE = 'Call outbox.follow at READ COMMITTED, or it would miss the latest rows.';
    END IF;
    known := outbox.admit_table(source, NULL, true);
    PERFORM outbox.refuse_capture(source, coalesce(
        'it has no column ' || outbox.missing_column(source, array_remove(named, NULL)),
        CASE
            WHEN payload_type.oid = 'oid'::regtype THEN
                format('%I holds the numbers of large objects; store the payload itself, as text (in Hibernate, without @Lob)', payload)
            WHEN payload_type.typcategory <> 'S' AND payload_type.typname NOT IN ('json', 'jsonb', 'bytea') THEN
                format('%I is of type %s, and a payload must be json, jsonb, text or bytea', payload, payload_type.oid::regtype)
            WHEN id_type.typcategory <> 'S' AND id_type.typname <> 'uuid' THEN
                format('%I is of type %s, and an event''s id must be a UUID; leave out id, and each row gets one', id, id_type.oid::regtype)
        END
    ));
    PERFORM outbox.allow_partitions(source, true);
    EXECUTE format(
        'CREATE OR REPLACE TRIGGER _sendoff_capture AFTER INSERT ON %s
         FOR EACH ROW EXECUTE FUNCTION outbox.capture_outbox_row(%L, %L, %L)',
        source, known.name, named, is_binary
    );
    EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER _sendoff_capture', source);
    IF (is_new OR known.fault IS NOT NULL) AND unsent <> 'false' THEN
        EXECUTE format(
            'SELECT count(*) FILTER (WHERE outbox.enqueue_row(the_row, $1, $2, $3, $4, twin, $5))
             FROM (SELECT old_row.*::%1$s AS the_row, %5$s AS twin FROM %4$s %1$s AS old_row WHERE %2$s ORDER BY %3$s OFFSET 0) AS in_order',
            source, unsent, order_by, outbox.without_heirs(source),
            CASE WHEN keys IS NULL THEN 'row_number() OVER (PARTITION BY concat(old_row.*))' ELSE '1' END
        ) INTO copied USING known.name, named, is_binary, keys,
            -- Later rows of their keys may have gone meanwhile.
            CASE WHEN known.fault IS NOT NULL AND key IS NOT NULL THEN '{"sendoff-out-of-order": "true"}'::jsonb END;
    END IF;
    UPDATE outbox.captured_table SET columns = array_remove(named, NULL), fault = NULL, lacks_deletes = false WHERE name = known.name;
    UPDATE outbox.captured_table SET baseline = outbox.capture_state(name) WHERE name = known.name;
    PERFORM outbox.check_capture(known.name);
    RETURN copied;
END $$;
