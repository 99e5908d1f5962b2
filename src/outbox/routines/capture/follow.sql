-- Makes each new row of a home-made outbox an event. The first call also enqueues the rows that meet the condition
-- `unsent`, in the order of `order_by` or else of the primary key, and gives their number.
CREATE OR REPLACE FUNCTION outbox.follow(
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
