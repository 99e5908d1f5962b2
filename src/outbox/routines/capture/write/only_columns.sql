CREATE OR REPLACE FUNCTION outbox.only_columns(whole jsonb, columns text[]) RETURNS jsonb LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    RETURN (SELECT coalesce(jsonb_object_agg(name, whole -> name), '{}') FROM unnest(columns) AS name WHERE whole ? name);
END $$;
