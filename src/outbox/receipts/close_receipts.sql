-- $1 destination, $2 the keys whose receipts are superseded, or NULL to give up the overdue ones, $3 actor, $4 reason,
-- $5 NULL, or the time by which they had to be overdue
WITH named AS MATERIALIZED (
    SELECT event_id FROM outbox.delivery
    WHERE key <> '' AND key = ANY ($2::text[]) AND destination_id = $1 AND finished_at IS NOT NULL
    UNION
    SELECT event_id FROM outbox.unapplied
    WHERE $2 IS NULL AND destination_id = $1
      AND published_at <= coalesce($5, now()) - (SELECT receipt_grace FROM outbox.destination WHERE id = $1)
    ORDER BY event_id
), locked AS MATERIALIZED (
    -- The state is tested in a way that leaves the planner no index but the primary key.
    SELECT found.event_id FROM named,
    LATERAL (
        SELECT event_id FROM outbox.receipt
        WHERE event_id = named.event_id AND destination_id = $1 AND (state = 'awaited') IS TRUE
        FOR UPDATE
    ) AS found
)
UPDATE outbox.receipt
SET state = CASE WHEN $2 IS NULL THEN 'given_up' ELSE 'superseded' END, closed_at = now(), closed_by = $3, reason = $4
FROM locked
WHERE receipt.event_id = locked.event_id AND destination_id = $1
