-- Has the latest filter judge a delivery that an earlier one could not.
CREATE OR REPLACE FUNCTION outbox.sift_again() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO outbox.unsifted (id, pos, event_id, destination_id, version, payload_bytes, lane)
    SELECT NEW.id, NEW.pos, NEW.event_id, id, version, NEW.payload_bytes, NEW.lane
    FROM outbox.destination WHERE id = NEW.destination_id;
    RETURN NULL;
END $$;
