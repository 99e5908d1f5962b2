-- $1 a destination's name, $2 its types, $3 its tenant, $4 a time. `past` is each retained event from then on that it
-- would take and has no delivery of, with the event's first position. The tail is left to the router.
WITH target AS (
    SELECT id, created_at, is_filtered FROM outbox.destination WHERE name = $1
), own AS (
    SELECT unnest(ids) AS id FROM outbox.ready_batch WHERE destination_id = (SELECT id FROM target)
    UNION ALL
    SELECT unnest(ids) FROM outbox.sent_batch WHERE destination_id = (SELECT id FROM target)
), sighting AS (
    SELECT event_id, coalesce(pos, id) AS pos, type, created_at, own.id IS NOT NULL AS is_own, false AS is_unrouted
    FROM outbox.log LEFT JOIN own USING (id)
    WHERE NOT id <@ (SELECT ahead FROM outbox.round ORDER BY number DESC LIMIT 1)
    UNION ALL
    SELECT event_id, coalesce(first_pos, pos), type, created_at, destination_id = (SELECT id FROM target), false
    FROM outbox.open_row
    UNION ALL
    SELECT event_id, coalesce(first_pos, id), type, created_at, destination_id = (SELECT id FROM target), false
    FROM outbox.finished_delivery
    UNION ALL
    SELECT event_id, pos, type, created_at, false, false FROM outbox.turned_down
    UNION ALL
    SELECT event_id, pos, type, created_at, false, true FROM outbox.unrouted
), past AS (
    SELECT event_id, min(pos) AS pos
    FROM sighting
    WHERE created_at >= $4 AND type LIKE ANY ((SELECT outbox.patterns_of($2))::text[])
      -- An older event may have had a delivery to it that the purge has taken.
      AND (is_unrouted OR created_at >= coalesce((
          SELECT cutoff FROM (SELECT now() - make_interval(secs => retention_secs) AS cutoff FROM outbox.setting) AS kept, target
          WHERE target.created_at < cutoff
      ), '-infinity'))
      AND ($3::text IS NULL OR (SELECT headers ->> 'tenant' FROM outbox.event WHERE id = event_id) = $3)
    GROUP BY event_id
    HAVING bool_or(is_own) IS NOT TRUE
)
