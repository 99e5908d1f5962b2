DELETE FROM outbox.incident WHERE resolved_at < now() - interval '90 days';

UPDATE outbox.alert SET state = 'dropped'
FROM outbox.incident
WHERE state = 'waiting' AND incident.id = incident_id AND resolved_at < now() - interval '3 days';
