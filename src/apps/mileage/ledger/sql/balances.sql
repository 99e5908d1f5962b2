-- The stored total and the true balance of each member in $1. The total is believed only where the last
-- entry agrees with it, since a wrong one would otherwise be copied into an entry that cannot be changed.
WITH found AS MATERIALIZED (
    SELECT
        member,
        position,
        (SELECT balance FROM mileage.account WHERE member_id = member) AS stored,
        -- With "=", statistics from one busy member would send this down the primary key instead.
        (SELECT balance FROM mileage.entry WHERE member_id BETWEEN member AND member
         ORDER BY member_id DESC, id DESC LIMIT 1) AS last
    FROM unnest($1::text[]) WITH ORDINALITY AS locked (member, position)
)
SELECT
    stored,
    CASE
        WHEN last IS NULL THEN 0
        WHEN last = stored THEN last
        ELSE (SELECT sum(points)::bigint FROM mileage.entry WHERE member_id = member)
    END,
    statement_timestamp()
FROM found
ORDER BY position
