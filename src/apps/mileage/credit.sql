-- Appends a signup entry for each member in $1 who has none, and brings their total up to it.
-- $2 holds the policies and $3 the events. The caller has locked the accounts.
WITH claim AS (
    SELECT DISTINCT ON (member_id)
        member_id,
        policy_id,
        event_id,
        position,
        (SELECT points FROM mileage.policy WHERE id = claim.policy_id) AS points,
        (SELECT balance FROM mileage.account WHERE member_id = claim.member_id) AS balance
    FROM unnest($1::text[], $2::bigint[], $3::uuid[]) WITH ORDINALITY
        AS claim (member_id, policy_id, event_id, position)
    ORDER BY member_id, position
),
appended AS (
    INSERT INTO mileage.entry (member_id, points, balance, business_key, policy_id, event_id)
    SELECT member_id, points, balance + points, 'signup:' || member_id, policy_id, event_id
    FROM claim
    ORDER BY position
    ON CONFLICT (business_key) DO NOTHING
    RETURNING member_id, balance
)
-- Every account exists by now. An upsert finds them by index whatever the statistics say.
INSERT INTO mileage.account (member_id, balance)
SELECT member_id, balance FROM appended
ON CONFLICT (member_id) DO UPDATE SET balance = excluded.balance
