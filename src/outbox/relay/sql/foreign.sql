-- $1 destination, $2 keys. Gives up to 10,000 deliveries in those keys' lines whose events are not its tenant's.
SELECT id FROM outbox.delivery AS d
WHERE key <> '' AND key = ANY ($2::text[]) AND CASE WHEN destination_id = $1 AND state IN ('ready', 'parked') THEN
    (SELECT 1 FROM outbox.unsifted WHERE id = d.id) IS NULL AND (
        SELECT NOT outbox.takes('{%}', tenant, type, headers ->> 'tenant') FROM outbox.destination, outbox.event
        WHERE destination.id = $1 AND event.id = event_id
    )
END
LIMIT 10000
