-- Every version, under the id of its policy. Times that were inserted as infinite are given as the driver can read them.
WITH due AS MATERIALIZED (
    SELECT coalesce(first_id, id) AS id, version, due_from, due_until FROM mileage.policy_due
), in_force AS (
    SELECT id, version FROM due WHERE due_from <= statement_timestamp() AND statement_timestamp() < due_until
), versions AS (
    SELECT
        coalesce(first_id, policy.id) AS id, policy.version, name, event_type, member_field, member_prefix, points,
        amount_field, per_amount, once_per, reference_field, expires_after_days, saved_at, saved_by,
        greatest(in_force_from, 'epoch') AS in_force_from,
        nullif(in_force_until, 'infinity') AS in_force_until,
        in_force.version AS version_in_force,
        (SELECT min(due_from) FROM due
         WHERE (due.id, due.version) = (coalesce(policy.first_id, policy.id), policy.version)
           AND due_from > statement_timestamp()) AS next_due_at,
        EXISTS (
            SELECT FROM mileage.policy AS later
            WHERE later.first_id = coalesce(policy.first_id, policy.id) AND later.version > policy.version
              AND greatest(later.saved_at, later.in_force_from) <= policy.in_force_from
        ) AS is_cancelled
    FROM mileage.policy
    LEFT JOIN in_force ON in_force.id = coalesce(first_id, policy.id)
)
