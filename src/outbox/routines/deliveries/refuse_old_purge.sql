-- Their purge would take events that a sent batch still needs.
CREATE OR REPLACE FUNCTION outbox.refuse_old_purge() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE object_not_in_prerequisite_state USING MESSAGE = 'This instance is older than the database, and may not purge it.';
END $$;
