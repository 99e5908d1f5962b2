-- Only the router sets outbox.position_passed, and never lower. If that is behind its cursor, producers have had nothing
-- to warn them of a position that was set back too.
CREATE OR REPLACE FUNCTION outbox.is_set_back(ahead int8multirange) RETURNS boolean LANGUAGE sql VOLATILE
RETURN coalesce(pg_sequence_last_value('outbox.position_passed'), 0) < outbox.last_passed(ahead);
