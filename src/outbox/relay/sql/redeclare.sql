-- $1 destination. Repeats its latest declaration if the trigger, which adds what live workers want, would now make
-- something else of it. The worker's row is locked already, so it must not wait for the lock on destinations.
UPDATE outbox.destination AS d SET types = declared_types, receipt_grace = declared_grace
FROM outbox.wanted_by_workers($1) AS wanted
WHERE id = $1 AND NOT (
    d.types @> wanted.types AND d.types <@ (declared_types || wanted.types)
    AND receipt_grace IS NOT DISTINCT FROM coalesce(declared_grace, wanted.grace)
) AND pg_try_advisory_xact_lock(hashtext('sendoff destinations'))
