-- Removes the lots of members $1 and credits $2. While the table looks small, the planner sees no difference
-- between its indexes, and any but the primary key would read all of a member's lots for each one. Only
-- that key has this order.
DELETE FROM mileage.lot WHERE ctid = ANY (ARRAY(
    SELECT (
        SELECT ctid FROM mileage.lot
        WHERE member_id = emptied.member_id AND credit BETWEEN emptied.credit AND emptied.credit
        ORDER BY credit LIMIT 1
    )
    FROM unnest($1::text[], $2::text[]) AS emptied (member_id, credit)
))
