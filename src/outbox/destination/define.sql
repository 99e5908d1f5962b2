-- $1 destination, $2 version, $3 actor, $4 source, $5 content, $6 secrets
WITH stored AS (
    INSERT INTO outbox.definition (destination_id, version, actor, source, content, secrets) VALUES ($1, $2, $3, $4, $5, $6)
)
UPDATE outbox.destination SET version = $2, tenant = $5 ->> 'tenant', is_filtered = $5 ? 'filter' WHERE id = $1
