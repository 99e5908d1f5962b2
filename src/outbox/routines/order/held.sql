-- A key's deliveries that are out of the polls' way: waiting, shelved or FAILED. Nothing may go past the first of them.
CREATE OR REPLACE FUNCTION outbox.held(of_destination integer, of_key text)
RETURNS TABLE (id bigint, pos bigint, state text) LANGUAGE sql STABLE AS $$
    SELECT id, pos, state FROM outbox.open_row
    WHERE state IN ('waiting', 'parked', 'failed') AND key = of_key AND destination_id = of_destination
$$;
