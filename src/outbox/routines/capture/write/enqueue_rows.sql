-- Enqueues an event with a row as it was and as it is.
CREATE OR REPLACE FUNCTION outbox.enqueue_rows(type text, key text, keys text[], before jsonb, after jsonb)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    -- An update that mends a column is worth sending, though `before` lacks it.
    omission text := coalesce(after, before) ->> '';
    is_shortened boolean := before ? '';
    payload text := '{"before": ' || coalesce((before - '')::text, 'null') || ', "after": ' || coalesce(after::text, 'null') || '}';
    max_bytes integer := (SELECT max_payload_bytes FROM outbox.setting);
BEGIN
    IF omission IS NULL AND is_shortened IS NOT TRUE AND octet_length(payload) <= max_bytes AND key = outbox.fitted_key(key) THEN
        INSERT INTO outbox.event (type, key, payload) VALUES (type, key, payload::json);
        RETURN;
    END IF;
    IF omission IS NULL AND before IS NOT NULL AND after IS NOT NULL AND octet_length(payload) > max_bytes THEN
        -- What has not changed is in `after` too.
        before := before - '' - ARRAY(SELECT name FROM jsonb_each(after) AS kept (name, value) WHERE name <> ALL (keys) AND value::text = (before -> name)::text);
        payload := '{"before": ' || before::text || ', "after": ' || after::text || '}';
        is_shortened := true;
    END IF;
    PERFORM outbox.enqueue_anyway(
        NULL, type, key, payload,
        jsonb_build_object('before', outbox.only_columns(before, keys), 'after', outbox.only_columns(after, keys)), omission,
        CASE WHEN is_shortened THEN '{"sendoff-before-shortened": "true"}'::jsonb END
    );
END $$;
