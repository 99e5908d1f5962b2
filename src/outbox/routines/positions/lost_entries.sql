-- The rows of the log from a position on that are neither in the tail nor in a batch, so that nothing would ever read
-- them. Only blocks whose counts disagree are looked into.
CREATE OR REPLACE FUNCTION outbox.lost_entries(from_id bigint) RETURNS SETOF outbox.log LANGUAGE sql STABLE
SET enable_seqscan = on SET enable_nestloop = on SET jit = off AS $$
    WITH routed AS NOT MATERIALIZED (
        SELECT * FROM outbox.log WHERE NOT id <@ (SELECT ahead FROM outbox.round ORDER BY number DESC LIMIT 1)
    ), batch AS NOT MATERIALIZED (
        SELECT block, ids FROM outbox.ready_batch UNION ALL SELECT block, ids FROM outbox.sent_batch
    )
    SELECT entry.*
    FROM (
        SELECT block FROM (
            SELECT outbox.block_of(id), 1 FROM routed WHERE id >= outbox.block_of(from_id) * 256
            UNION ALL
            SELECT block, -cardinality(ids) FROM batch WHERE block >= outbox.block_of(from_id)
        ) AS counted (block, count)
        GROUP BY block
        HAVING sum(count) > 0
    ) AS odd,
    LATERAL (
        SELECT * FROM routed
        WHERE id BETWEEN odd.block * 256 AND odd.block * 256 + 255
          AND id <> ALL (ARRAY(SELECT unnest(ids) FROM batch WHERE block = odd.block))
        OFFSET 0
    ) AS entry
$$;
