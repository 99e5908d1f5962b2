-- Puts these entries in ready batches, or sets them aside, and gives the destinations that have work from them.
CREATE OR REPLACE FUNCTION outbox.place(
    taken int8multirange, routes text[], firsts integer[], has_filter boolean, has_odd boolean, of_epoch bigint
) RETURNS integer[] LANGUAGE plpgsql AS $$
DECLARE
    busy integer[];
BEGIN
    IF has_filter THEN
        INSERT INTO outbox.unsifted (id, pos, event_id, destination_id, version, payload_bytes, lane)
        SELECT entry.id, coalesce(pos, entry.id), event_id, target.id, version, payload_bytes, outbox.lane_of(key, entry.id)
        FROM outbox.entries(taken) AS entry,
        LATERAL (
            SELECT destination_id AS id, version FROM outbox.subscriptions(of_epoch)
            WHERE destination_id = coalesce(entry.destination_id, firsts[width_bucket(route, routes)]) AND is_filtered
            LIMIT 1
        ) AS target;
    END IF;
    IF has_odd THEN
        busy := outbox.set_aside(taken, routes, firsts);
    END IF;
    WITH packed AS (
        INSERT INTO outbox.ready_batch (
            destination_id, lane, block, pos_block, last_pos, type_bits, first_created, last_created,
            waiting_since, ids, positions, waits
        )
        SELECT destination, lane, outbox.block_of(id), outbox.block_of(pos), max(pos), bit_or(outbox.bits_of(type)),
               min(created_at), max(created_at), min(since), array_agg(id), array_agg(pos), array_agg(since)
        FROM (
            SELECT id, coalesce(pos, id) AS pos, type, created_at, coalesce(waiting_since, created_at) AS since,
                   coalesce(destination_id, firsts[width_bucket(route, routes)]) AS destination,
                   outbox.lane_of(key, id) AS lane
            FROM outbox.entries(taken)
        ) AS delivery
        GROUP BY 1, 2, 3, 4
        RETURNING destination_id
    )
    SELECT busy || array_agg(DISTINCT destination_id) INTO busy FROM packed;
    RETURN busy;
END $$;

REVOKE ALL ON FUNCTION outbox.place FROM PUBLIC;
