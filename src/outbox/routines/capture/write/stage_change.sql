-- Keeps a row version until the commit, if there is one.
CREATE OR REPLACE FUNCTION outbox.stage_change(
    capture text, keys text[], operations text[], key text, part oid, version tid, is_added boolean, image jsonb
) RETURNS void LANGUAGE plpgsql STRICT AS $$
DECLARE
    place tid := nullif(current_setting('sendoff.last_staged', true), '');
BEGIN
    INSERT INTO outbox.staged_change (capture, keys, operations, key, part, file, version, is_added, image, previous)
    VALUES (capture, keys, operations, key, part, pg_relation_filenode(part), version, is_added, image, place)
    RETURNING ctid INTO place;
    PERFORM set_config('sendoff.last_staged', place::text, true);
END $$;
