CREATE OR REPLACE FUNCTION outbox.enqueue_change(name text, verb text, keys text[], before jsonb, after jsonb)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    omission text := coalesce(after ->> '', before ->> '');
    payload text := '{"before": ' || coalesce(before::text, 'null') || ', "after": ' || coalesce(after::text, 'null') || '}';
    key text := outbox.key_of_row(name, keys, coalesce(after, before));
BEGIN
    IF omission IS NULL AND octet_length(key) <= 255 AND key !~ '[\x01-\x1f\x7f]' THEN
        INSERT INTO outbox.event (type, key, payload)
        SELECT name || '.' || verb, key, payload::json FROM outbox.setting WHERE octet_length(payload) <= max_payload_bytes;
        IF FOUND THEN
            RETURN;
        END IF;
    END IF;
    PERFORM outbox.enqueue_anyway(
        NULL, name || '.' || verb, key, payload,
        jsonb_build_object('before', outbox.only_columns(before, keys), 'after', outbox.only_columns(after, keys)), omission
    );
END $$;
