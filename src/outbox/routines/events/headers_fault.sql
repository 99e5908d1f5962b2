CREATE OR REPLACE FUNCTION outbox.headers_fault(headers jsonb) RETURNS text LANGUAGE sql IMMUTABLE STRICT
RETURN CASE
    WHEN jsonb_typeof(headers) <> 'object' THEN 'the headers must be a JSON object of strings'
    WHEN octet_length(headers::text) > 8192 THEN
        'the headers have ' || octet_length(headers::text)::text || ' bytes; the limit is 8192'
    ELSE (
        SELECT 'header ' || to_json(left(key, 60))::text || ' must have a name of at most 255 letters, digits, '
            || '"-", "_" or ".", and a string value without control characters'
        FROM jsonb_each(headers)
        WHERE key !~ '^[A-Za-z0-9_.-]{1,255}$' OR jsonb_typeof(value) <> 'string' OR value #>> '{}' ~ '[\x01-\x1f\x7f]'
        LIMIT 1
    )
END;
