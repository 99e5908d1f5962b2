CREATE OR REPLACE FUNCTION outbox.enqueue(
    type text, key text, payload json,
    headers jsonb DEFAULT NULL, delay interval DEFAULT NULL, idempotency_key text DEFAULT NULL
) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    new_id uuid := outbox.uuid_v7();
BEGIN
    -- Routing has to wait for the commit, even where the caller made all constraints immediate.
    SET CONSTRAINTS outbox.route_event DEFERRED;
    IF idempotency_key IS NULL THEN
        INSERT INTO outbox.event (id, type, key, payload, headers, deliver_at)
        VALUES (new_id, type, key, payload, headers, clock_timestamp() + delay);
        RETURN new_id;
    END IF;
    INSERT INTO outbox.event (id, type, key, payload, headers, deliver_at, idempotency_key)
    VALUES (new_id, type, key, payload, headers, clock_timestamp() + delay, idempotency_key)
    ON CONFLICT DO NOTHING;
    RETURN CASE WHEN FOUND THEN new_id ELSE outbox.first_event(type, idempotency_key) END;
END $$;

-- Drivers bind JSON as a string, as json or as jsonb. A bare literal picks the string form, and so keeps its bytes.
CREATE OR REPLACE FUNCTION outbox.enqueue(
    type text, key text, payload text,
    headers jsonb DEFAULT NULL, delay interval DEFAULT NULL, idempotency_key text DEFAULT NULL
) RETURNS uuid LANGUAGE sql
RETURN outbox.enqueue(type, key, payload::json, headers, delay, idempotency_key);

CREATE OR REPLACE FUNCTION outbox.enqueue(
    type text, key text, payload jsonb,
    headers jsonb DEFAULT NULL, delay interval DEFAULT NULL, idempotency_key text DEFAULT NULL
) RETURNS uuid LANGUAGE sql
RETURN outbox.enqueue(type, key, payload::json, headers, delay, idempotency_key);
