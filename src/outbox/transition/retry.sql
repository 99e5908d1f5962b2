-- $1 deliveries. The state is tested in a way that leaves the planner no index but the primary key.
WITH revived AS (
    UPDATE outbox.open_row
    SET state = 'ready', retry_count = 0, outage_count = 0, cause = NULL, waiting_since = now()
    WHERE id = ANY ($1) AND (state = 'failed') IS TRUE
    RETURNING id, destination_id, lane, pos
), noted AS (
    INSERT INTO outbox.attempt (delivery_id, outcome) SELECT id, 'manual_retry' FROM revived
), nudged AS (
    INSERT INTO outbox.nudge (destination_id) SELECT DISTINCT destination_id FROM revived
), per_lane AS MATERIALIZED (
    SELECT destination_id, lane, min(pos) FROM revived GROUP BY destination_id, lane
), lowered AS (
    UPDATE outbox.lane SET floor = least(floor, per_lane.min - 1)
    FROM per_lane
    WHERE lane.destination_id = per_lane.destination_id AND lane.lane = per_lane.lane
)
SELECT id FROM revived
