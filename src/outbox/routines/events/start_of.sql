-- SQL_ASCII counts bytes, and would cut a character in two.
CREATE OR REPLACE FUNCTION outbox.start_of(payload json) RETURNS text LANGUAGE sql STABLE
RETURN CASE getdatabaseencoding()
    WHEN 'SQL_ASCII' THEN regexp_replace(left(payload::text, 160), '[^[:ascii:]]+$', '')
    ELSE left(payload::text, 160)
END;
