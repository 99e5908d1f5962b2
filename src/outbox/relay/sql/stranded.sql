-- The lanes with a ready delivery where no poll looks, and the lowest such position.
SELECT destination_id, lane, lowest.pos
FROM outbox.lane,
LATERAL (
    SELECT pos FROM outbox.open_delivery AS d
    WHERE state = 'ready' AND d.destination_id = lane.destination_id AND d.lane = lane.lane AND pos <= floor
    ORDER BY pos
    LIMIT 1
) AS lowest
