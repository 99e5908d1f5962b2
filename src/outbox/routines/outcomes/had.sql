-- The rows of outbox.outcome that one destination has had, apart from the tail, in a form for reading them all.
CREATE OR REPLACE FUNCTION outbox.had(of_destination integer)
RETURNS TABLE (event_id uuid, key text, pos bigint, is_delivered boolean, version integer) LANGUAGE sql STABLE AS $$
    SELECT event_id, key, coalesce(pos, id), is_delivered, version
    FROM (
        SELECT unnest(ids), false, NULL::integer FROM outbox.ready_batch WHERE destination_id = of_destination
        UNION ALL
        SELECT unnest(ids), true, version FROM outbox.sent_batch WHERE destination_id = of_destination
    ) AS member (id, is_delivered, version)
    JOIN outbox.log USING (id)
    UNION ALL
    SELECT event_id, key, coalesce(first_pos, pos), false, NULL FROM outbox.open_row WHERE destination_id = of_destination
    UNION ALL
    SELECT event_id, key, coalesce(first_pos, id), discard_reason IS NULL, version FROM outbox.finished_delivery
    WHERE destination_id = of_destination
    UNION ALL
    SELECT event_id, NULL, NULL, false, NULL FROM outbox.purged WHERE destination_id = of_destination
$$;
