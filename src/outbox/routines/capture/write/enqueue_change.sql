-- Enqueues what became of a key, unless nothing did or that operation is not wanted.
CREATE OR REPLACE FUNCTION outbox.enqueue_change(name text, key text, keys text[], operations text[], before jsonb, after jsonb)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    operation text := CASE WHEN before IS NULL THEN 'insert' WHEN after IS NULL THEN 'delete' ELSE 'update' END;
BEGIN
    IF operation = ANY (operations) AND (operation <> 'update' OR before::text <> after::text OR after ? '') THEN
        PERFORM outbox.enqueue_rows(name || '.' || rtrim(operation, 'e') || 'ed', key, keys, before, after);
    END IF;
END $$;
