-- The router turns the log's tail into ready batches, a round at a time. It is in the database so that a round is
-- one statement: a relay that freezes or is cut off can then never be left holding its lock.

CREATE FUNCTION outbox.entries(spans int8multirange) RETURNS SETOF outbox.entry LANGUAGE sql STABLE AS $$
    SELECT entry.*
    FROM unnest(spans) AS span,
    LATERAL (SELECT * FROM outbox.entry WHERE id >= lower(span) AND id < upper(span) ORDER BY id) AS entry
$$;

-- Adds a copy of these entries for each destination after the first, and gives the copies' ids. Those of one
-- destination are drawn together, so that they fill its batches.
CREATE FUNCTION outbox.copy_entries(taken int8multirange) RETURNS int8multirange LANGUAGE plpgsql AS $$
DECLARE
    copies int8multirange;
BEGIN
    -- A round that a crash undoes is repeated with the same result, unless it drew ids.
    SET LOCAL synchronous_commit TO DEFAULT;
    PERFORM outbox.catch_up_position() WHERE outbox.is_position_behind();
    WITH added AS (
        INSERT INTO outbox.log
            (id, event_id, created_at, waiting_since, due_at, pos, destination_id, payload_bytes, event_address, type, key)
        SELECT nextval('outbox.position'), *
        FROM (
            SELECT event_id, created_at, waiting_since, due_at, id, further, payload_bytes, event_address, type, key
            FROM outbox.entries(taken) AS entry,
                 unnest((SELECT destinations[2:] FROM outbox.known_route WHERE route = entry.route)) AS further
            ORDER BY further, id
        ) AS ordered
        RETURNING id
    )
    SELECT coalesce(range_agg(int8range(id, id + 1)), '{}') INTO copies FROM added;
    RETURN copies;
END $$;

-- Takes out of the log the entries that are delayed or that no destination wants. Gives the former's destinations.
-- `firsts` has the first destination of each of the `routes`, which are in rising order.
CREATE FUNCTION outbox.set_aside(taken int8multirange, routes text[], firsts integer[]) RETURNS integer[]
LANGUAGE plpgsql AS $$
DECLARE
    destinations integer[];
BEGIN
    WITH gone AS (
        DELETE FROM outbox.entry WHERE id = ANY (ARRAY(
            SELECT id FROM outbox.entries(taken)
            WHERE due_at IS NOT NULL OR coalesce(destination_id, firsts[width_bucket(route, routes)]) IS NULL
        ))
        RETURNING *, coalesce(destination_id, firsts[width_bucket(route, routes)]) AS destination
    ), unwanted AS (
        INSERT INTO outbox.unrouted SELECT event_id, id, created_at, type FROM gone WHERE destination IS NULL
    ), scheduled AS (
        INSERT INTO outbox.open_row
            (id, pos, destination_id, lane, state, due_at, event_id, type, key, created_at, waiting_since, payload_bytes)
        SELECT id, coalesce(pos, id), destination, outbox.lane_of(key, id), 'scheduled', due_at, event_id, type, key,
               created_at, due_at, payload_bytes
        FROM gone
        WHERE destination IS NOT NULL
        RETURNING destination_id
    )
    SELECT array_agg(DISTINCT destination_id) INTO destinations FROM scheduled;
    RETURN destinations;
END $$;

-- A key hashes to one of its destination's 16 lanes. That number never changes, or a key could overtake itself.
CREATE FUNCTION outbox.lane_of(key text, id bigint) RETURNS smallint LANGUAGE sql IMMUTABLE
RETURN coalesce(hashtext(key) & 2147483647, id) % 16;

-- Puts these entries in ready batches, or sets them aside, and gives the destinations that have work from them.
CREATE FUNCTION outbox.place(taken int8multirange, routes text[], firsts integer[], has_filter boolean, has_odd boolean)
RETURNS integer[] LANGUAGE plpgsql AS $$
DECLARE
    busy integer[];
