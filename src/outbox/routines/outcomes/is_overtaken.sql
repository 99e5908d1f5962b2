-- Whether an event would reach a destination out of order, given the highest position of its key that is known to have
-- gone there, and the time up to which that is not known.
CREATE OR REPLACE FUNCTION outbox.is_overtaken(
    of_destination integer, of_event uuid, key text, pos bigint, created_at timestamptz, last_sent bigint, unknown_up_to timestamptz
) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN pos < last_sent OR key IS NOT NULL AND created_at < unknown_up_to THEN outbox.has_a_place(of_destination, of_event)
        ELSE false
    END
$$;
