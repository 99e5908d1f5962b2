SELECT id FROM (
    SELECT id, created_at, NULL AS pos FROM outbox.event WHERE NOT EXISTS (SELECT FROM outbox.reference WHERE event_id = event.id)
    UNION ALL
    SELECT event_id, created_at, id FROM outbox.lost_entries(0) WHERE (SELECT true FROM outbox.event WHERE event.id = event_id)
) AS lost
GROUP BY id
ORDER BY min(created_at), min(pos), id
