-- $1 destination, $2 lanes, $3 whether the log's tail has been routed. Only then can a scheduled delivery join its key's
-- line, at the position that its event got when it came due. A waiting one keeps its place. A stuck one is never woken:
-- it is attempted from where it waits.
WITH due AS MATERIALIZED (
    SELECT id, CASE WHEN state = 'scheduled' THEN coalesce(placed.pos, nextval('outbox.position')) ELSE earliest.pos END AS pos
    FROM unnest($2::smallint[]) AS held (lane),
    LATERAL (
        SELECT id, pos, state, event_id FROM outbox.open_row
        WHERE destination_id = $1 AND lane = held.lane AND outage_count = 0 AND due_at <= now()
          AND (state = 'waiting' OR $3 AND (SELECT 1 FROM outbox.unsifted WHERE id = open_row.id) IS NULL)
        ORDER BY due_at, id
        LIMIT 1000
    ) AS earliest
    -- One that no position is coming for, as after an upgrade or a change by hand, draws its own.
    LEFT JOIN LATERAL (
        SELECT pos, pos IS NULL AND due_at <= now() AS is_awaited FROM outbox.delay
        WHERE state = 'scheduled' AND event_id = earliest.event_id
        LIMIT 1
    ) AS placed ON true
    WHERE is_awaited IS NOT TRUE
), woken AS (
    UPDATE outbox.open_row
    SET state = 'ready', due_at = NULL, pos = ((SELECT jsonb_object_agg(id, pos) FROM due) -> id::text)::bigint
    WHERE id = ANY (ARRAY(SELECT id FROM due))
    RETURNING lane, pos
)
UPDATE outbox.lane SET floor = least(floor, (SELECT min(pos) - 1 FROM woken WHERE woken.lane = lane.lane))
WHERE destination_id = $1 AND lane = ANY ($2)
