-- What deliveries need to get through partial outages, rollouts, prepared transactions and replication.

-- Producers, relays and the console take these tables in different orders. Each try therefore lets go of all of
-- them well before PostgreSQL would end somebody's transaction as a deadlock.
DO $$
BEGIN
    FOR try IN 1..10 LOOP
        SET LOCAL lock_timeout = '2s';
        BEGIN
            LOCK outbox.event IN SHARE MODE;
            SET LOCAL lock_timeout = '120ms';
            LOCK outbox.worker, outbox.destination, outbox.open_delivery, outbox.finished_delivery, outbox.attempt,
                 outbox.event;
            EXIT;
        EXCEPTION WHEN lock_not_available THEN
            IF try = 10 THEN
                RAISE;
            END IF;
            PERFORM pg_sleep(0.3);
        END;
    END LOOP;
    SET LOCAL lock_timeout = '3s';
END $$;

-- Deliveries ------------------------------------------------------------------------------------------------

-- Those that found their destination unavailable stand apart, so that any number of them hides no other.
DROP INDEX outbox.open_delivery_due;
CREATE INDEX open_delivery_due ON outbox.open_delivery (destination_id, lane, outage_count DESC, due_at, id)
    WHERE due_at IS NOT NULL;

-- When the event first reached this destination, and from which position. They outlive that first delivery, so a
-- resend can always restore the order. Each is NULL where it is the row's own finished_at or id.
ALTER TABLE outbox.open_delivery ADD first_at timestamptz, ADD first_pos bigint;
ALTER TABLE outbox.finished_delivery ADD first_at timestamptz, ADD first_pos bigint;

-- delivered: it was discarded while in flight, and arrived all the same.
ALTER TABLE outbox.attempt
    DROP CONSTRAINT attempt_outcome,
    ADD CONSTRAINT attempt_outcome
        CHECK (outcome IN ('error', 'rejected', 'unavailable', 'manual_retry', 'delivered')) NOT VALID;

-- Declarations ----------------------------------------------------------------------------------------------

-- A destination's types and receipt_grace are those last declared, and beyond them what any live worker wants.
ALTER TABLE outbox.destination ADD declared_types text[], ADD declared_grace interval;
ALTER TABLE outbox.worker ADD types text[], ADD receipt_grace interval;
UPDATE outbox.destination SET declared_types = types, declared_grace = receipt_grace;
UPDATE outbox.worker SET (types, receipt_grace) = (
    SELECT types, receipt_grace FROM outbox.destination WHERE id = destination_id
);

CREATE FUNCTION outbox.patterns_of(types text[]) RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN ARRAY(
    SELECT replace(regexp_replace(type, E'[\\\\%_]', E'\\\\\\&', 'g'), '*', '%') FROM unnest(types) AS type
);

CREATE FUNCTION outbox.types_except(types text[], others text[]) RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN ARRAY(SELECT DISTINCT type FROM unnest(types) AS type WHERE type <> ALL (others) ORDER BY type);

-- A worker whose lease has run out may only be cut off, as all are after an outage of the database. So what it wants
-- is not taken away, except by a worker that has seen it stay silent for sendoff.patience seconds and says so.
CREATE FUNCTION outbox.wanted_by_workers(of_destination integer, OUT types text[], OUT grace interval)
LANGUAGE sql STABLE AS $$
    SELECT coalesce(array_agg(type) FILTER (WHERE leased_until > now() OR type = ANY (d.types)), '{}'),
           max(worker.receipt_grace) FILTER (WHERE leased_until > now() OR d.receipt_grace IS NOT NULL)
    FROM outbox.destination AS d
    JOIN outbox.worker ON destination_id = d.id, unnest(worker.types) AS type
    WHERE d.id = of_destination AND coalesce(
        leased_until > now() - make_interval(secs => nullif(current_setting('sendoff.patience', true), '')::float8), true
    )
$$;

-- These are triggers so that they also hold for a release that knows nothing of them.
CREATE FUNCTION outbox.join_declarations() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    wanted record := outbox.wanted_by_workers(NEW.id);
    kept text[] := outbox.types_except(wanted.types, NEW.types);
    changes text;
