-- A row that jsonb cannot hold gives its key alone, and the reason under the name "", which no column has.
CREATE OR REPLACE FUNCTION outbox.row_as_json(the_row anyelement, source regclass, columns text[]) RETURNS jsonb LANGUAGE plpgsql AS $$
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
END $$;
