-- $1 event. Each destination with its latest delivery of it, or else the reason why it has none.
WITH delivery AS MATERIALIZED (
    SELECT DISTINCT ON (destination_id) destination_id, id, state FROM outbox.delivery WHERE event_id = $1
    ORDER BY destination_id, id DESC
)
SELECT * FROM (
    SELECT name AS destination, delivery.id AS delivery_id,
           CASE WHEN state IN ('success', 'failed', 'discarded') THEN upper(state) WHEN state IS NOT NULL THEN 'PENDING' END AS status,
           CASE
               WHEN delivery.id IS NOT NULL THEN 'taken'
               WHEN turned_down.version IS NOT NULL THEN 'turned_down'
               WHEN NOT event.type LIKE ANY (patterns) THEN 'other_type'
               WHEN tenant IS NOT NULL AND tenant IS DISTINCT FROM headers ->> 'tenant' THEN 'other_tenant'
               WHEN retired THEN 'retired'
               WHEN d.created_at > event.created_at THEN 'added_later'
               WHEN event.created_at < (SELECT now() - make_interval(secs => retention_secs) FROM outbox.setting) THEN 'unknown'
               ELSE 'not_wanted_then'
           END AS reason,
           CASE WHEN delivery.id IS NULL THEN turned_down.version END AS version,
           (
               SELECT content ->> 'filter' FROM outbox.definition
               WHERE destination_id = d.id AND version = turned_down.version AND delivery.id IS NULL
           ) AS filter
    FROM outbox.event
    CROSS JOIN outbox.destination AS d
    LEFT JOIN delivery ON delivery.destination_id = d.id
    LEFT JOIN outbox.turned_down ON turned_down.event_id = $1 AND turned_down.destination_id = d.id
    WHERE event.id = $1
) AS fate
ORDER BY reason <> 'taken', reason <> 'turned_down', reason IN ('other_type', 'other_tenant'), destination
