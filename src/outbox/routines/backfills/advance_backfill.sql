-- Routes a backfill's next part, and says whether it did. Each event gets a copy in the log under its first position,
-- which puts it ahead of the later events of its key. Like a round, it is one statement since it takes the router's lock.
CREATE OR REPLACE FUNCTION outbox.advance_backfill(of_backfill bigint) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    job outbox.backfill;
    target outbox.destination;
    part outbox.backfill_part;
    step record;
    busy integer[];
BEGIN
    -- These keep out a change to the destination, a person who erases or deletes the same events, and the purge.
    IF NOT (
        pg_try_advisory_xact_lock_shared(hashtext('sendoff destinations'))
        AND pg_try_advisory_xact_lock_shared(hashtext('sendoff history'))
    ) THEN
        RETURN false;
    END IF;
    SELECT * INTO job FROM outbox.backfill WHERE id = of_backfill AND is_listed AND reached IS NOT NULL
    FOR NO KEY UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    SELECT * INTO target FROM outbox.destination WHERE id = job.destination_id;
    -- A person may send chosen events to a destination that does not take their type.
    target.patterns := CASE WHEN job.subject = 'past' THEN target.patterns ELSE '{%}' END;
    DELETE FROM outbox.backfill_part WHERE backfill_id = job.id AND first_pos = job.reached RETURNING * INTO part;
    PERFORM outbox.catch_up_position() WHERE outbox.is_position_behind();

    -- One that is to be left out is copied all the same if there is a filter, which may not have wanted it anyway.
    WITH past AS MATERIALIZED (
        SELECT CASE WHEN target.is_filtered OR NOT is_left_out THEN nextval('outbox.position') END AS id, *
        FROM unnest(part.positions, part.event_ids, part.overtaken) AS listed (pos, event_id, is_overtaken),
        LATERAL (
            SELECT created_at, octet_length(payload::text) AS bytes, ctid AS address, type, key,
                   is_overtaken AND NOT job.out_of_order AS is_left_out,
                   -- A delayed event that had no position of its own when it was listed joins the end of the line.
                   CASE WHEN deliver_at IS NOT NULL AND (
                       deliver_at > now() OR (SELECT pos IS DISTINCT FROM listed.pos FROM outbox.delay WHERE event_id = event.id)
                   ) THEN deliver_at END AS due_at
            FROM outbox.event
            WHERE id = event_id AND erased_at IS NULL AND NOT target.retired
              AND outbox.takes(target.patterns, target.tenant, type, headers ->> 'tenant')
            LIMIT 1
        ) AS event
    ), added AS (
        -- One that is read by its address would not get the header that marks it.
        INSERT INTO outbox.log
            (id, pos, destination_id, waiting_since, event_id, created_at, due_at, payload_bytes, event_address, type, key)
        SELECT id, pos, target.id, now(), event_id, created_at, due_at, bytes, CASE WHEN NOT is_overtaken THEN address END, type, key
        FROM past
        WHERE id IS NOT NULL
    ), marked AS (
        INSERT INTO outbox.out_of_order SELECT event_id, id FROM past WHERE is_overtaken AND job.out_of_order
    ), left_out AS (
        INSERT INTO outbox.skipped (event_id, pos, created_at, destination_id, type, key, left_out_by)
        SELECT event_id, pos, created_at, target.id, type, key, job.id FROM past WHERE id IS NULL
        ON CONFLICT (event_id, destination_id) DO UPDATE SET at = now(), version = NULL, left_out_by = job.id
    ), no_longer_skipped AS (
        DELETE FROM outbox.skipped
        WHERE event_id = ANY (ARRAY(SELECT event_id FROM past WHERE id IS NOT NULL)) AND (destination_id = target.id) IS TRUE
    ), no_longer_unrouted AS (
        -- One that is left out stays, or the purge would in time take an event that nobody has had.
        DELETE FROM outbox.unrouted WHERE event_id = ANY (ARRAY(SELECT event_id FROM past WHERE NOT is_left_out))
    )
    SELECT coalesce(range_agg(int8range(id, id + 1)) FILTER (WHERE id IS NOT NULL), '{}') AS made,
           count(due_at) > 0 AS has_delay, count(*) FILTER (WHERE NOT is_left_out) AS sent, count(*) - count(id) AS left_out,
           array_agg(id) FILTER (WHERE is_left_out AND id IS NOT NULL) AS to_leave_out
    INTO step FROM past;
    busy := outbox.place(step.made, '{}', '{}', target.is_filtered, step.has_delay, NULL);
    UPDATE outbox.unsifted SET left_out_by = job.id WHERE id = ANY (step.to_leave_out);

    UPDATE outbox.backfill
    SET routed = routed + step.sent, left_out = left_out + step.left_out,
        gone = gone - step.sent + CASE WHEN out_of_order THEN cardinality(part.overtaken) ELSE cardinality(array_positions(part.overtaken, false)) END,
        reached = (SELECT min(first_pos) FROM outbox.backfill_part WHERE backfill_id = job.id),
        first_id = coalesce(first_id, lower(step.made)), last_id = coalesce(upper(step.made) - 1, last_id)
    WHERE id = job.id;

    -- The copies must never be seen in the tail. Only this last step holds up the router.
    PERFORM pg_advisory_xact_lock(hashtext('sendoff router'));
    WITH latest AS (
        SELECT * FROM outbox.round ORDER BY number DESC LIMIT 1
    ), forgotten AS (
        DELETE FROM outbox.round WHERE number = (SELECT number - 255 FROM latest)
    ), added AS (
        INSERT INTO outbox.round SELECT number + 1, ahead - step.made, busy || target.id FROM latest
    )
    SELECT setval('outbox.position_passed', outbox.last_passed(ahead - step.made)) INTO step FROM latest
    WHERE NOT outbox.is_set_back(ahead);
    RETURN true;
END $$;
