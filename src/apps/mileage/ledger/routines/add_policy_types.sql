-- Whoever declares the mileage destination, it takes every type that a policy names. Credits only add up, so it
-- also takes past events after newer ones.
CREATE OR REPLACE FUNCTION mileage.add_policy_types() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    missing text;
BEGIN
    FOR missing IN SELECT DISTINCT event_type FROM mileage.policy WHERE event_type <> ALL (NEW.types) ORDER BY 1 LOOP
        NEW.types := NEW.types || missing;
        NEW.patterns := NEW.patterns || regexp_replace(missing, '[\\%_]', '\\\&', 'g');
    END LOOP;
    NEW.ignores_order := true;
    RETURN NEW;
END $$;

REVOKE ALL ON FUNCTION mileage.add_policy_types FROM PUBLIC;