BEGIN
    IF has_filter THEN
        INSERT INTO outbox.unsifted (id, pos, event_id, destination_id, version, payload_bytes, lane)
        SELECT entry.id, coalesce(pos, entry.id), event_id, target.id, version, payload_bytes, outbox.lane_of(key, entry.id)
        FROM outbox.entries(taken) AS entry,
        LATERAL (
            SELECT id, version FROM outbox.destination
            WHERE id = coalesce(destination_id, firsts[width_bucket(route, routes)]) AND is_filtered
            LIMIT 1
        ) AS target;
        busy := '{-1}';
    END IF;
    IF has_odd THEN
        busy := busy || outbox.set_aside(taken, routes, firsts);
    END IF;
    WITH packed AS (
        INSERT INTO outbox.ready_batch (
            destination_id, lane, block, pos_block, last_pos, type_bits, first_created, last_created,
            waiting_since, ids, positions, waits
        )
        SELECT destination, lane, outbox.block_of(id), outbox.block_of(pos), max(pos), bit_or(outbox.bits_of(type)),
               min(created_at), max(created_at), min(since), array_agg(id), array_agg(pos), array_agg(since)
        FROM (
            SELECT id, coalesce(pos, id) AS pos, type, created_at, coalesce(waiting_since, created_at) AS since,
                   coalesce(destination_id, firsts[width_bucket(route, routes)]) AS destination,
                   outbox.lane_of(key, id) AS lane
            FROM outbox.entries(taken)
        ) AS delivery
        GROUP BY 1, 2, 3, 4
        RETURNING destination_id
    )
    SELECT busy || array_agg(DISTINCT destination_id) INTO busy FROM packed;
    RETURN busy;
END $$;

-- Routes the lowest visible positions among `ahead`. Where guarantee 4 puts A before B, A has the lower position and is
-- visible whenever B is, so B is never routed first. Gives the positions that it has dealt with, their destinations,
-- and the position from which more may be waiting.
CREATE FUNCTION outbox.pack(ahead int8multirange, OUT taken int8multirange, OUT busy integer[], OUT rest bigint)
LANGUAGE plpgsql AS $$
DECLARE
    max_deliveries CONSTANT integer := 8192;
    events integer;
    routes text[] COLLATE "C";
    firsts integer[];
    fan_out integer;
    has_filter boolean;
    has_odd boolean;
BEGIN
    WITH first AS MATERIALIZED (SELECT id, route, due_at FROM outbox.entries(ahead) LIMIT max_deliveries)
    SELECT CASE WHEN max(high) - min(low) = sum(count) - 1 THEN int8multirange(int8range(min(low), max(high) + 1))
               ELSE (SELECT range_agg(int8range(id, id + 1)) FROM first)
           END,
           sum(count), array_agg(route), array_agg(destinations[1]),
           CASE WHEN every(destinations IS NOT NULL) THEN max(cardinality(destinations)) END,
           bool_or(is_filtered), bool_or(delayed > 0 OR destinations = '{}')
    INTO taken, events, routes, firsts, fan_out, has_filter, has_odd
    FROM (
        SELECT *
        FROM (SELECT route, count(*), count(due_at) AS delayed, min(id) AS low, max(id) AS high FROM first GROUP BY route) AS met
        LEFT JOIN LATERAL (
            SELECT destinations, known.has_filter AS is_filtered FROM outbox.known_route AS known WHERE route = met.route LIMIT 1
        ) AS known ON true
        ORDER BY route
    ) AS matched;

    -- The usual round passes this by.
    IF fan_out IS DISTINCT FROM 1 OR events = max_deliveries THEN
        IF taken IS NULL THEN
            taken := '{}';
            RETURN;
        ELSIF fan_out IS NULL THEN
            INSERT INTO outbox.known_route
            SELECT new, takers.*
            FROM unnest(routes) AS new,
            LATERAL (
                SELECT coalesce(array_agg(id ORDER BY id), '{}'), coalesce(bool_or(is_filtered), false)
                FROM (
                    SELECT * FROM outbox.destination WHERE tenant IS NULL
                    UNION ALL
                    SELECT * FROM outbox.destination WHERE tenant = substring(new FROM ' (.*)')
                ) AS candidate
                WHERE NOT retired AND split_part(new, ' ', 1) LIKE ANY (patterns)
            ) AS takers
            WHERE (SELECT 1 FROM outbox.known_route WHERE route = new) IS NULL;
            SELECT * INTO taken, busy, rest FROM outbox.pack(ahead);
            RETURN;
        END IF;
        SELECT id INTO rest FROM outbox.entries(taken)
        WHERE events * fan_out > max_deliveries OFFSET greatest(max_deliveries / greatest(fan_out, 1), 1) LIMIT 1;
        taken := taken * int8multirange(int8range(NULL, rest));
        rest := coalesce(rest, CASE WHEN events = max_deliveries THEN upper(taken) END);
        IF fan_out > 1 THEN
            taken := taken + outbox.copy_entries(taken);
        END IF;
    END IF;
    busy := outbox.place(taken, routes, firsts, has_filter, has_odd);
