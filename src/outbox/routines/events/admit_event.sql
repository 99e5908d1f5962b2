CREATE OR REPLACE FUNCTION outbox.admit_event() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.id := coalesce(NEW.id, outbox.uuid_v7());
    PERFORM set_config('sendoff.new_event', NEW.id::text, true);
    RETURN NEW;
END $$;
