-- A position that the router has passed would never be read. Only a restore, a replica or a hand sets one back.
CREATE OR REPLACE FUNCTION outbox.is_position_behind() RETURNS boolean LANGUAGE sql VOLATILE
RETURN coalesce(pg_sequence_last_value('outbox.position_passed'), 0) > coalesce(pg_sequence_last_value('outbox.position'), -1);
