-- $1 delivery
WITH revived AS (
    UPDATE outbox.open_delivery
    SET state = 'ready', retry_count = 0, outage_count = 0, waiting_since = now()
    WHERE id = $1 AND state = 'failed'
    RETURNING id, destination_id, lane, pos
), noted AS (
    INSERT INTO outbox.attempt (delivery_id, outcome) SELECT id, 'manual_retry' FROM revived
)
UPDATE outbox.lane SET floor = least(floor, pos - 1)
FROM revived
WHERE lane.destination_id = revived.destination_id AND lane.lane = revived.lane
