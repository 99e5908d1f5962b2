-- $1 backfills that have been routed, $2 their destinations, $3 their events. Counts the events that are on their way to
-- some destination, and those left out for some, with the names of those destinations.
WITH left_out AS MATERIALIZED (
    SELECT event_id, destination_id FROM outbox.skipped WHERE destination_id = ANY ($2) AND left_out_by = ANY ($1)
    UNION ALL
    SELECT event_id, destination_id FROM outbox.unsifted WHERE destination_id = ANY ($2) AND left_out_by = ANY ($1)
)
SELECT (
    SELECT count(*) FROM unnest($3::uuid[]) AS routed (id)
    WHERE CASE WHEN id IN (SELECT event_id FROM left_out) THEN (
        SELECT true FROM outbox.outcome
        WHERE event_id = routed.id AND (destination_id = ANY ($2) AND is_had) IS TRUE
          AND (event_id, destination_id) NOT IN (TABLE left_out)
        LIMIT 1
    ) ELSE (SELECT 1 FROM outbox.unrouted WHERE event_id = routed.id) IS NULL END
) AS events, (SELECT count(DISTINCT event_id) FROM left_out) AS left_out,
ARRAY(SELECT name FROM outbox.destination WHERE id IN (SELECT destination_id FROM left_out) ORDER BY name) AS left_out_for,
EXISTS (SELECT FROM outbox.destination WHERE id = ANY ($2) AND is_filtered) AS meets_filter
