-- Takes out of the log the entries that are delayed or that no destination wants. Gives the former's destinations.
-- `firsts` has the first destination of each of the `routes`, which are in rising order.
CREATE OR REPLACE FUNCTION outbox.set_aside(taken int8multirange, routes text[], firsts integer[]) RETURNS integer[]
LANGUAGE plpgsql AS $$
DECLARE
    destinations integer[];
BEGIN
    WITH gone AS (
        DELETE FROM outbox.entry WHERE id = ANY (ARRAY(
            SELECT id FROM outbox.entries(taken)
            WHERE due_at IS NOT NULL OR coalesce(destination_id, firsts[width_bucket(route, routes)]) IS NULL
        ))
        RETURNING *, coalesce(destination_id, firsts[width_bucket(route, routes)]) AS destination
    ), unwanted AS (
        INSERT INTO outbox.unrouted SELECT event_id, id, created_at, type, key, tenant FROM gone WHERE destination IS NULL
    ), delayed AS (
        INSERT INTO outbox.delay SELECT event_id, due_at, id FROM gone WHERE due_at IS NOT NULL AND destination_id IS NULL
        ON CONFLICT DO NOTHING
    ), scheduled AS (
        INSERT INTO outbox.open_row
            (id, pos, destination_id, lane, state, due_at, event_id, type, key, created_at, waiting_since, payload_bytes)
        SELECT id, coalesce(pos, id), destination, outbox.lane_of(key, id), 'scheduled', due_at, event_id, type, key,
               created_at, due_at, payload_bytes
        FROM gone
        WHERE destination IS NOT NULL
        RETURNING destination_id
    )
    SELECT array_agg(DISTINCT destination_id) INTO destinations FROM scheduled;
    RETURN destinations;
END $$;

REVOKE ALL ON FUNCTION outbox.set_aside FROM PUBLIC;
