-- The members whose signup credit is not what they are due. $1 is one member's id, or NULL for all.
-- A credit is judged by the policy version that made it, and an imported one is taken as right.
WITH credit AS (
    SELECT entry.member_id,
           coalesce(sum(entry.points) FILTER (WHERE reversal.reverses IS NULL), 0)::bigint AS credited,
           max(CASE WHEN reversal.reverses IS NULL THEN coalesce(policy.points, entry.points) ELSE 0 END)
               FILTER (WHERE entry.business_key = 'signup:' || entry.member_id) AS due
    FROM mileage.entry
    LEFT JOIN mileage.policy ON policy.id = entry.policy_id
    LEFT JOIN (
        SELECT reverses FROM mileage.entry WHERE reverses IS NOT NULL AND ($1::bigint IS NULL OR member_id = $1::text)
    ) AS reversal ON reversal.reverses = entry.id
    WHERE ($1 IS NULL OR entry.member_id = $1::text) AND entry.kind <> 'reversal' AND (
        policy.event_type = 'member.signed_up'
        OR entry.business_key = 'signup:' || entry.member_id
        OR entry.business_key LIKE 'signup-correction:%'
    )
    GROUP BY entry.member_id
), delivery AS (
    SELECT member_id, bool_or(is_open) AS is_open
    FROM (
        SELECT mileage.signup_member(key, event_id), true FROM outbox.open_delivery
        WHERE $1 IS NULL
          AND type = 'member.signed_up' AND destination_id = (SELECT id FROM outbox.destination WHERE name = 'mileage')
        UNION ALL
        SELECT $1::text, true FROM outbox.delivery
        WHERE key <> '' AND key = 'member-' || $1 AND finished_at IS NULL
          AND type = 'member.signed_up' AND destination_id = (SELECT id FROM outbox.destination WHERE name = 'mileage')
        UNION ALL
        SELECT mileage.signup_member(key, event_id), false FROM outbox.finished_delivery
        WHERE discard_reason IS NOT NULL
          AND type = 'member.signed_up' AND destination_id = (SELECT id FROM outbox.destination WHERE name = 'mileage')
        UNION ALL
        SELECT member_id, false FROM mileage.waived_signup
    ) AS accounted (member_id, is_open)
    WHERE $1 IS NULL OR member_id = $1::text
    GROUP BY member_id
)
SELECT member.id, credit.credited, coalesce(credit.due, policy.points, 0) AS due, delivery.is_open IS TRUE AS is_open
FROM members.member
LEFT JOIN credit ON credit.member_id = member.id::text COLLATE "C"
LEFT JOIN mileage.policy_due AS policy
    ON policy.event_type = 'member.signed_up' AND signed_up_at >= due_from AND signed_up_at < due_until
LEFT JOIN delivery ON delivery.member_id = member.id::text COLLATE "C"
WHERE ($1 IS NULL OR member.id = $1)
  AND coalesce(credit.credited, 0) <> coalesce(credit.due, policy.points, 0)
  AND (credit.member_id IS NOT NULL OR delivery.is_open IS NOT FALSE)
