-- True the first time that a consumer sees an event, and false for a repeat. Call it in the transaction
-- that applies the effect, so that both commit or neither does.
CREATE OR REPLACE FUNCTION outbox.receive(consumer text, event_id uuid) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO outbox.inbox (consumer, event_id) VALUES (consumer, event_id) ON CONFLICT DO NOTHING;
    RETURN FOUND;
END $$;
