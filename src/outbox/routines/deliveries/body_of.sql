-- What a delivery sends of its event. An amendment supplies the data that capture had to omit.
CREATE OR REPLACE FUNCTION outbox.body_of(of_delivery bigint, of_event uuid)
RETURNS TABLE (payload text, headers jsonb, aggregatetype text) LANGUAGE sql STABLE AS $$
    SELECT coalesce(amended.payload, event.payload)::text,
           CASE WHEN amended.mark IS NULL AND late.mark IS NULL THEN headers
                ELSE coalesce(headers, '{}') - CASE WHEN amended.mark IS NULL THEN '' ELSE 'sendoff-omitted' END
                     || coalesce(amended.mark, '{}') || coalesce(late.mark, '{}')
           END,
           aggregatetype
    FROM outbox.event
    LEFT JOIN LATERAL (
        SELECT payload, '{"sendoff-amended": "true"}'::jsonb AS mark FROM outbox.amendment
        WHERE delivery_id = of_delivery ORDER BY number DESC LIMIT 1
    ) AS amended ON true
    LEFT JOIN LATERAL (
        SELECT '{"sendoff-out-of-order": "true"}'::jsonb AS mark FROM outbox.out_of_order
        WHERE event_id = of_event AND delivery_id = of_delivery LIMIT 1
    ) AS late ON true
    WHERE id = of_event
    LIMIT 1
$$;