END $$;

-- Makes a round if there is anything to route, and with close_gaps gives up the gaps that the horizon has passed.
-- It gives the number of the latest round, whether more may be waiting, and the destinations that have had work since
-- the round `seen`: NULL for any.
CREATE FUNCTION outbox.route(
    seen bigint DEFAULT NULL, close_gaps boolean DEFAULT false, OUT latest bigint, OUT has_more boolean, OUT news integer[]
) LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
SET work_mem = '16MB' AS $$
DECLARE
    was_ahead int8multirange;
    closed bigint;
    has_events boolean;
    has_nudges boolean;
    packed record;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('sendoff router'));
    -- The horizon is read no later than the log, so all that it has passed is visible there.
    SELECT number, ahead, EXISTS (SELECT FROM outbox.entries(ahead)), EXISTS (SELECT FROM outbox.nudge),
           CASE WHEN close_gaps THEN (SELECT horizon.closed FROM outbox.horizon) ELSE 0 END, false, '{}'
    INTO STRICT latest, was_ahead, has_events, has_nudges, closed, has_more, news
    FROM outbox.round ORDER BY number DESC LIMIT 1;

    IF seen IS DISTINCT FROM latest THEN
        SELECT CASE WHEN seen BETWEEN latest - 250 AND latest THEN
            ARRAY(SELECT DISTINCT unnest(destinations) FROM outbox.round WHERE number > seen)
        END INTO news;
    END IF;
    IF NOT (has_events OR has_nudges OR closed >= lower(was_ahead)) THEN
        RETURN;
    END IF;

    packed := outbox.pack(was_ahead);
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
              setval('outbox.position_passed', upper(int8multirange(int8range(0, upper(ahead))) - ahead) - 1)
    INTO latest, has_more, news, closed;
    -- Types that hold an id would otherwise pile up.
    IF latest % 100000 = 0 THEN
        DELETE FROM outbox.known_route;
    END IF;
END $$;

-- Events are routed by the destinations as they stood at their commit, so those that wait go before any change.
-- The router's lock is then held to the end, which makes all of a transaction's changes appear together.
CREATE FUNCTION outbox.route_before_change() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF current_setting('sendoff.has_routed', true) IS DISTINCT FROM 'yes' THEN
        WHILE (outbox.route()).has_more LOOP END LOOP;
        DELETE FROM outbox.known_route;
        SET LOCAL sendoff.has_routed = 'yes';
    END IF;
    RETURN coalesce(NEW, OLD);
END $$;

-- A position that the router has passed would never be read. Only a restore, a replica or a hand sets one back.
CREATE FUNCTION outbox.is_position_behind() RETURNS boolean LANGUAGE sql VOLATILE
RETURN coalesce(pg_sequence_last_value('outbox.position_passed'), 0) > coalesce(pg_sequence_last_value('outbox.position'), -1);

REVOKE ALL ON FUNCTION outbox.pack, outbox.place, outbox.copy_entries, outbox.set_aside, outbox.route_before_change FROM PUBLIC;
