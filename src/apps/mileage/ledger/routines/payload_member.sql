-- The member that a signup's delivery is for. Only one with another producer's key needs its payload read.
CREATE OR REPLACE FUNCTION mileage.payload_member(event_id uuid) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT payload ->> 'member_id' FROM outbox.event WHERE id = event_id);
END $$;
