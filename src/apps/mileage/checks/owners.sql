-- The credits that an event gave to an id before a member of ours had it, unless they were reversed or have
-- wholly expired. $1 is one entry's id, or NULL for all.
SELECT credit.id, member_id, points
FROM mileage.entry AS credit
JOIN members.member ON member.id = CASE WHEN member_id ~ '^[1-9][0-9]{0,17}$' THEN member_id::bigint END
WHERE ($1::bigint IS NULL OR credit.id = $1)
  AND event_id IS NOT NULL AND business_key NOT LIKE 'signup:%'
  AND CASE WHEN created_at < signed_up_at THEN
      NOT EXISTS (SELECT FROM mileage.entry WHERE reverses = credit.id) AND points > (
          SELECT coalesce(-sum(points), 0) FROM mileage.entry
          WHERE member_id = credit.member_id AND kind = 'expiry' AND drawn -> 0 ->> 'credit' = credit.business_key
      )
  END
