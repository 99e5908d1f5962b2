-- Adds a copy of these entries for each destination after the first, and gives the copies' ids. Those of one
-- destination are drawn together, so that they fill its batches.
CREATE OR REPLACE FUNCTION outbox.copy_entries(taken int8multirange) RETURNS int8multirange LANGUAGE plpgsql AS $$
DECLARE
    copies int8multirange;
BEGIN
    -- A round that a crash undoes is repeated with the same result, unless it drew ids.
    SET LOCAL synchronous_commit TO DEFAULT;
    PERFORM outbox.catch_up_position() WHERE outbox.is_position_behind();
    WITH added AS (
        INSERT INTO outbox.log
            (id, event_id, created_at, waiting_since, due_at, pos, destination_id, payload_bytes, event_address, type, key)
        SELECT nextval('outbox.position'), *
        FROM (
            SELECT event_id, created_at, waiting_since, due_at, id, further, payload_bytes, event_address, type, key
            FROM outbox.entries(taken) AS entry,
                 unnest((SELECT destinations[2:] FROM outbox.known_route WHERE route = entry.route)) AS further
            ORDER BY further, id
        ) AS ordered
        RETURNING id
    )
    SELECT coalesce(range_agg(int8range(id, id + 1)), '{}') INTO copies FROM added;
    RETURN copies;
END $$;

REVOKE ALL ON FUNCTION outbox.copy_entries FROM PUBLIC;
