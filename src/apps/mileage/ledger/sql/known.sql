-- For each business key in $1 and event in $2, whether the ledger has an entry with it.
SELECT (SELECT true FROM mileage.entry WHERE business_key = claim.key) IS NOT NULL AS has_key,
       (SELECT true FROM mileage.entry WHERE event_id = claim.event) IS NOT NULL AS has_event
FROM unnest($1::text[], $2::uuid[]) WITH ORDINALITY AS claim (key, event, position)
ORDER BY position
