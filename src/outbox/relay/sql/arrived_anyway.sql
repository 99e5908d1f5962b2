-- $1 deliveries in rising order that a sink has confirmed, $2 their durations, $3 relay, $4 its tenant. Notes,
-- once, those that a person had discarded meanwhile.
WITH noted AS (
    INSERT INTO outbox.attempt (delivery_id, outcome, duration_ms, relay)
    SELECT id, 'delivered', ($2::real[])[width_bucket(id, $1)], $3
    FROM (SELECT id, discard_reason FROM outbox.finished_delivery WHERE id = ANY ($1) OFFSET 0) AS d
    WHERE discard_reason IS NOT NULL
      AND (SELECT 1 FROM outbox.attempt WHERE delivery_id = d.id AND outcome = 'delivered' LIMIT 1) IS NULL
    RETURNING delivery_id
), marked AS (
    INSERT INTO outbox.last_sent AS old
    SELECT key, destination_id, $4, max(coalesce(first_pos, id)) FROM outbox.finished_delivery
    WHERE id = ANY (ARRAY(SELECT delivery_id FROM noted)) AND key IS NOT NULL
    GROUP BY key, destination_id
    ON CONFLICT (key, destination_id, tenant) DO UPDATE SET pos = greatest(old.pos, excluded.pos)
), audited AS (
    INSERT INTO outbox.audit (actor, action, target, reason)
    SELECT 'relay:' || $3, 'delivery.arrived', 'delivery ' || delivery_id, 'It was in flight when it was discarded.'
    FROM noted
)
SELECT delivery_id FROM noted
