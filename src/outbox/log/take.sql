-- $1 deliveries in rising order. Takes them out of their ready batches, and gives each as a `member`, where n is its
-- place in $1. What is left of a batch is put back.
WITH touched AS (
    DELETE FROM outbox.ready_batch
    WHERE block = ANY (ARRAY(SELECT DISTINCT outbox.block_of(id) FROM (SELECT unnest($1::bigint[]) AS id) AS wanted))
      AND (SELECT true FROM (SELECT unnest(ids) AS id) AS own WHERE $1[width_bucket(id, $1)] = id LIMIT 1)
    RETURNING *
), unpacked AS MATERIALIZED (
    SELECT *, width_bucket(id, $1) AS n
    FROM (
        SELECT destination_id, lane, block, pos_block, last_pos AS batch, type_bits, first_created, last_created,
               unnest(ids) AS id, unnest(positions) AS pos, unnest(waits) AS waiting_since
        FROM touched
    ) AS each
), kept AS (
    INSERT INTO outbox.ready_batch (
        destination_id, lane, block, pos_block, last_pos, type_bits, first_created, last_created,
        waiting_since, ids, positions, waits
    )
    SELECT destination_id, lane, block, pos_block, max(pos), type_bits, first_created, last_created,
           min(waiting_since), array_agg(id), array_agg(pos), array_agg(waiting_since)
    FROM unpacked
    WHERE $1[n] IS DISTINCT FROM id
    GROUP BY 1, 2, 3, 4, batch, 6, 7, 8
), member AS NOT MATERIALIZED (
    SELECT * FROM unpacked WHERE $1[n] = id
)
