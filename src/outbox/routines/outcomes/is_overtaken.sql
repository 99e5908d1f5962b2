-- Whether an event would arrive out of order, given the highest position of its key that has gone. One that is still
-- delayed has no place in its key's line yet.
CREATE OR REPLACE FUNCTION outbox.is_overtaken(of_event uuid, pos bigint, last_sent bigint) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN pos < last_sent THEN NOT outbox.is_delayed(of_event) ELSE false END
$$;
