-- A worker that does not say what it wants has just declared it.
CREATE OR REPLACE FUNCTION outbox.assume_declaration() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    SELECT declared_types, declared_grace INTO NEW.types, NEW.receipt_grace
    FROM outbox.destination WHERE id = NEW.destination_id;
    RETURN NEW;
END $$;

REVOKE ALL ON FUNCTION outbox.assume_declaration FROM PUBLIC;
