-- $1 destinations or NULL, $2 a time, $3 seconds. Whether a delivery from before that time can end within those seconds.
SELECT EXISTS (
    SELECT FROM outbox.open_delivery
    WHERE created_at <= $2
      AND (state = 'ready' OR state = 'waiting' AND due_at < $2 + make_interval(secs => $3))
      AND destination_id IN (
          SELECT id FROM outbox.destination
          WHERE NOT paused AND outage_since IS NULL AND ($1::text[] IS NULL OR name = ANY ($1))
            AND id IN (SELECT destination_id FROM outbox.worker WHERE leased_until > now())
      )
)
