-- Each parameter but the last is a column of the new entries. They come in the order of their balances.
INSERT INTO mileage.entry (
    member_id, kind, points, balance, business_key, policy_id, event_id, expires_at, reverses, drawn, reason,
    actor, created_at
)
SELECT member_id, kind, points, balance, business_key, policy_id, event_id, expires_at, reverses, drawn, reason,
       actor, coalesce(created_at, $14)
FROM unnest(
    $1::text[], $2::text[], $3::bigint[], $4::bigint[], $5::text[], $6::bigint[], $7::uuid[], $8::timestamptz[],
    $9::bigint[], $10::jsonb[], $11::text[], $12::text[], $13::timestamptz[]
) AS new (
    member_id, kind, points, balance, business_key, policy_id, event_id, expires_at, reverses, drawn, reason,
    actor, created_at
)
