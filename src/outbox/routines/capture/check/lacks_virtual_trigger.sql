-- Whether a table has a virtual column, but not the trigger that tries it.
CREATE OR REPLACE FUNCTION outbox.lacks_virtual_trigger(source regclass) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM pg_attribute WHERE attrelid = source AND attgenerated = 'v')
    AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = source AND tgname = '~sendoff_capture');
