-- A captured table as the catalogue has it. Two states are comparable if they have the same `copy`.
CREATE OR REPLACE FUNCTION outbox.capture_state(of_capture text) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN jsonb_build_object(
        'copy', outbox.this_copy(),
        'key', (
            SELECT jsonb_build_array(conkey, condeferrable) FROM outbox.captured_table JOIN pg_constraint ON conrelid = source
            WHERE name = of_capture AND contype = 'p'
        ),
        'columns', (SELECT jsonb_agg(own ORDER BY number) FROM outbox.captured_column AS own WHERE capture = of_capture),
        'parts', (SELECT jsonb_agg(own ORDER BY oid) FROM outbox.captured_part AS own WHERE capture = of_capture)
    );
END $$;
