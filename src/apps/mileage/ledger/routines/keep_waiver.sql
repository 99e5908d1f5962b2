CREATE OR REPLACE FUNCTION mileage.keep_waiver() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    INSERT INTO mileage.waived_signup
    SELECT member_id, OLD.finished_at
    FROM outbox.destination, mileage.signup_member(OLD.key, OLD.event_id) AS member_id
    WHERE id = OLD.destination_id AND name = 'mileage' AND member_id ~ '^[0-9]{1,19}$'
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;

REVOKE ALL ON FUNCTION mileage.keep_waiver FROM PUBLIC;
