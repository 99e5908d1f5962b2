CREATE OR REPLACE FUNCTION outbox.key_of_row(name text, keys text[], escaped text[], the_row jsonb)
RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    part text;
    value text;
BEGIN
    FOREACH part IN ARRAY keys LOOP
        value := coalesce(the_row ->> part, '');
        name := name || ':' || CASE WHEN part = ANY (escaped) THEN replace(replace(value, E'\\', E'\\\\'), ':', E'\\:') ELSE value END;
    END LOOP;
    RETURN name;
END $$;
