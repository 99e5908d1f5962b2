CREATE OR REPLACE FUNCTION outbox.note_payload_start() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    NEW.payload_start := CASE WHEN pg_column_size(NEW.payload) > 2000 THEN outbox.start_of(NEW.payload) END;
    RETURN NEW;
END $$;
