-- Whether an event would reach a destination out of order, given the highest position of its key that is known to have
-- gone there, and the stretch for which that is not known.
CREATE OR REPLACE FUNCTION outbox.is_overtaken(
    of_destination integer, of_event uuid, key text, pos bigint, created_at timestamptz, last_sent bigint,
    unrecorded outbox.unrecorded_purge
) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN pos < last_sent OR key IS NOT NULL AND created_at < (unrecorded).up_to AND pos <= (unrecorded).last_pos
        THEN outbox.has_a_place(of_destination, of_event)
        ELSE false
    END
$$;
