CREATE OR REPLACE FUNCTION outbox.end_lease() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.leased_until := now();
    RETURN NEW;
END $$;
