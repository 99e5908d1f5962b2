-- $1 destination, $2 keys
SELECT line.key, held.pos
FROM unnest($2::text[]) AS line (key),
LATERAL (
    SELECT pos FROM outbox.open_delivery
    WHERE state IN ('waiting', 'parked', 'failed') AND key = line.key AND destination_id = $1
    ORDER BY pos
    LIMIT 1
) AS held
