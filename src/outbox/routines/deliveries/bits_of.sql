-- A batch has these bits of all its members set, which lets a search for a type pass over most batches without one.
CREATE OR REPLACE FUNCTION outbox.bits_of(type text) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN (1::bigint << (hashtext(type) & 63)) | (1::bigint << (hashtext(type) >> 6 & 63));
