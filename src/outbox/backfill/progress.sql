-- $1 a destination's name, $2 a backfill or NULL for its latest few. A backfill's deliveries are those within its ids
-- that have one of its positions. Only the batches at the edge of either need to be unpacked.
SELECT backfill.id, name AS destination, subject, nullif(since, 'epoch') AS "from", out_of_order, actor,
       backfill.created_at, total, filtered_out, gone, CASE WHEN total IS NOT NULL THEN left_out END AS left_out,
       greatest(routed - waiting + unjudged, 0) AS done, reached IS NULL AND waiting = 0 AND unjudged = 0 AS is_done
FROM outbox.backfill
JOIN outbox.destination ON destination.id = destination_id,
LATERAL (
    SELECT (
        SELECT coalesce(sum(CASE
            WHEN block IN (outbox.block_of(first_id), outbox.block_of(last_id)) OR last_pos > backfill.last_pos THEN (
                SELECT count(*) FROM unnest(ids, positions) AS member (id, pos)
                WHERE id BETWEEN first_id AND last_id AND pos <= backfill.last_pos
            )
            ELSE cardinality(ids)
        END), 0)::bigint
        FROM outbox.ready_batch
        WHERE block BETWEEN outbox.block_of(first_id) AND outbox.block_of(last_id) AND destination_id = destination.id
    ) + (
        SELECT count(*) FROM outbox.open_row
        WHERE id BETWEEN first_id AND last_id AND destination_id = destination.id AND pos <= backfill.last_pos
          AND state NOT IN ('failed', 'scheduled')
    ) AS waiting, (
        SELECT count(*) FROM outbox.unsifted WHERE id BETWEEN first_id AND last_id AND left_out_by = backfill.id
    ) AS unjudged
    OFFSET 0
) AS open
WHERE name = $1 AND coalesce(backfill.id = $2, true)
ORDER BY backfill.id DESC
LIMIT 5
