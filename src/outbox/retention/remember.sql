-- For each delivery that has just been purged: $1 event, $2 destination, $3 key, $4 its position if it was sent, $5 version.
-- Records what a backfill would have learned from them, where there is still an event that it could send.
WITH delivery AS (
    SELECT * FROM unnest($1::uuid[], $2::integer[], $3::text[], $4::bigint[], $5::integer[]) AS d (event_id, destination_id, key, pos, version)
), had AS (
    INSERT INTO outbox.purged
    SELECT event_id, destination_id FROM delivery WHERE (SELECT true FROM outbox.event WHERE id = event_id)
    ON CONFLICT DO NOTHING
), line AS MATERIALIZED (
    SELECT key, destination_id, version, max(pos) AS pos FROM delivery WHERE pos IS NOT NULL GROUP BY key, destination_id, version
)
INSERT INTO outbox.last_sent AS old
SELECT key, destination_id, outbox.tenant_of(destination_id, version), max(pos) FROM line
WHERE (SELECT true FROM outbox.reference WHERE key <> '' AND key = line.key COLLATE "C" LIMIT 1)
GROUP BY 1, 2, 3
ON CONFLICT (key, destination_id, tenant) DO UPDATE SET pos = excluded.pos WHERE old.pos < excluded.pos
