CREATE OR REPLACE FUNCTION mileage.subscribe() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- A destination that is being declared for the first time has no row to wait for.
    PERFORM pg_advisory_xact_lock(hashtext('sendoff destinations'));
    UPDATE outbox.destination SET types = types
    WHERE name = 'mileage' AND NOT types @> ARRAY(SELECT event_type FROM mileage.policy);
    RETURN NULL;
END $$;

REVOKE ALL ON FUNCTION mileage.subscribe FROM PUBLIC;
