-- Locks and gives the record of a table, or of the one whose place it has taken, if that has the name or none is given.
CREATE OR REPLACE FUNCTION outbox.record_of(of_source regclass, wanted_name text) RETURNS outbox.captured_table LANGUAGE plpgsql AS $$
BEGIN
    PERFORM outbox.recover_captures();
    RETURN (
        SELECT captured FROM outbox.captured_table AS captured
        WHERE source = of_source OR outbox.successor_of(captured) = of_source AND name = coalesce(wanted_name, name)
        ORDER BY name LIMIT 1 FOR NO KEY UPDATE
    );
END $$;
