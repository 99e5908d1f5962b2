
-- Follows a CTE named "chosen", of event ids.
SELECT event.id AS event_id, event.type AS event_type, event.key, event.created_at,
       nullif(substring(headers ->> 'traceparent' FROM '^..-([0-9a-f]{32})-'), repeat('0', 32)) AS trace,
       (
           SELECT coalesce(jsonb_agg(leg), '[]') FROM (
               SELECT delivery.id, name AS destination, last_attempt_at,
                      CASE WHEN state IN ('success', 'discarded', 'failed') THEN upper(state) ELSE 'PENDING' END AS status
               FROM outbox.delivery JOIN outbox.destination ON destination.id = destination_id
               WHERE delivery.event_id = event.id
               ORDER BY state IN ('success', 'discarded'), delivery.id
               LIMIT 20
           ) AS leg
       ) AS deliveries
FROM chosen
JOIN outbox.event USING (id)
