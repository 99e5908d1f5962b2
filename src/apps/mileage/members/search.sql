-- Up to $2 members before the id $1 who match the pattern $3, or have the id $5. $4 finds their trigrams.
-- Kept apart from the cursor and the order, the matches come from the index and not from a walk by id.
WITH matching AS MATERIALIZED (
    SELECT id FROM members.member
    WHERE members.trigrams(members.searched(name, email)) @@ $4::text::tsquery
      AND members.searched(name, email) ~ $3
)
SELECT id, email, name, signed_up_at FROM members.member
WHERE id = ANY (ARRAY(
    SELECT id FROM (TABLE matching UNION SELECT $5::bigint) AS found WHERE id < $1 ORDER BY id DESC LIMIT $2 + 1
))
ORDER BY id DESC LIMIT $2
