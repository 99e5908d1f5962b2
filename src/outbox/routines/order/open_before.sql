-- Gives a row if a key has an open delivery before a position. Whatever is read out of turn must have none. The last
-- two arguments are those that outbox.lowest_ready gives for its lane, and usually spare it the search.
CREATE OR REPLACE FUNCTION outbox.open_before(
    of_destination integer, of_lane smallint, of_key text, before bigint, lowest_row bigint, lowest_member bigint
) RETURNS SETOF bigint LANGUAGE sql STABLE AS $$
    (SELECT id FROM outbox.held(of_destination, of_key) WHERE pos < before ORDER BY pos LIMIT 1)
    UNION ALL
    (
        -- With an equal key, the planner might walk the primary key for the order.
        SELECT id FROM outbox.open_row
        WHERE lowest_row < before AND key <> '' AND key BETWEEN of_key AND of_key
          AND (pos < before AND destination_id = of_destination AND state = 'ready') IS TRUE
        ORDER BY key, id
        LIMIT 1
    )
    UNION ALL
    (
        -- No id in the log is below its position.
        SELECT id FROM outbox.log AS earlier
        WHERE lowest_member < before AND key <> '' AND (key, id) >= (of_key, lowest_member) AND key <= of_key
          AND coalesce(pos, id) < before AND coalesce(destination_id, of_destination) = of_destination
          AND (
              SELECT true FROM outbox.ready_batch
              WHERE destination_id = of_destination AND lane = of_lane
                AND pos_block = outbox.block_of(coalesce(earlier.pos, earlier.id))
                AND last_pos >= coalesce(earlier.pos, earlier.id) AND earlier.id = ANY (ids)
              LIMIT 1
          )
        ORDER BY key, id
        LIMIT 1
    )
    LIMIT 1
$$;
