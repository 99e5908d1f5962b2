CREATE OR REPLACE FUNCTION outbox.key_of_row(name text, keys text[], the_row jsonb) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    part text;
BEGIN
    FOREACH part IN ARRAY keys LOOP
        name := name || ':' || coalesce(the_row ->> part, '');
    END LOOP;
    RETURN name;
END $$;
