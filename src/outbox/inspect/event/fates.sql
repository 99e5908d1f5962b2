-- $1 event. Each destination with its latest delivery of it, or else the reason why it has none.
WITH delivery AS MATERIALIZED (
    SELECT DISTINCT ON (destination_id) destination_id, id, state FROM outbox.delivery WHERE event_id = $1
    ORDER BY destination_id, id DESC
), recorded AS MATERIALIZED (
    SELECT DISTINCT ON (destination_id) destination_id, outcome FROM outbox.outcome WHERE event_id = $1
    ORDER BY destination_id, is_had DESC
)
SELECT * FROM (
    SELECT name AS destination, CASE WHEN state <> 'new' THEN delivery.id END AS delivery_id,
           CASE WHEN state IN ('success', 'failed', 'discarded') THEN upper(state) WHEN state IS NOT NULL THEN 'PENDING' END AS status,
           CASE
               WHEN delivery.id IS NOT NULL THEN 'taken'
               WHEN outcome = 'filtered_out' THEN 'turned_down'
               WHEN (SELECT is_assumed FROM outbox.purged WHERE event_id = $1 AND destination_id = d.id) THEN 'unknown'
               WHEN outcome = 'purged' THEN outcome
               WHEN erased_at IS NOT NULL THEN 'erased'
               WHEN outcome IS NOT NULL THEN outcome
               WHEN NOT outbox.takes(patterns, NULL, event.type, NULL) THEN 'other_type'
               WHEN NOT outbox.takes(patterns, tenant, event.type, headers ->> 'tenant') THEN 'other_tenant'
               WHEN retired THEN 'retired'
               WHEN d.created_at > event.created_at THEN 'added_later'
               WHEN (SELECT count(*) FROM outbox.reference WHERE event_id = $1) = 0 OR EXISTS (
                   SELECT FROM outbox.log WHERE event_id = $1 AND (SELECT 1 FROM outbox.logged WHERE id = log.id LIMIT 1) IS NULL
                     AND NOT id <@ (SELECT ahead FROM outbox.round ORDER BY number DESC LIMIT 1)
               ) THEN 'lost'
               ELSE 'not_wanted_then'
           END AS reason,
           skipped.version,
           (SELECT content ->> 'filter' FROM outbox.definition WHERE destination_id = d.id AND version = skipped.version) AS filter
    FROM outbox.event
    CROSS JOIN outbox.destination AS d
    LEFT JOIN delivery ON delivery.destination_id = d.id
    LEFT JOIN recorded ON recorded.destination_id = d.id
    LEFT JOIN outbox.skipped ON skipped.event_id = $1 AND skipped.destination_id = d.id AND outcome = 'filtered_out'
    WHERE event.id = $1
) AS fate
ORDER BY reason <> 'taken', reason NOT IN ('left_out', 'turned_down', 'purged'), reason IN ('other_type', 'other_tenant'), destination