BEGIN
    NEW.declared_types := NEW.types;
    NEW.declared_grace := NEW.receipt_grace;
    NEW.types := NEW.types || kept;
    NEW.patterns := outbox.patterns_of(NEW.types);
    NEW.receipt_grace := coalesce(NEW.receipt_grace, wanted.grace);
    IF TG_OP = 'INSERT' THEN
        RETURN NEW;
    END IF;

    changes := concat_ws('; ',
        CASE WHEN OLD.retired AND NOT NEW.retired THEN 'no longer retired' END,
        CASE WHEN NEW.kind <> OLD.kind THEN format('%s in place of %s', NEW.kind, OLD.kind) END,
        CASE WHEN NOT (NEW.declared_types @> OLD.declared_types AND NEW.declared_types <@ OLD.declared_types) THEN
            'declared with ' || array_to_string(NEW.declared_types, ', ')
            || coalesce('; keeps ' || nullif(array_to_string(kept, ', '), '') || ' for a running instance', '')
        END,
        'starts collecting ' || nullif(array_to_string(outbox.types_except(NEW.types, OLD.types), ', '), ''),
        'stops collecting ' || nullif(array_to_string(outbox.types_except(OLD.types, NEW.types), ', '), ''),
        CASE WHEN NEW.receipt_grace IS DISTINCT FROM OLD.receipt_grace THEN
            coalesce('expects receipts within ' || NEW.receipt_grace::text, 'expects no receipts')
        END
    );
    IF changes <> '' THEN
        INSERT INTO outbox.audit (actor, action, target) VALUES (
            coalesce(nullif(current_setting('sendoff.actor', true), ''), 'configuration'),
            'destination.change', format('destination %s: %s', NEW.name, changes)
        );
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER join_declarations BEFORE INSERT OR UPDATE OF types ON outbox.destination
    FOR EACH ROW EXECUTE FUNCTION outbox.join_declarations();

-- A worker that does not say what it wants has just declared it.
CREATE FUNCTION outbox.assume_declaration() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    SELECT declared_types, declared_grace INTO NEW.types, NEW.receipt_grace
    FROM outbox.destination WHERE id = NEW.destination_id;
    RETURN NEW;
END $$;

CREATE TRIGGER assume_declaration BEFORE INSERT ON outbox.worker
    FOR EACH ROW WHEN (NEW.types IS NULL) EXECUTE FUNCTION outbox.assume_declaration();

-- Positions -------------------------------------------------------------------------------------------------

CREATE OR REPLACE FUNCTION outbox.advance_horizon() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    drawn bigint := (SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM outbox.position);
    holding text[];
BEGIN
    PERFORM FROM outbox.horizon WHERE closed < drawn FOR UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    -- nextval locks the sequence until its transaction ends. The locks must be read after the value. A holder
    -- goes by both its ids: it may have no real one yet, and if it is prepared, a restart changes its virtual one.
    holding := ARRAY(
        WITH lock AS MATERIALIZED (SELECT * FROM pg_locks), holder AS (
            SELECT virtualtransaction FROM lock
            WHERE relation = 'outbox.position'::regclass AND mode = 'RowExclusiveLock'
              AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
        )
        SELECT virtualtransaction FROM holder
        UNION ALL
        SELECT transactionid::text FROM lock
        WHERE locktype = 'transactionid' AND mode = 'ExclusiveLock'
          AND virtualtransaction = ANY (ARRAY(SELECT virtualtransaction FROM holder))
    );
    UPDATE outbox.horizon
    SET closed = CASE WHEN holding = '{}' THEN drawn ELSE candidate END, candidate = drawn, holders = holding
    WHERE NOT holders && holding;
END $$;

-- Logical replication copies rows and leaves sequences behind. This moves ours past every position in use. If it
-- had to, it gives the sequence's value and the highest position as it found them.
CREATE FUNCTION outbox.catch_up_position(OUT drawn bigint, OUT highest bigint) RETURNS SETOF record
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    highest := greatest(
        (SELECT max(id) FROM outbox.open_delivery), (SELECT max(id) FROM outbox.finished_delivery),
        (SELECT candidate FROM outbox.horizon),
        (SELECT max(pos) FROM outbox.unrouted WHERE pg_sequence_last_value('outbox.position') IS NULL)
    );
    IF highest > coalesce(pg_sequence_last_value('outbox.position'), 0) THEN
        PERFORM pg_advisory_xact_lock(hashtext('sendoff position'));
        drawn := coalesce(pg_sequence_last_value('outbox.position'), 0);
        IF highest > drawn THEN
            -- The margin is for producers that are drawing at this moment.
            PERFORM setval('outbox.position', highest + 10000);
            RETURN NEXT;
        END IF;
    END IF;
