-- A backfill gives a destination past events. Each gets a copy in the log under its first position, which puts it
-- ahead of the later events of its key.

CREATE TABLE outbox.backfill (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    destination_id integer NOT NULL REFERENCES outbox.destination,
    actor          text NOT NULL,
    since          timestamptz NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT now(),
    -- How many events it found, and their highest position. NULL until a relay has looked.
    total          bigint,
    last_pos       bigint,
    routed         bigint NOT NULL DEFAULT 0,
    -- Its lowest position that is still to be routed. The destination sends nothing from there on. NULL once all are.
    reached        bigint DEFAULT 0,
    -- The bounds of its deliveries' ids.
    first_id       bigint,
    last_id        bigint
);

CREATE INDEX backfill_destination ON outbox.backfill (destination_id, id);
CREATE INDEX backfill_running ON outbox.backfill (id) WHERE reached IS NOT NULL;

-- The events that are still to be routed, in order.
CREATE TABLE outbox.backfill_part (
    backfill_id bigint NOT NULL,
    first_pos   bigint NOT NULL,
    positions   bigint[] NOT NULL,
    event_ids   uuid[] NOT NULL,
    PRIMARY KEY (backfill_id, first_pos)
);

ALTER TABLE outbox.backfill_part ALTER positions SET STORAGE EXTERNAL, ALTER event_ids SET STORAGE EXTERNAL;

-- Routes a backfill's next part, and says whether it did. Like a round, it is one statement since it takes the
-- router's lock.
CREATE FUNCTION outbox.advance_backfill(of_backfill bigint) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    job outbox.backfill;
    target outbox.destination;
    part outbox.backfill_part;
    made int8multirange;
    has_delay boolean;
    busy integer[];
BEGIN
    -- These keep out a person who routes or erases the same events, and the purge.
    IF NOT (
        pg_try_advisory_xact_lock_shared(hashtext('sendoff unrouted'))
        AND pg_try_advisory_xact_lock_shared(hashtext('sendoff history'))
    ) THEN
        RETURN false;
    END IF;
    SELECT * INTO job FROM outbox.backfill WHERE id = of_backfill AND total IS NOT NULL AND reached IS NOT NULL
    FOR NO KEY UPDATE SKIP LOCKED;
    -- All destinations' filters share one queue, which a backfill must not fill.
    IF NOT FOUND OR EXISTS (SELECT FROM outbox.unsifted WHERE destination_id = job.destination_id OFFSET 1000) THEN
        RETURN false;
    END IF;
    SELECT * INTO target FROM outbox.destination WHERE id = job.destination_id;
    DELETE FROM outbox.backfill_part WHERE backfill_id = job.id AND first_pos = job.reached RETURNING * INTO part;
    PERFORM outbox.catch_up_position() WHERE outbox.is_position_behind();

    WITH added AS (
        INSERT INTO outbox.log
            (id, pos, destination_id, waiting_since, event_id, created_at, due_at, payload_bytes, event_address, type, key)
        SELECT nextval('outbox.position'), pos, target.id, now(), event.*
        FROM unnest(part.positions, part.event_ids) AS past (pos, event_id),
        LATERAL (
            SELECT id, created_at, CASE WHEN deliver_at > now() THEN deliver_at END, octet_length(payload::text), ctid, type, key
            FROM outbox.event
            WHERE id = event_id AND erased_at IS NULL AND created_at >= job.since AND NOT target.retired
              AND type LIKE ANY (target.patterns) AND (target.tenant IS NULL OR target.tenant = headers ->> 'tenant')
            LIMIT 1
        ) AS event
        -- A person may have routed it there since it was found.
        WHERE coalesce(
            (SELECT 1 FROM outbox.open_row WHERE event_id = past.event_id AND (destination_id = target.id) IS TRUE LIMIT 1),
            (SELECT 1 FROM outbox.finished_delivery WHERE event_id = past.event_id AND destination_id = target.id LIMIT 1)
        ) IS NULL
        RETURNING id, event_id, due_at
    ), wanted AS (
        DELETE FROM outbox.unrouted WHERE event_id = ANY (ARRAY(SELECT event_id FROM added))
    )
    SELECT coalesce(range_agg(int8range(id, id + 1)), '{}'), count(due_at) > 0 INTO made, has_delay FROM added;
    busy := outbox.place(made, '{}', '{}', target.is_filtered, has_delay);

    UPDATE outbox.backfill
    SET routed = routed + coalesce(cardinality(part.positions), 0),
        reached = (SELECT min(first_pos) FROM outbox.backfill_part WHERE backfill_id = job.id),
        first_id = coalesce(first_id, lower(made)), last_id = coalesce(upper(made) - 1, last_id)
    WHERE id = job.id;
    PERFORM FROM outbox.lane WHERE destination_id = target.id AND lane >= 0 ORDER BY lane FOR NO KEY UPDATE;
    UPDATE outbox.lane SET floor = part.first_pos - 1 WHERE destination_id = target.id AND floor >= part.first_pos;

    -- The copies must never be seen in the tail. Only this last step holds up the router.
    PERFORM pg_advisory_xact_lock(hashtext('sendoff router'));
    WITH latest AS (
        SELECT * FROM outbox.round ORDER BY number DESC LIMIT 1
    ), forgotten AS (
        DELETE FROM outbox.round WHERE number = (SELECT number - 255 FROM latest)
    )
    INSERT INTO outbox.round SELECT number + 1, ahead - made, busy || target.id FROM latest;
    RETURN true;
END $$;
