-- A database that is not UTF8 can hold bytes that no relay can read, and one such event would stop all behind it.
CREATE OR REPLACE FUNCTION outbox.check_encoding() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM convert_to(concat(NEW.type, NEW.key, NEW.payload, NEW.headers, NEW.aggregatetype), 'UTF8');
    RETURN NEW;
EXCEPTION WHEN character_not_in_repertoire OR untranslatable_character THEN
    RAISE invalid_parameter_value USING MESSAGE = 'The event was refused: it cannot be read as UTF-8.', DETAIL = SQLERRM;
END $$;
