CREATE OR REPLACE FUNCTION mileage.signup_member(key text, event_id uuid) RETURNS text LANGUAGE sql STABLE
RETURN CASE WHEN key LIKE 'member-%' THEN substr(key, 8) ELSE mileage.payload_member(event_id) END;
