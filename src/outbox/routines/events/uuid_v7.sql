-- Time-ordered ids keep inserts at the right edge of the index. This is a version 4 UUID with its first
-- 48 bits replaced by Unix milliseconds and its version digit by 7.
CREATE OR REPLACE FUNCTION outbox.uuid_v7() RETURNS uuid LANGUAGE sql VOLATILE
RETURN (
    lpad(to_hex((date_part('epoch', clock_timestamp()) * 1000)::bigint), 12, '0')
    || '7' || substr(gen_random_uuid()::text, 16)
)::uuid;
