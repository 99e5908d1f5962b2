-- $1 and $2 the first and last block, $3 destinations and $4 their locked lanes. Makes one batch of each lane's
-- batches in a block.
WITH parts AS (
    DELETE FROM outbox.ready_batch WHERE ctid = ANY (ARRAY(
        SELECT unnest(array_agg(ctid)) FROM outbox.ready_batch
        WHERE block BETWEEN $1 AND $2
          AND ((destination_id, lane) IN (SELECT * FROM unnest($3::integer[], $4::smallint[]))) IS TRUE
        GROUP BY destination_id, lane, block, pos_block
        HAVING count(*) > 1
    ))
    RETURNING *
)
INSERT INTO outbox.ready_batch (
    destination_id, lane, block, pos_block, last_pos, type_bits, first_created, last_created,
    waiting_since, ids, positions, waits
)
SELECT destination_id, lane, block, pos_block, max(last_pos), bit_or(type_bits), min(first_created), max(last_created),
       min(since), array_agg(id), array_agg(pos), array_agg(since)
FROM parts, unnest(ids, positions, waits) AS member (id, pos, since)
GROUP BY 1, 2, 3, 4
