-- Makes a round if there is anything to route. With close_gaps it also gives up the gaps that the horizon has passed,
-- and places delayed events. It gives the number of the latest round, whether more may be waiting, and the destinations
-- that have had work since the round `seen`: NULL for any.
CREATE OR REPLACE FUNCTION outbox.route(
    seen bigint DEFAULT NULL, close_gaps boolean DEFAULT false, OUT latest bigint, OUT has_more boolean, OUT news integer[]
) LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
SET work_mem = '16MB' AS $$
DECLARE
    was_ahead int8multirange;
    closed bigint;
    has_events boolean;
    has_nudges boolean;
    oldest outbox.epoch;
    packed record;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('sendoff router'));
    -- The horizon is read no later than the log, so all that it has passed is visible there.
    SELECT number, ahead, EXISTS (SELECT FROM outbox.entries(ahead)), EXISTS (SELECT FROM outbox.nudge),
           CASE WHEN close_gaps THEN (SELECT horizon.closed FROM outbox.horizon) ELSE 0 END, false, '{}'
    INTO STRICT latest, was_ahead, has_events, has_nudges, closed, has_more, news
    FROM outbox.round ORDER BY number DESC LIMIT 1;

    IF close_gaps OR outbox.is_set_back(was_ahead) THEN
        has_events := outbox.recover_from_setback(was_ahead, closed) OR has_events;
    END IF;
    IF close_gaps THEN
        PERFORM outbox.place_delayed();
    END IF;
    IF seen IS DISTINCT FROM latest THEN
        SELECT CASE WHEN seen BETWEEN latest - 250 AND latest THEN
            ARRAY(SELECT DISTINCT unnest(destinations) FROM outbox.round WHERE number > seen)
        END INTO news;
    END IF;
    IF NOT (has_events OR has_nudges OR closed >= lower(was_ahead)
        OR close_gaps AND (SELECT number FROM outbox.epoch ORDER BY number LIMIT 1) IS NOT NULL)
    THEN
        RETURN;
    END IF;

    SELECT * INTO oldest FROM outbox.epoch ORDER BY number LIMIT 1;
    IF FOUND THEN
        packed := outbox.pack(was_ahead * oldest.positions, oldest.number);
        IF packed.rest IS NULL THEN
            DELETE FROM outbox.epoch WHERE number = oldest.number;
            DELETE FROM outbox.known_route;
        END IF;
        -- A later epoch may have events in its gaps, so none is given up.
        packed.rest := 0;
    ELSE
        packed := outbox.pack(was_ahead, NULL);
    END IF;
    IF has_nudges THEN
        WITH heard AS (DELETE FROM outbox.nudge RETURNING destination_id)
        SELECT packed.busy || array_agg(DISTINCT destination_id) INTO packed.busy FROM heard;
    END IF;
    WITH forgotten AS (DELETE FROM outbox.round WHERE number = latest - 255)
    INSERT INTO outbox.round VALUES (
        latest + 1, was_ahead - packed.taken - int8multirange(int8range(NULL, least(closed + 1, packed.rest))),
        coalesce(packed.busy, '{}')
    )
    RETURNING number, packed.rest IS NOT NULL, CASE WHEN news IS NOT NULL THEN news || destinations END,
              setval('outbox.position_passed', outbox.last_passed(ahead))
    INTO latest, has_more, news, closed;
    -- Types that hold an id would otherwise pile up.
    IF latest % 100000 = 0 THEN
        DELETE FROM outbox.known_route;
    END IF;
END $$;
