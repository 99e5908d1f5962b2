-- Whether a destination's effect commits with its SUCCESS. A program's own sink has no version, and may name any kind.
CREATE OR REPLACE FUNCTION outbox.is_handler(kind text, version integer) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN kind = 'handler' OR kind = 'sql' AND version IS NOT NULL;
