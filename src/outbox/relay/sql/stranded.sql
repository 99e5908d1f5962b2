-- The lanes with a ready delivery where no poll looks, or may soon be, and the lowest such position.
SELECT destination_id, lane, lowest FROM (
    SELECT destination_id, lane, least(
        (
            SELECT pos FROM outbox.open_row AS d
            WHERE state = 'ready' AND d.destination_id = lane.destination_id AND d.lane = lane.lane AND pos <= floor
            ORDER BY pos
            LIMIT 1
        ),
        (
            SELECT pos FROM outbox.ready_member AS d
            WHERE d.destination_id = lane.destination_id AND d.lane = lane.lane
              AND pos_block <= outbox.block_of(floor) AND pos <= floor
            ORDER BY pos_block, pos
            LIMIT 1
        ),
        (SELECT id FROM outbox.tail LIMIT 1)
    ) AS lowest, floor
    FROM outbox.lane
    WHERE floor > 0
    OFFSET 0
) AS lanes
WHERE lowest <= floor
