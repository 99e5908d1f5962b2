-- A worker whose lease has run out may only be cut off, as all are after an outage of the database. So what it wants
-- is not taken away, except by a worker that has seen it stay silent for sendoff.patience seconds and says so.
CREATE OR REPLACE FUNCTION outbox.wanted_by_workers(of_destination integer, OUT types text[], OUT grace interval)
LANGUAGE sql STABLE AS $$
    SELECT coalesce(array_agg(type) FILTER (WHERE leased_until > now() OR type = ANY (d.types)), '{}'),
           max(worker.receipt_grace) FILTER (WHERE leased_until > now() OR d.receipt_grace IS NOT NULL)
    FROM outbox.destination AS d
    JOIN outbox.worker ON destination_id = d.id, unnest(worker.types) AS type
    WHERE d.id = of_destination AND coalesce(
        leased_until > now() - make_interval(secs => nullif(current_setting('sendoff.patience', true), '')::float8), true
    )
$$;
