-- It changes with a restore or pg_upgrade, and so whenever the numbers in the catalogue may have.
CREATE OR REPLACE FUNCTION outbox.this_copy() RETURNS text LANGUAGE sql STABLE AS $$
    SELECT concat(oid, ' ', xmin) FROM pg_type WHERE oid = 'outbox.capture_note'::regtype
$$;
