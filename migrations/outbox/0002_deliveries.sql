-- Destinations, their lanes, and the deliveries that a commit routes into them. There are no foreign keys
-- on the busy tables, since each would lock a shared row in every producer's transaction.

CREATE TABLE outbox.destination (
    id           integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name         text NOT NULL UNIQUE,
    kind         text NOT NULL,
    types        text[] NOT NULL,
    -- The types again, as LIKE patterns.
    patterns     text[] NOT NULL,
    -- Never changed: a key that moved to another lane could overtake itself.
    lanes        smallint NOT NULL DEFAULT 16,
    paused       boolean NOT NULL DEFAULT false,
    retired      boolean NOT NULL DEFAULT false,
    outage_since timestamptz,
    outage_error text,
    created_at   timestamptz NOT NULL DEFAULT now()
);

-- One delivery loop of one relay. It holds its lanes until its lease runs out.
CREATE TABLE outbox.worker (
    id             uuid PRIMARY KEY,
    destination_id integer NOT NULL REFERENCES outbox.destination,
    relay          text NOT NULL,
    seen_at        timestamptz NOT NULL,
    leased_until   timestamptz NOT NULL
);

-- The lane's row is the lock on its deliveries: whoever changes one locks this first.
CREATE TABLE outbox.lane (
    destination_id integer NOT NULL REFERENCES outbox.destination,
    lane           smallint NOT NULL,
    worker_id      uuid,
    -- Rises with each new owner, and so fences off the one before.
    token          bigint NOT NULL DEFAULT 0,
    -- No ready delivery has a position at or below this, so a poll can skip the dead rows there.
    floor          bigint NOT NULL DEFAULT 0,
    succeeded      bigint NOT NULL DEFAULT 0,
    discarded      bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (destination_id, lane)
) WITH (fillfactor = 20);

-- A cache would hand out positions out of order between sessions.
CREATE SEQUENCE outbox.position CACHE 1;

-- Deliveries that are PENDING or FAILED.
CREATE TABLE outbox.open_delivery (
    id              bigint PRIMARY KEY,
    -- Its place in its key's line. The same as the id, unless it was scheduled.
    pos             bigint NOT NULL,
    event_id        uuid NOT NULL,
    created_at      timestamptz NOT NULL,
    -- When it was created, came due after its delay, or was last retried by a person.
    waiting_since   timestamptz NOT NULL,
    destination_id  integer NOT NULL,
    payload_bytes   integer NOT NULL,
    lane            smallint NOT NULL,
    -- 1: it was in flight when a relay died. 2: it is in flight now, alone, for that reason.
    suspicion       smallint NOT NULL DEFAULT 0,
    retry_count     integer NOT NULL DEFAULT 0,
    -- Attempts in a row that found the destination unavailable.
    outage_count    integer NOT NULL DEFAULT 0,
    due_at          timestamptz,
    last_attempt_at timestamptz,
    -- ready: to be sent. scheduled: not yet in its key's line. waiting: backing off until due_at.
    -- parked: behind another delivery with its key. failed: FAILED.
    state           text COLLATE "C" NOT NULL
        CONSTRAINT open_delivery_state CHECK (state IN ('ready', 'scheduled', 'waiting', 'parked', 'failed')),
    type            text COLLATE "C" NOT NULL,
    key             text COLLATE "C",
    last_error      text,
    -- Set while it is FAILED: a digest of its error's pattern.
    cause           text COLLATE "C"
) WITH (autovacuum_vacuum_scale_factor = 0.05, vacuum_truncate = false);

CREATE INDEX open_delivery_ready ON outbox.open_delivery (destination_id, lane, pos) WHERE state = 'ready';
CREATE INDEX open_delivery_due ON outbox.open_delivery (destination_id, lane, due_at, id)
    WHERE due_at IS NOT NULL;
CREATE INDEX open_delivery_held ON outbox.open_delivery (key, destination_id, pos)
    WHERE state IN ('waiting', 'parked', 'failed');
CREATE INDEX open_delivery_failed ON outbox.open_delivery (id) WHERE state = 'failed';
CREATE INDEX open_delivery_event ON outbox.open_delivery (event_id);
-- Only the console's queries state this predicate, which keeps the relay's plans off the index.
CREATE INDEX open_delivery_key ON outbox.open_delivery (key, id) WHERE key <> '';

-- Deliveries that are SUCCESS, or DISCARDED where they have a discard reason.
CREATE TABLE outbox.finished_delivery (
    id              bigint PRIMARY KEY,
    event_id        uuid NOT NULL,
    created_at      timestamptz NOT NULL,
    finished_at     timestamptz NOT NULL,
    last_attempt_at timestamptz,
    destination_id  integer NOT NULL,
    retry_count     integer NOT NULL,
    -- The attempt that succeeded is kept here, which spares most deliveries a row in outbox.attempt.
    duration_ms     real,
    lane            smallint NOT NULL,
    relay           text,
    type            text COLLATE "C" NOT NULL,
    key             text COLLATE "C",
    last_error      text,
    cause           text COLLATE "C",
    discard_reason  text
);

