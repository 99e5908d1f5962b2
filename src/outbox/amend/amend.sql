-- $1 delivery, $2 payload, $3 actor, $4 reason. Gives the digests of what it sent before, and of this payload.
WITH stored AS (
    INSERT INTO outbox.amendment (delivery_id, number, payload, actor, reason)
    VALUES ($1, (SELECT count(*) + 1 FROM outbox.amendment WHERE delivery_id = $1), $2::text::json, $3, $4)
), resized AS (
    UPDATE outbox.open_row SET payload_bytes = octet_length($2) WHERE id = $1 RETURNING event_id, destination_id, awaits_filter
), withheld AS (
    -- The filter will judge the amendment, and never the event's own payload, which the delivery still shows.
    INSERT INTO outbox.withheld (event_id, destination_id)
    SELECT event_id, destination_id FROM resized WHERE awaits_filter
    ON CONFLICT DO NOTHING
)
SELECT encode(sha256(convert_to(coalesce((SELECT payload FROM outbox.body_of($1, event_id)), ''), 'UTF8')), 'hex'),
       encode(sha256(convert_to($2, 'UTF8')), 'hex')
FROM resized
