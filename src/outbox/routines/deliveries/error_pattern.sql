-- An error with "#" for what differs from one event to the next: UUIDs, email addresses, and words with a digit.
CREATE OR REPLACE FUNCTION outbox.error_pattern(error text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN regexp_replace(
    error, $$[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|[\w.+-]+@[\w.-]*\w|\w*\d(\w|[.,:-]\d)*$$, '#', 'g'
);
