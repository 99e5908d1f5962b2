-- The callers whose sessions or tokens have the digests $1.
SELECT digest, name, role, sees_data, tenant, destinations, databases, group_limit
FROM outbox.session
JOIN outbox.console_user ON id = user_id
WHERE digest = ANY ($1) AND expires_at > now()
UNION ALL
SELECT digest, 'token:' || name, role, sees_data, tenant, destinations, databases, NULL
FROM outbox.token
WHERE digest = ANY ($1) AND (expires_at IS NULL OR expires_at > now())
