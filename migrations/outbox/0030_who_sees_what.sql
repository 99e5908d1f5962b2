-- An event whose delivery was discarded or amended before the destination's filter had taken it. The filter is never
-- asked about its payload again, so it stays out of limited callers' sight. The row goes with the event.
CREATE TABLE outbox.withheld (
    event_id       uuid NOT NULL,
    destination_id integer NOT NULL,
    PRIMARY KEY (event_id, destination_id)
);

-- For earlier deliveries only their attempts tell. One that a filter made has a version, and no duration. A discarded
-- delivery that was never sent may not have been judged.
INSERT INTO outbox.withheld
SELECT event_id, destination_id FROM outbox.finished_delivery AS d
WHERE discard_reason IS NOT NULL AND first_at IS NULL
  AND destination_id IN (SELECT destination_id FROM outbox.definition WHERE content ->> 'filter' IS NOT NULL)
  AND NOT EXISTS (SELECT FROM outbox.attempt WHERE delivery_id = d.id AND duration_ms IS NOT NULL)
UNION
SELECT event_id, destination_id FROM outbox.amendment,
LATERAL (
    SELECT event_id, destination_id FROM outbox.open_row WHERE id = delivery_id
    UNION ALL
    SELECT event_id, destination_id FROM outbox.finished_delivery WHERE id = delivery_id
) AS d
WHERE EXISTS (
    SELECT FROM outbox.attempt
    WHERE attempt.delivery_id = amendment.delivery_id AND outcome = 'rejected' AND duration_ms IS NULL AND version IS NOT NULL
);

-- The limit that a user's groups gave at their last login. The columns tenant, destinations and databases hold the one
-- that an admin has set, and both apply.
ALTER TABLE outbox.console_user ADD group_limit jsonb;

-- The limit that an admin had set on a removed user, who gets it back if their provider lets them in again.
CREATE TABLE outbox.kept_limit (
    issuer       text NOT NULL,
    subject      text NOT NULL,
    tenant       text,
    destinations text[],
    databases    text[],
    PRIMARY KEY (issuer, subject)
);
