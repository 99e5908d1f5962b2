CREATE OR REPLACE FUNCTION outbox.entries(spans int8multirange) RETURNS SETOF outbox.entry LANGUAGE sql STABLE AS $$
    SELECT entry.*
    FROM unnest(spans) AS span,
    LATERAL (SELECT * FROM outbox.entry WHERE id >= lower(span) AND id < upper(span) ORDER BY id) AS entry
$$;
