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
