SELECT
    id, member_id, kind, points, balance, business_key, event_id, expires_at, reverses, reason, actor, created_at,
    (SELECT name FROM mileage.policy WHERE id = entry.policy_id) AS policy,
    (SELECT coalesce(first_id, id) FROM mileage.policy WHERE id = entry.policy_id) AS policy_id,
    (SELECT version FROM mileage.policy WHERE id = entry.policy_id) AS policy_version,
    (SELECT id FROM mileage.entry AS reversal WHERE reversal.reverses = entry.id) AS reversed_by
FROM mileage.entry
