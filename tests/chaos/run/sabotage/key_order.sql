-- A key's events are spread over the lanes, and so over the relays.
CREATE OR REPLACE FUNCTION outbox.lane_of(key text, id bigint) RETURNS smallint LANGUAGE sql IMMUTABLE RETURN id % 16;
