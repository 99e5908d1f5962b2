-- $1 the deliveries that were judged. Wakes their workers, and says whether others wait.
WITH judged AS (
    DELETE FROM outbox.unsifted WHERE id = ANY ($1) RETURNING destination_id
), nudged AS (
    INSERT INTO outbox.nudge (destination_id) SELECT DISTINCT destination_id FROM judged
)
SELECT (SELECT id FROM outbox.unsifted WHERE id > $1[cardinality($1)] ORDER BY id LIMIT 1) IS NOT NULL
