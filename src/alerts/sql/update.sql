-- $1 incident, $2 count, $3 title, $4 detail
UPDATE outbox.incident
SET count = $2, peak = greatest(peak, $2), title = $3, detail = $4, calm_since = NULL,
    improved_at = CASE WHEN $2 < count THEN now() ELSE improved_at END
WHERE id = $1
