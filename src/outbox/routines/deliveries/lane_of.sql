CREATE OR REPLACE FUNCTION outbox.lane_of(key text, pos bigint, lanes smallint) RETURNS smallint LANGUAGE sql IMMUTABLE
RETURN coalesce(hashtext(key) & 2147483647, pos) % lanes;

-- A key hashes to one of its destination's 16 lanes. That number never changes, or a key could overtake itself.
CREATE OR REPLACE FUNCTION outbox.lane_of(key text, id bigint) RETURNS smallint LANGUAGE sql IMMUTABLE
RETURN coalesce(hashtext(key) & 2147483647, id) % 16;
