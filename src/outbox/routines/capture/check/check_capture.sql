-- Compares a captured table with what the last check saw, records the result, and gives its problem. It writes nothing
-- if nothing has changed.
CREATE OR REPLACE FUNCTION outbox.check_capture(of_capture text) RETURNS text LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    seen record;
    known outbox.captured_table;
    earlier jsonb;
    sign text;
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
        sign := outbox.capture_fault(
            known, coalesce(earlier, seen.state), seen.state,
            ARRAY(SELECT note FROM unnest(seen.notes) AS note WHERE earlier IS NOT NULL OR kind = 'gap')
        );
        known.fault := coalesce(known.fault, sign);
        known.is_mending := known.is_mending AND sign IS NULL;
        known.baseline := CASE WHEN known.baseline IS NOT NULL OR known.is_outbox THEN seen.state END;
    END IF;
    known.problem := outbox.capture_problem(known);

    IF known IS DISTINCT FROM seen.known OR seen.notes <> '{}' THEN
        -- If another check has come first, the next one sees what that missed.
        UPDATE outbox.captured_table
        SET source = known.source, without = known.without, baseline = known.baseline, fault = known.fault,
            is_mending = known.is_mending, problem = known.problem
        WHERE name = of_capture AND ctid = seen.ctid;
        IF FOUND THEN
            DELETE FROM outbox.capture_note WHERE id IN (SELECT id FROM unnest(seen.notes));
        END IF;
    END IF;
    RETURN known.problem;
END $$;
