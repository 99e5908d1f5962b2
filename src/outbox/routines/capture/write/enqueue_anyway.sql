-- Enqueues what would be refused too, in a form that fits and says so. `brief` stands in for a payload that is too large.
-- It gives false if an event has that id already.
CREATE OR REPLACE FUNCTION outbox.enqueue_anyway(
    event_id uuid, type text, key text, payload text, brief jsonb, omission text, headers jsonb
) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    max_bytes integer := (SELECT max_payload_bytes FROM outbox.setting);
BEGIN
    IF type ~ '[\x01- *\x7f]' OR length(type) NOT BETWEEN 1 AND 255 THEN
        type := coalesce(nullif(left(regexp_replace(type, '[\x01- *\x7f]', '_', 'g'), 255), ''), '_');
        headers := coalesce(headers, '{}') || '{"sendoff-type-changed": "true"}';
    END IF;
    IF key <> outbox.fitted_key(key) THEN
        key := outbox.fitted_key(key);
        headers := coalesce(headers, '{}') || '{"sendoff-key-changed": "true"}';
    END IF;
    IF omission IS NULL AND octet_length(payload) > max_bytes THEN
        omission := format('The payload has %s bytes; the limit is %s.', octet_length(payload), max_bytes);
    END IF;
    IF omission IS NOT NULL THEN
        omission := regexp_replace(left(omission, 300), '[\x01-\x1f\x7f]', ' ', 'g');
        headers := coalesce(headers - 'sendoff-before-shortened', '{}') || jsonb_build_object('sendoff-omitted', omission);
        -- The reason comes first, where a list's preview shows it.
        payload := '{"omitted": ' || to_json(omission)::text;
        SELECT text INTO payload
        FROM unnest(ARRAY[payload || ', ' || substr(brief::text, 2), payload || '}', '0']) AS text
        WHERE octet_length(text) <= max_bytes
        LIMIT 1;
    END IF;
    IF event_id IS NULL THEN
        INSERT INTO outbox.event (type, key, payload, headers) VALUES (type, nullif(key, ''), payload::json, headers);
    ELSE
        INSERT INTO outbox.event (id, type, key, payload, headers) VALUES (event_id, type, nullif(key, ''), payload::json, headers)
        ON CONFLICT DO NOTHING;
    END IF;
    RETURN FOUND;
END $$;
