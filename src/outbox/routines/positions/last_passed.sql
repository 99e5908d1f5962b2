-- The highest position that a cursor of the router has passed.
CREATE OR REPLACE FUNCTION outbox.last_passed(ahead int8multirange) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN upper(int8multirange(int8range(0, upper(ahead))) - ahead) - 1;
