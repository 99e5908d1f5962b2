-- $1 name, $2 kind, $3 types, $4 seconds of grace for receipts, or NULL. A trigger adds what live workers want.
WITH known AS (
    UPDATE outbox.destination
    SET kind = $2, types = $3, patterns = outbox.patterns_of($3), receipt_grace = make_interval(secs => $4),
        retired = false
    WHERE name = $1
    RETURNING id
), added AS (
    INSERT INTO outbox.destination (name, kind, types, patterns, receipt_grace)
    SELECT $1, $2, $3, outbox.patterns_of($3), make_interval(secs => $4) WHERE NOT EXISTS (SELECT FROM known)
    RETURNING id
), declared AS (
    SELECT id FROM known UNION ALL SELECT id FROM added
), lanes AS (
    -- A relay of the first format declares a destination without any.
    INSERT INTO outbox.lane (destination_id, lane)
    SELECT id, generate_series(0, 15) FROM declared WHERE NOT EXISTS (SELECT FROM outbox.lane WHERE destination_id = id)
)
SELECT id FROM declared
