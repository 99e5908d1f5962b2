-- A batch keeps within one block of 256 numbers. So a delivery's batch is found by its id, and batches that overlap
-- can be read in order by sorting one block at a time.
CREATE OR REPLACE FUNCTION outbox.block_of(number bigint) RETURNS bigint LANGUAGE sql IMMUTABLE RETURN number >> 8;