CREATE INDEX finished_delivery_key ON outbox.finished_delivery (key, id) WHERE key <> '';
CREATE INDEX finished_delivery_event ON outbox.finished_delivery (event_id);
CREATE INDEX finished_delivery_age ON outbox.finished_delivery (finished_at);
CREATE INDEX finished_delivery_created ON outbox.finished_delivery USING brin (created_at) WITH (autosummarize = on);
CREATE INDEX finished_delivery_discarded ON outbox.finished_delivery (id) WHERE discard_reason IS NOT NULL;

-- Attempts that did not deliver, and people's retries.
CREATE TABLE outbox.attempt (
    delivery_id bigint NOT NULL,
    id          bigint GENERATED ALWAYS AS IDENTITY,
    at          timestamptz NOT NULL DEFAULT clock_timestamp(),
    duration_ms real,
    outcome     text NOT NULL
        CONSTRAINT attempt_outcome CHECK (outcome IN ('error', 'rejected', 'unavailable', 'manual_retry')),
    relay       text,
    error       text,
    PRIMARY KEY (delivery_id, id)
);

-- Events that no destination wanted.
CREATE TABLE outbox.unrouted (
    event_id   uuid PRIMARY KEY,
    pos        bigint NOT NULL,
    created_at timestamptz NOT NULL,
    type       text COLLATE "C" NOT NULL
);

-- Attempts per five seconds, for the last hour. Each row is written under the lock of the lane that it names.
CREATE TABLE outbox.tally (
    at             timestamptz NOT NULL,
    destination_id integer NOT NULL,
    lane           smallint NOT NULL,
    delivered      bigint NOT NULL,
    retried        bigint NOT NULL,
    failed         bigint NOT NULL,
    -- The sum, over those delivered, of how long each had waited.
    latency_ms     float8 NOT NULL,
    PRIMARY KEY (at, destination_id, lane)
) WITH (fillfactor = 50);

CREATE FUNCTION outbox.lane_of(key text, pos bigint, lanes smallint) RETURNS smallint LANGUAGE sql IMMUTABLE
RETURN coalesce(hashtext(key) & 2147483647, pos) % lanes;

-- An error with "#" for what differs from one event to the next: UUIDs, email addresses, and words with a digit.
CREATE FUNCTION outbox.error_pattern(error text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN regexp_replace(
    error, $$[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|[\w.+-]+@[\w.-]*\w|\w*\d(\w|[.,:-]\d)*$$, '#', 'g'
);

-- This runs at commit, when the transaction already holds all its row locks. Two transactions that wrote
-- a common row therefore draw their positions in the order in which they wrote it.
CREATE FUNCTION outbox.route_event() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    due timestamptz := CASE WHEN NEW.deliver_at > clock_timestamp() THEN NEW.deliver_at END;
BEGIN
    INSERT INTO outbox.open_delivery
        (id, pos, destination_id, lane, state, due_at, event_id, type, key, created_at, waiting_since, payload_bytes)
    SELECT pos, pos, id, outbox.lane_of(NEW.key, pos, lanes),
           CASE WHEN due IS NULL THEN 'ready' ELSE 'scheduled' END, due,
           NEW.id, NEW.type, NEW.key, NEW.created_at, coalesce(due, NEW.created_at), octet_length(NEW.payload::text)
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

REVOKE ALL ON FUNCTION outbox.route_event FROM PUBLIC;
CREATE CONSTRAINT TRIGGER route_event AFTER INSERT ON outbox.event
    DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION outbox.route_event();
ALTER TABLE outbox.event ENABLE ALWAYS TRIGGER route_event;

-- Positions become visible out of order, so a lane's floor may rise only as far as `closed`: every
-- transaction that drew a position up to it has ended. `candidate` is next, once `holders` have ended.
CREATE TABLE outbox.horizon (
    only_row  boolean PRIMARY KEY DEFAULT true CONSTRAINT horizon_has_one_row CHECK (only_row),
    closed    bigint NOT NULL DEFAULT 0,
    candidate bigint NOT NULL DEFAULT 0,
    holders   text[] NOT NULL DEFAULT '{}'
);

INSERT INTO outbox.horizon DEFAULT VALUES;

CREATE FUNCTION outbox.advance_horizon() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    drawn bigint := (SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM outbox.position);
    holding text[];
BEGIN
    PERFORM FROM outbox.horizon WHERE closed < drawn FOR UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    -- nextval locks the sequence until its transaction ends. The locks must be read after the value.
    holding := ARRAY(
        SELECT virtualtransaction FROM pg_locks
        WHERE relation = 'outbox.position'::regclass AND mode = 'RowExclusiveLock'
          AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
    );
    UPDATE outbox.horizon
    SET closed = CASE WHEN holding = '{}' THEN drawn ELSE candidate END, candidate = drawn, holders = holding
    WHERE NOT holders && holding;
END $$;
