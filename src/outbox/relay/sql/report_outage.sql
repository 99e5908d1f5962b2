-- $1 destination, $2 error, or NULL if it is up, $3 the outage's age in seconds, $4 the delivery whose error it is.
-- The error of a finished delivery is not stored, since its key may have been erased.
UPDATE outbox.destination
SET outage_error = CASE
        WHEN EXISTS (SELECT FROM outbox.finished_delivery WHERE id = $4)
        THEN coalesce(outage_error, 'It was unavailable at the last attempt.')
        ELSE $2::text
    END,
    outage_since = CASE WHEN $2 IS NOT NULL THEN coalesce(outage_since, now() - make_interval(secs => $3)) END
WHERE id = $1
