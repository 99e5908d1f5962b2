-- The consumer's side: what it has applied, and what it could not.

CREATE TABLE outbox.inbox (
    consumer    text COLLATE "C" NOT NULL,
    event_id    uuid NOT NULL,
    received_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (consumer, event_id)
);

-- True the first time that a consumer sees an event, and false for a repeat. Call it in the transaction
-- that applies the effect, so that both commit or neither does.
CREATE FUNCTION outbox.receive(consumer text, event_id uuid) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO outbox.inbox (consumer, event_id) VALUES (consumer, event_id) ON CONFLICT DO NOTHING;
    RETURN FOUND;
END $$;

-- Records that a consumer could not apply, byte for byte. A retry that succeeds deletes the row. A discard
-- empties it and leaves it, so that reading the record again does not park it again.
CREATE TABLE outbox.parked_record (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    consumer        text COLLATE "C" NOT NULL,
    fingerprint     bytea NOT NULL,
    origin          text NOT NULL,
    event_id        uuid,
    event_type      text,
    key             bytea,
    header_names    bytea[] NOT NULL,
    header_values   bytea[] NOT NULL,
    value           bytea NOT NULL,
    error           text NOT NULL,
    retry_count     integer NOT NULL DEFAULT 0,
    -- Only the consumer has the handler, and it may be another process, so a retry is a request to it.
    is_retrying     boolean NOT NULL DEFAULT false,
    parked_at       timestamptz NOT NULL DEFAULT now(),
    last_attempt_at timestamptz NOT NULL DEFAULT now(),
    discarded_at    timestamptz,
    CONSTRAINT parked_record_is_parked_once UNIQUE (consumer, fingerprint)
);

CREATE INDEX parked_record_to_retry ON outbox.parked_record (consumer, id) WHERE is_retrying;