END $$;

-- This runs at commit, when the transaction already holds all its row locks. Two transactions that wrote
-- a common row therefore draw their positions in the order in which they wrote it.
CREATE OR REPLACE FUNCTION outbox.route_event() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    due timestamptz := CASE WHEN NEW.deliver_at > clock_timestamp() THEN NEW.deliver_at END;
BEGIN
    IF pg_sequence_last_value('outbox.position') IS NULL THEN
        PERFORM outbox.catch_up_position();
    END IF;
    INSERT INTO outbox.open_delivery
        (id, pos, destination_id, lane, state, due_at, event_id, type, key, created_at, waiting_since, payload_bytes)
    SELECT pos, pos, id, outbox.lane_of(NEW.key, pos, lanes),
           CASE WHEN due IS NULL THEN 'ready' ELSE 'scheduled' END, due, NEW.id, NEW.type, NEW.key, NEW.created_at,
           coalesce(due, least(greatest(NEW.deliver_at, NEW.created_at), clock_timestamp())),
           octet_length(NEW.payload::text)
    FROM (
        SELECT id, lanes, nextval('outbox.position') AS pos
        FROM outbox.destination
        WHERE NOT retired AND NEW.type LIKE ANY (patterns)
    ) AS matching;
    IF NOT FOUND THEN
        INSERT INTO outbox.unrouted VALUES (NEW.id, nextval('outbox.position'), NEW.created_at, NEW.type);
    END IF;
    RETURN NULL;
END $$;

-- Replica mode ----------------------------------------------------------------------------------------------

-- A subscriber or a restore writes copies of events, whose deliveries come with them. A bulk loader in the same
-- mode writes new ones, which must not be lost. A copy is known by bringing its own created_at.
ALTER TABLE outbox.event
    ENABLE TRIGGER check_event,
    ENABLE TRIGGER route_event,
    ALTER created_at SET DEFAULT
        CASE WHEN current_setting('session_replication_role') <> 'replica' THEN clock_timestamp() END;

CREATE FUNCTION outbox.admit_event() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.id := coalesce(NEW.id, outbox.uuid_v7());
    PERFORM set_config('sendoff.new_event', NEW.id::text, true);
    RETURN NEW;
END $$;

-- Triggers fire in the order of their names. The first tests the mode itself, since pg_restore --disable-triggers
-- leaves every trigger enabled for the ordinary one.
CREATE TRIGGER replica_admit_event BEFORE INSERT ON outbox.event FOR EACH ROW
    WHEN (NEW.created_at IS NULL AND current_setting('session_replication_role') = 'replica')
    EXECUTE FUNCTION outbox.admit_event();
CREATE TRIGGER replica_check_event BEFORE INSERT ON outbox.event FOR EACH ROW
    WHEN (NEW.id::text = current_setting('sendoff.new_event', true)) EXECUTE FUNCTION outbox.check_event();
CREATE CONSTRAINT TRIGGER replica_route_event AFTER INSERT ON outbox.event DEFERRABLE INITIALLY DEFERRED FOR EACH ROW
    WHEN (NEW.id::text = current_setting('sendoff.new_event', true)) EXECUTE FUNCTION outbox.route_event();
ALTER TABLE outbox.event
    ENABLE REPLICA TRIGGER replica_admit_event,
    ENABLE REPLICA TRIGGER replica_check_event,
    ENABLE REPLICA TRIGGER replica_route_event;

-- Other encodings -------------------------------------------------------------------------------------------

-- A database that is not UTF8 can hold bytes that no relay can read, and one such event would stop all behind it.
CREATE FUNCTION outbox.check_encoding() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM convert_to(concat(NEW.type, NEW.key, NEW.payload, NEW.headers, NEW.aggregatetype), 'UTF8');
    RETURN NEW;
EXCEPTION WHEN character_not_in_repertoire OR untranslatable_character THEN
    RAISE invalid_parameter_value USING MESSAGE = 'The event was refused: it cannot be read as UTF-8.', DETAIL = SQLERRM;
END $$;

DO $$
BEGIN
    IF getdatabaseencoding() <> 'UTF8' THEN
        CREATE TRIGGER check_event_encoding BEFORE INSERT ON outbox.event
            FOR EACH ROW EXECUTE FUNCTION outbox.check_encoding();
    END IF;
END $$;

REVOKE ALL ON FUNCTION outbox.join_declarations, outbox.assume_declaration FROM PUBLIC;
