-- $1 backfills, or NULL for all. Gives the oldest unfinished backfill of each destination for which one of those is unfinished.
SELECT DISTINCT ON (destination_id) id, destination_id, is_listed, reached, date_part('epoch', now() - created_at) AS age_secs
FROM outbox.backfill
WHERE reached IS NOT NULL AND (
    $1::bigint[] IS NULL OR destination_id IN (SELECT destination_id FROM outbox.backfill WHERE id = ANY ($1) AND reached IS NOT NULL)
)
ORDER BY destination_id, id
