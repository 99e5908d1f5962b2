-- The key itself, unless it is too long for an event or has a control character.
CREATE OR REPLACE FUNCTION outbox.fitted_key(key text) RETURNS text LANGUAGE sql STABLE
RETURN CASE
    WHEN key ~ E'[\\x01-\\x1f\\x7f]' OR length(key) > 255
        THEN regexp_replace(left(key, 190), E'[\\x01-\\x1f\\x7f]', '_', 'g') || '#' || encode(sha256(convert_to(key, 'UTF8')), 'hex')
    ELSE key
END;
