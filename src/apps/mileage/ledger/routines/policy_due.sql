-- The version that is due for each event type, over spans [due_from, due_until) that never overlap. Where
-- the periods of two policies do, the one that began last applies.
CREATE OR REPLACE VIEW mileage.policy_due AS
WITH term AS MATERIALIZED (
    SELECT id, event_type, in_force_from,
           coalesce(first_id, id) AS policy,
           min(in_force_from) OVER versions AS began,
           least(in_force_until, min(in_force_from) OVER later, 'infinity') AS until
    FROM mileage.policy
    WINDOW versions AS (PARTITION BY coalesce(first_id, id)),
           later AS (versions ORDER BY version ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)
), span AS (
    SELECT event_type, at AS due_from, lead(at) OVER (PARTITION BY event_type ORDER BY at) AS due_until
    FROM (SELECT event_type, in_force_from FROM term UNION SELECT event_type, until FROM term) AS edge (event_type, at)
), due AS MATERIALIZED (
    SELECT DISTINCT ON (span.event_type, due_from) due_from, due_until, policy.*
    FROM span
    JOIN term ON term.event_type = span.event_type AND term.in_force_from <= due_from AND due_from < term.until
    JOIN mileage.policy ON policy.id = term.id
    ORDER BY span.event_type, due_from, term.began DESC, term.policy DESC
)
SELECT * FROM due;
