-- Gives each of the channels $1 an opening message for every open incident that it has not heard of.
INSERT INTO outbox.alert (incident_id, channel, kind, title, detail)
SELECT id, name, 'opening', title, detail
FROM outbox.incident, unnest($1::text[]) AS name
WHERE resolved_at IS NULL
  AND NOT EXISTS (SELECT FROM outbox.alert WHERE incident_id = incident.id AND channel = name)
ORDER BY id
