-- No call reveals a column by omission: `without` adds to its list, and what is not given stays as it was. Only a call that
-- makes none of the three choices goes back to all columns.
CREATE OR REPLACE FUNCTION outbox.capture(
    source regclass, columns text[] DEFAULT NULL, name text DEFAULT NULL, without text[] DEFAULT NULL, operations text[] DEFAULT NULL
) RETURNS void LANGUAGE plpgsql SET lock_timeout = '3s' AS $$
DECLARE
    known outbox.captured_table := outbox.admit_table(source, name, false);
    missing text;
    revealed text;
    problem text;
BEGIN
    columns := coalesce(columns, CASE WHEN without IS NOT NULL OR operations IS NOT NULL THEN known.columns END);
    missing := coalesce(outbox.missing_column(source, columns || without), CASE WHEN without IS NULL THEN outbox.lost_column(known, source) END);
    without := CASE WHEN without = '{}' THEN without ELSE ARRAY(SELECT DISTINCT unnest(known.without || without) ORDER BY 1) END;
    operations := coalesce(lower(operations::text)::text[], known.operations);
    PERFORM outbox.refuse_capture(source, CASE
        WHEN missing IS NOT NULL THEN format('it has no column %s; give its present names in columns or without', missing)
        WHEN without && outbox.primary_key_of(source) THEN 'its primary key names its events, and cannot be left out'
        WHEN without && columns THEN 'a column is named both in columns and in without; without => ''{}'' clears that list'
        WHEN operations = '{}' OR NOT operations <@ '{insert,update,delete}' THEN 'its operations must be some of insert, update and delete'
    END);
    UPDATE outbox.captured_table AS captured
    SET columns = capture.columns, without = capture.without,
        operations = ARRAY(SELECT one FROM unnest('{insert,update,delete}'::text[]) AS one WHERE one = ANY (capture.operations))
    WHERE captured.name = known.name;
    PERFORM outbox.install_triggers(known.name);

    SELECT string_agg(quote_ident(own.name), ', ' ORDER BY number) INTO revealed FROM outbox.captured_column AS own
    WHERE own.capture = known.name AND is_wanted AND own.name = ANY (known.unsent);
    IF revealed IS NOT NULL THEN
        RAISE WARNING '% now also sends %. A row that exists gets that with its next change, or with a snapshot.', source, revealed;
    END IF;
    problem := outbox.check_capture(known.name);
    IF problem IS NOT NULL THEN
        RAISE WARNING '%', problem;
    END IF;
END $$;
