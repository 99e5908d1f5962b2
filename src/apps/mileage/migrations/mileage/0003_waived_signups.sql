-- Signups whose credit a person discarded with a reason. The purge removes that delivery in time, and
-- reconciliation would then take the member for one who was forgotten. The reason is in the audit log.
CREATE TABLE mileage.waived_signup (
    member_id    text COLLATE "C" PRIMARY KEY,
    discarded_at timestamptz NOT NULL
);

-- The member that a signup's delivery is for. Only one with another producer's key needs its payload read.
CREATE FUNCTION mileage.payload_member(event_id uuid) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT payload ->> 'member_id' FROM outbox.event WHERE id = event_id);
END $$;

CREATE FUNCTION mileage.signup_member(key text, event_id uuid) RETURNS text LANGUAGE sql STABLE
RETURN CASE WHEN key LIKE 'member-%' THEN substr(key, 8) ELSE mileage.payload_member(event_id) END;

CREATE FUNCTION mileage.keep_waiver() RETURNS trigger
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
CREATE TRIGGER keep_waiver AFTER DELETE ON outbox.finished_delivery
    FOR EACH ROW WHEN (OLD.discard_reason IS NOT NULL AND OLD.type = 'member.signed_up')
    EXECUTE FUNCTION mileage.keep_waiver();
