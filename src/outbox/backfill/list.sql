-- Follows past.sql. $5 the backfill. Large parts are quicker, but all destinations' filters share one queue.
, size AS (
    SELECT CASE WHEN is_filtered THEN 1000 ELSE 4000 END AS events FROM target
), part AS (
    INSERT INTO outbox.backfill_part (backfill_id, first_pos, positions, event_ids)
    SELECT $5, min(pos), array_agg(pos), array_agg(event_id)
    FROM (SELECT *, (row_number() OVER (ORDER BY pos) - 1) / (SELECT events FROM size) AS number FROM past) AS ordered
    GROUP BY number
    ON CONFLICT DO NOTHING
    RETURNING first_pos, cardinality(positions) AS size, (SELECT max(pos) FROM unnest(positions) AS pos) AS last_pos
)
UPDATE outbox.backfill SET (total, reached, last_pos) = (
    SELECT coalesce(sum(size), 0), coalesce(min(first_pos), 0), max(last_pos) FROM part
)
WHERE id = $5 AND total IS NULL
