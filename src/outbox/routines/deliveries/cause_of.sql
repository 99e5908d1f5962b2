CREATE OR REPLACE FUNCTION outbox.cause_of(error text) RETURNS text LANGUAGE sql STABLE
RETURN left(encode(sha256(convert_to(outbox.error_pattern(error), 'UTF8')), 'hex'), 16);
