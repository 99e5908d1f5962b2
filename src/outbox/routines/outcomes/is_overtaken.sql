-- Whether an event would reach a destination out of order, given the highest position of its key that has gone there.
CREATE OR REPLACE FUNCTION outbox.is_overtaken(of_destination integer, of_event uuid, pos bigint, last_sent bigint)
RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN pos < last_sent THEN outbox.has_a_place(of_destination, of_event) ELSE false END
$$;
