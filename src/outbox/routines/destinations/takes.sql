-- Whether a destination with these patterns and this tenant takes an event. Its filter is asked afterwards.
CREATE OR REPLACE FUNCTION outbox.takes(patterns text[], tenant text, event_type text, event_tenant text)
RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT event_type LIKE ANY (patterns) AND (tenant IS NULL OR (tenant = event_tenant) IS TRUE)
$$;
