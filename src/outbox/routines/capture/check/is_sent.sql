-- Whether a capture's triggers send a column that has these before it. This is the rule of row_as_json.
CREATE OR REPLACE FUNCTION outbox.is_sent(known outbox.captured_table, name text, earlier text[]) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT known.sent IS NULL OR name = ANY (known.sent) OR known.columns IS NULL AND earlier @> known.unsent
$$;
