-- One delivery in fifty is never written.
CREATE FUNCTION drop_row() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
CREATE TRIGGER drop_row BEFORE INSERT ON outbox.log FOR EACH ROW WHEN (NEW.id % 50 = 0) EXECUTE FUNCTION drop_row();
