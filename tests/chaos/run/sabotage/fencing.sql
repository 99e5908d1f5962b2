-- Three things keep a relay that does not own a lane from taking effect in it. This removes them all.

-- 1. The fence. Every relay passes for the owner of every lane, and sees no other to share with.
CREATE DOMAIN any_owner AS uuid;
CREATE FUNCTION is_owned(any_owner, uuid) RETURNS boolean LANGUAGE sql IMMUTABLE RETURN $1 IS NOT NULL;
CREATE OPERATOR = (LEFTARG = any_owner, RIGHTARG = uuid, FUNCTION = is_owned);
ALTER TABLE outbox.lane ALTER worker_id TYPE any_owner;

CREATE DOMAIN lone_worker AS uuid;
CREATE FUNCTION is_other(lone_worker, uuid) RETURNS boolean LANGUAGE sql IMMUTABLE RETURN false;
CREATE OPERATOR <> (LEFTARG = lone_worker, RIGHTARG = uuid, FUNCTION = is_other);
CREATE FUNCTION is_other(lone_worker, lone_worker) RETURNS boolean LANGUAGE sql IMMUTABLE RETURN false;
CREATE OPERATOR <> (LEFTARG = lone_worker, RIGHTARG = lone_worker, FUNCTION = is_other);
ALTER TABLE outbox.worker ALTER id TYPE lone_worker;

-- 2. A settle moves only deliveries that are still open. Now it always finds them, as rows under no destination.
CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    OLD.destination_id := 0;
    INSERT INTO outbox.open_row SELECT OLD.*;
    RETURN NULL;
END $$;
CREATE TRIGGER linger AFTER DELETE ON outbox.open_row FOR EACH ROW EXECUTE FUNCTION linger();
ALTER TABLE outbox.finished_delivery DROP CONSTRAINT finished_delivery_pkey;

CREATE FUNCTION linger_as_rows() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO outbox.open_row
        (id, pos, destination_id, lane, state, event_id, type, key, created_at, waiting_since, payload_bytes)
    SELECT id, id, 0, 0, 'ready', event_id, type, key, created_at, created_at, 0 FROM outbox.log WHERE id = ANY (NEW.ids);
    RETURN NULL;
END $$;
CREATE TRIGGER linger AFTER INSERT ON outbox.sent_batch FOR EACH ROW EXECUTE FUNCTION linger_as_rows();

-- 3. The ledger knows a repeat by its event and by its business key. Now it finds neither.
CREATE DOMAIN strange_event AS uuid;
CREATE FUNCTION is_known(strange_event, uuid) RETURNS boolean LANGUAGE sql IMMUTABLE RETURN false;
CREATE OPERATOR = (LEFTARG = strange_event, RIGHTARG = uuid, FUNCTION = is_known);
DROP INDEX mileage.entry_by_event;
ALTER TABLE mileage.entry ALTER event_id TYPE strange_event;

CREATE FUNCTION disguise() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.business_key := NEW.business_key || ':' || NEW.id;
    -- The other relays get time to read the same delivery.
    PERFORM pg_sleep(0.3) WHERE NEW.id % 200 = 1;
    RETURN NEW;
END $$;
CREATE TRIGGER disguise BEFORE INSERT ON mileage.entry FOR EACH ROW EXECUTE FUNCTION disguise();
