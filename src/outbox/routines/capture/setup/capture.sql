-- `without` and `operations` stay as they were unless they are given, so that no call reveals a column by omission.
CREATE OR REPLACE FUNCTION outbox.capture(
    source regclass, columns text[] DEFAULT NULL, name text DEFAULT NULL, without text[] DEFAULT NULL, operations text[] DEFAULT NULL
) RETURNS void LANGUAGE plpgsql SET lock_timeout = '3s' AS $$
DECLARE
    is_replaced boolean := NOT EXISTS (SELECT FROM outbox.captured_table AS captured WHERE captured.source = capture.source);
    known outbox.captured_table := outbox.admit_table(source, name, false);
    -- In a table that has been rebuilt, a column that is left out may have another name.
    missing text := outbox.missing_column(source, columns || coalesce(without, CASE WHEN is_replaced THEN known.without END));
    problem text;
BEGIN
    without := coalesce(without, known.without);
    operations := coalesce(lower(operations::text)::text[], known.operations);
    PERFORM outbox.refuse_capture(source, CASE
        WHEN missing IS NOT NULL THEN format('it has no column %s; give its present names in columns or without', missing)
        WHEN without && outbox.primary_key_of(source) THEN 'its primary key names its events, and cannot be left out'
        WHEN without && columns THEN 'a column is named both in columns and in without'
        WHEN operations = '{}' OR NOT operations <@ '{insert,update,delete}' THEN 'its operations must be some of insert, update and delete'
    END);
    UPDATE outbox.captured_table AS captured
    SET columns = capture.columns, without = capture.without,
        operations = ARRAY(SELECT one FROM unnest('{insert,update,delete}'::text[]) AS one WHERE one = ANY (capture.operations))
    WHERE captured.name = known.name;
    PERFORM outbox.install_triggers(known.name);
    problem := outbox.check_capture(known.name);
    IF problem IS NOT NULL THEN
        RAISE WARNING '%', problem;
    END IF;
END $$;
