-- A lane's lowest ready position above its floor, among the rows and among the members of batches.
CREATE OR REPLACE FUNCTION outbox.lowest_ready(of_destination integer, of_lane smallint, above bigint)
RETURNS TABLE (lowest_row bigint, lowest_member bigint) LANGUAGE sql STABLE AS $$
    SELECT (
        SELECT pos FROM outbox.open_row
        WHERE state = 'ready' AND destination_id = of_destination AND lane = of_lane AND pos > above
        ORDER BY pos
        LIMIT 1
    ), (
        SELECT pos FROM outbox.ready_member
        WHERE destination_id = of_destination AND lane = of_lane AND pos_block >= outbox.block_of(above) AND last_pos > above
        ORDER BY pos_block, pos
        LIMIT 1
    )
    OFFSET 0
$$;
