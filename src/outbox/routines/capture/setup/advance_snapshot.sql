-- Enqueues the next rows of a snapshot, and says whether there may be more.
--
-- The rows stay locked until the commit, so a change to one comes either before it is read or after its event. A step
-- waits for a writer only while it holds no row, and so can never deadlock one.
CREATE OR REPLACE FUNCTION outbox.advance_snapshot(of_source regclass) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = '500ms' SET row_security = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO' SET IntervalStyle = 'iso_8601' SET extra_float_digits = 1 SET bytea_output = 'hex' AS $$
DECLARE
    job outbox.captured_table;
    keys text[] := outbox.primary_key_of(of_source);
    relation text := concat(outbox.without_heirs(of_source), ' ', of_source);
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
        RAISE invalid_parameter_value USING MESSAGE = format('The primary key of %s has changed. Call outbox.snapshot again.', of_source);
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
            list, relation, past_start
        ) INTO last USING job.snapshot_reached, size;
        IF last IS NULL THEN
            UPDATE outbox.captured_table
            SET snapshot_ended_at = now(), fault = CASE WHEN NOT is_mending THEN fault END, is_mending = false,
                -- enqueue_vanished knew every key that was ever sent, unless some have been purged.
                lacks_deletes = lacks_deletes AND NOT (is_mending AND extract(epoch FROM now() - created_at) < (SELECT retention_secs FROM outbox.setting))
            WHERE source = of_source;
            RETURN false;
        END IF;
        BEGIN
            EXECUTE format(
                'SELECT count(outbox.enqueue_rows($3 || ''.snapshot'', outbox.key_of_row($3, $4, $5, after), $4, NULL, after)::text)
                 FROM (
                     SELECT outbox.row_as_json(the_row, $6, $7, $8, $9, $10) AS after
                     FROM (
                         SELECT locked.*::%2$s AS the_row FROM %6$s AS locked
                         WHERE %3$s AND (%1$s) <= (SELECT * FROM jsonb_to_record($2) AS bound (%4$s))
                         ORDER BY %1$s FOR SHARE %5$s
                     ) AS chunk
                     OFFSET 0
                 ) AS converted',
                list, of_source, past_start, bound, CASE WHEN size > 1 THEN 'NOWAIT' END, relation
            ) INTO taken
            USING job.snapshot_reached, last, job.name, keys, outbox.escaped_key_parts(of_source), job.sent, job.unsent,
                  CASE WHEN job.origin = of_source THEN job.origin END, job.without_numbers, job.columns IS NULL;
            UPDATE outbox.captured_table SET snapshot_reached = last, snapshot_rows = snapshot_rows + taken WHERE source = of_source;
            RETURN true;
        EXCEPTION WHEN lock_not_available THEN
            NULL;
        END;
    END LOOP;
    RETURN true;
END $$;
