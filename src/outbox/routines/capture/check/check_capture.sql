-- Compares a captured table with what the last check saw, records the result, and gives its problem. It writes nothing
-- if nothing has changed.
CREATE OR REPLACE FUNCTION outbox.check_capture(of_capture text) RETURNS text LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    seen record;
    known outbox.captured_table;
    earlier jsonb;
    own_name text;
    fault record;
BEGIN
    -- One statement, so that the notes belong to the state.
    SELECT captured AS known, captured.ctid, outbox.capture_state(name) AS state,
           ARRAY(SELECT note FROM outbox.capture_note AS note WHERE capture = of_capture) AS notes
    INTO seen FROM outbox.captured_table AS captured WHERE name = of_capture;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    known := seen.known;

    IF seen.state -> 'parts' = 'null' THEN
        known.source := NULL;
    ELSIF seen.state IS DISTINCT FROM known.baseline OR seen.notes <> '{}' THEN
        earlier := CASE WHEN known.baseline -> 'copy' = seen.state -> 'copy' THEN known.baseline END;
        -- A column that is left out stays so under a new name.
        known.without := known.without || ARRAY(
            SELECT new.name
            FROM jsonb_populate_recordset(NULL::outbox.captured_column, earlier -> 'columns') AS old
            JOIN jsonb_populate_recordset(NULL::outbox.captured_column, seen.state -> 'columns') AS new USING (number)
            WHERE old.name = ANY (known.without) AND new.name <> ALL (known.without)
        );
        SELECT * INTO fault FROM outbox.capture_fault(
            known, coalesce(earlier, seen.state), seen.state,
            ARRAY(SELECT note FROM unnest(seen.notes) AS note WHERE earlier IS NOT NULL OR kind = 'gap')
        );
        known.fault := coalesce(known.fault, fault.sign);
        known.lacks_deletes := known.lacks_deletes OR fault.loses_rows;
        known.is_mending := known.is_mending AND fault.sign IS NULL;
        known.dropped_columns := ARRAY(
            SELECT unnest(known.dropped_columns)
            UNION SELECT name FROM jsonb_populate_recordset(NULL::outbox.captured_column, earlier -> 'columns') WHERE is_wanted
            EXCEPT SELECT name FROM jsonb_populate_recordset(NULL::outbox.captured_column, seen.state -> 'columns')
            ORDER BY 1
        );
        known.baseline := CASE WHEN known.baseline IS NOT NULL OR known.is_outbox THEN seen.state END;
    END IF;
    own_name := (pg_identify_object('pg_class'::regclass, known.source, 0)).identity;
    IF own_name <> known.table_name AND outbox.successor_of(known) IS NULL THEN
        -- The renaming may be the first step of a rebuild.
        known.earlier_names := array_remove(known.table_name || known.earlier_names, own_name);
        known.table_name := own_name;
    END IF;
    known.problem := outbox.capture_problem(known);

    IF known IS DISTINCT FROM seen.known OR seen.notes <> '{}' THEN
        -- If another check has come first, the next one sees what that missed.
        UPDATE outbox.captured_table
        SET source = known.source, table_name = known.table_name, earlier_names = known.earlier_names, without = known.without,
            dropped_columns = known.dropped_columns, baseline = known.baseline, fault = known.fault,
            lacks_deletes = known.lacks_deletes, is_mending = known.is_mending, problem = known.problem
        WHERE name = of_capture AND ctid = seen.ctid;
        IF FOUND THEN
            DELETE FROM outbox.capture_note WHERE id IN (SELECT id FROM unnest(seen.notes));
        END IF;
    END IF;
    RETURN known.problem;
END $$;
