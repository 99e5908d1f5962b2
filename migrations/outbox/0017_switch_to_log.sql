-- From here on producers append to the log. No delivery is moved: those that exist keep their rows.

-- Producers, relays and the console take these tables in different orders. Each try therefore lets go of all of
-- them well before PostgreSQL would end somebody's transaction as a deadlock.
DO $$
BEGIN
    FOR try IN 1..10 LOOP
        SET LOCAL lock_timeout = '2s';
        BEGIN
            LOCK outbox.event IN SHARE MODE;
            SET LOCAL lock_timeout = '120ms';
            LOCK outbox.worker, outbox.destination, outbox.open_delivery, outbox.attempt;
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

ALTER TABLE outbox.open_delivery RENAME TO open_row;

-- Every PENDING or FAILED delivery, for reading them all. Those in the tail show the id of their event's first.
CREATE VIEW outbox.open_delivery AS
SELECT * FROM outbox.open_row
UNION ALL
SELECT id, pos, event_id, created_at, waiting_since, destination_id, payload_bytes, lane, 0::smallint, 0, 0, due_at,
       NULL, CASE WHEN due_at IS NULL THEN 'ready' ELSE 'scheduled' END, type, key, NULL, NULL, NULL, NULL
FROM (
    SELECT member.id, member.pos, event_id, created_at, member.waiting_since, member.destination_id, payload_bytes,
           lane, due_at, type, key
    FROM outbox.ready_member AS member, LATERAL (SELECT * FROM outbox.log WHERE id = member.id LIMIT 1) AS entry
    UNION ALL
    SELECT tail.id, tail.id, event_id, tail.created_at, coalesce(due_at, waiting_since, tail.created_at), destination.id,
           payload_bytes, outbox.lane_of(key, tail.id), due_at, type, key
    FROM outbox.tail
    JOIN outbox.destination
      ON NOT retired AND type LIKE ANY (patterns) AND (destination.tenant IS NULL OR destination.tenant = tail.tenant)
) AS logged;

DO $$
DECLARE
    reader text;
BEGIN
    FOR reader IN
        SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END FROM pg_class, aclexplode(relacl)
        WHERE oid = 'outbox.open_row'::regclass AND privilege_type = 'SELECT'
    LOOP
        EXECUTE 'GRANT SELECT ON outbox.open_delivery TO ' || reader;
    END LOOP;
END $$;

-- Every delivery, for looking them up by id, event or key. Ask in a subquery, since a join would read all of them.
CREATE VIEW outbox.delivery AS
SELECT id, pos, event_id, destination_id, lane, type, key, created_at, state, retry_count, last_error, last_attempt_at,
       due_at, NULL::timestamptz AS finished_at, NULL AS discard_reason, NULL AS relay, NULL::real AS duration_ms,
       NULL AS broker_topic, NULL::integer AS broker_partition, NULL::bigint AS broker_offset, first_at, first_pos,
       NULL::integer AS version
FROM outbox.open_row
UNION ALL
SELECT id, NULL, event_id, destination_id, lane, type, key, created_at,
       CASE WHEN discard_reason IS NULL THEN 'success' ELSE 'discarded' END COLLATE "C", retry_count, last_error,
       last_attempt_at, NULL, finished_at, discard_reason, relay, duration_ms, broker_topic, broker_partition,
       broker_offset, first_at, first_pos, version
FROM outbox.finished_delivery
UNION ALL
SELECT id, CASE WHEN finished_at IS NULL THEN pos END, event_id, destination_id, lane, type, key, created_at, state, 0,
       NULL, finished_at, NULL, finished_at, NULL, relay, duration_ms, broker_topic, broker_partition, broker_offset,
       NULL, nullif(pos, id), version
FROM outbox.logged;

-- Positions -------------------------------------------------------------------------------------------------

CREATE OR REPLACE FUNCTION outbox.catch_up_position(OUT drawn bigint, OUT highest bigint) RETURNS SETOF record
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    highest := greatest(
        (SELECT max(id) FROM outbox.open_row), (SELECT max(id) FROM outbox.finished_delivery),
        (SELECT max(id) FROM outbox.log), (SELECT candidate FROM outbox.horizon),
        (SELECT max(lower(span)) - 1 FROM unnest((SELECT ahead FROM outbox.round ORDER BY number DESC LIMIT 1)) AS span),
        pg_sequence_last_value('outbox.position_passed'),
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
    now timestamptz := clock_timestamp();
BEGIN
    IF outbox.is_position_behind() THEN
        PERFORM outbox.catch_up_position();
    END IF;
    INSERT INTO outbox.log (id, event_id, created_at, waiting_since, due_at, payload_bytes, event_address, type, key, tenant)
    VALUES (
        nextval('outbox.position'), NEW.id, NEW.created_at,
        nullif(least(greatest(NEW.deliver_at, NEW.created_at), now), NEW.created_at),
        CASE WHEN NEW.deliver_at > now THEN NEW.deliver_at END, octet_length(NEW.payload::text), NEW.ctid, NEW.type,
        NEW.key, left(NEW.headers ->> 'tenant', 256)
    );
    RETURN NULL;
END $$;

WITH passed AS (
    SELECT setval('outbox.position_passed', greatest(
        pg_sequence_last_value('outbox.position'), (SELECT max(id) FROM outbox.open_row),
        (SELECT max(id) FROM outbox.finished_delivery), 0
    )) AS pos
)
INSERT INTO outbox.round SELECT 0, int8multirange(int8range(pos + 1, 9223372036854775807)), '{}' FROM passed;

-- Relays of the first format --------------------------------------------------------------------------------

-- They know only rows, and must keep out of the way. They work out their share from this column, and so take no lane.
ALTER TABLE outbox.destination ALTER lanes SET DEFAULT 0;
UPDATE outbox.destination SET lanes = 0;

-- They still show up, so that their types are collected and the console can name them, but their leases never hold.
ALTER TABLE outbox.worker ADD reads_log boolean NOT NULL DEFAULT false;
CREATE INDEX worker_destination ON outbox.worker (destination_id);
UPDATE outbox.worker SET leased_until = least(leased_until, now());

CREATE FUNCTION outbox.end_lease() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.leased_until := now();
    RETURN NEW;
END $$;

CREATE TRIGGER end_old_lease BEFORE INSERT OR UPDATE ON outbox.worker
    FOR EACH ROW WHEN (NOT NEW.reads_log) EXECUTE FUNCTION outbox.end_lease();

-- Their purge would take events that a sent batch still needs.
CREATE FUNCTION outbox.refuse_old_purge() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE object_not_in_prerequisite_state USING MESSAGE = 'This instance is older than the database, and may not purge it.';
END $$;

CREATE TRIGGER refuse_old_purge BEFORE DELETE ON outbox.attempt FOR EACH STATEMENT
    WHEN (current_setting('sendoff.is_purging', true) IS DISTINCT FROM 'yes') EXECUTE FUNCTION outbox.refuse_old_purge();

-- Destinations ----------------------------------------------------------------------------------------------

-- These fire after join_declarations, and so see the patterns that it has worked out.
CREATE TRIGGER route_before_coming_or_going BEFORE INSERT OR DELETE ON outbox.destination
    FOR EACH ROW EXECUTE FUNCTION outbox.route_before_change();
CREATE TRIGGER route_before_change BEFORE UPDATE ON outbox.destination
    FOR EACH ROW WHEN ((NEW.patterns, NEW.retired, NEW.version) IS DISTINCT FROM (OLD.patterns, OLD.retired, OLD.version))
    EXECUTE FUNCTION outbox.route_before_change();
