-- Destinations' definitions, what their filters turn down, amended payloads, and callers who see only some of them.

CREATE TABLE outbox.definition (
    destination_id integer NOT NULL REFERENCES outbox.destination,
    version        integer NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT now(),
    actor          text NOT NULL,
    source         text NOT NULL CONSTRAINT definition_source CHECK (source IN ('file', 'api')),
    -- With "[hidden]" in place of each secret.
    content        jsonb NOT NULL,
    -- Encrypted. A file's secrets are not stored.
    secrets        bytea,
    PRIMARY KEY (destination_id, version)
);

-- What keeps an instance from doing as it was told. It writes these again for as long as they hold.
CREATE TABLE outbox.complaint (
    relay   text PRIMARY KEY,
    texts   text[] NOT NULL,
    seen_at timestamptz NOT NULL DEFAULT now()
);

-- Filters ---------------------------------------------------------------------------------------------------

-- An event that a destination's filter turned down. This keeps the event for the retention, as a delivery would.
CREATE TABLE outbox.turned_down (
    event_id       uuid NOT NULL,
    pos            bigint NOT NULL,
    created_at     timestamptz NOT NULL,
    at             timestamptz NOT NULL DEFAULT now(),
    destination_id integer NOT NULL,
    version        integer NOT NULL,
    type           text COLLATE "C" NOT NULL,
    key            text COLLATE "C",
    PRIMARY KEY (event_id, destination_id)
);

CREATE INDEX turned_down_age ON outbox.turned_down (destination_id, at);
CREATE INDEX turned_down_key ON outbox.turned_down (key) WHERE key <> '';

-- Its filter could not judge it. The latest one is asked when it is retried, or comes due.
ALTER TABLE outbox.open_row ADD awaits_filter boolean NOT NULL DEFAULT false;

CREATE FUNCTION outbox.cause_of(error text) RETURNS text LANGUAGE sql STABLE
RETURN left(encode(sha256(convert_to(outbox.error_pattern(error), 'UTF8')), 'hex'), 16);

CREATE FUNCTION outbox.sift_again() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO outbox.unsifted (id, pos, event_id, destination_id, version, payload_bytes, lane)
    SELECT NEW.id, NEW.pos, NEW.event_id, id, version, NEW.payload_bytes, NEW.lane
    FROM outbox.destination WHERE id = NEW.destination_id;
    INSERT INTO outbox.nudge (destination_id) VALUES (-1);
    RETURN NULL;
END $$;

CREATE TRIGGER sift_again AFTER UPDATE OF state ON outbox.open_row FOR EACH ROW
    WHEN (NEW.awaits_filter AND NEW.state = 'ready' AND OLD.state IN ('failed', 'scheduled'))
    EXECUTE FUNCTION outbox.sift_again();

-- Amendments ------------------------------------------------------------------------------------------------

CREATE TABLE outbox.amendment (
    delivery_id bigint NOT NULL,
    at          timestamptz NOT NULL DEFAULT clock_timestamp(),
    number      integer NOT NULL,
    actor       text NOT NULL,
    reason      text NOT NULL,
    payload     json NOT NULL,
    PRIMARY KEY (delivery_id, number)
);

-- What a delivery sends of its event.
CREATE FUNCTION outbox.body_of(of_delivery bigint, of_event uuid)
RETURNS TABLE (payload text, headers jsonb, aggregatetype text) LANGUAGE sql STABLE AS $$
    SELECT coalesce(amended.payload, event.payload)::text,
           CASE WHEN amended.payload IS NULL THEN headers ELSE coalesce(headers, '{}') || '{"sendoff-amended": "true"}' END,
           aggregatetype
    FROM outbox.event
    LEFT JOIN LATERAL (
        SELECT payload FROM outbox.amendment WHERE delivery_id = of_delivery ORDER BY number DESC LIMIT 1
    ) AS amended ON true
    WHERE id = of_event
    LIMIT 1
$$;

-- Limited callers -------------------------------------------------------------------------------------------

ALTER TABLE outbox.console_user ADD tenant text, ADD destinations text[];
ALTER TABLE outbox.token ADD tenant text, ADD destinations text[];
