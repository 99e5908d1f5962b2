-- Whether a capture's triggers send a column. This is the rule of row_as_json.
CREATE OR REPLACE FUNCTION outbox.is_sent(known outbox.captured_table, name text, number integer) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT known.sent IS NULL OR name <> ALL (known.unsent) AND CASE
        WHEN known.origin = known.source THEN number <> ALL (known.without_numbers) AND (known.columns IS NULL OR name = ANY (known.sent))
        ELSE name = ANY (known.sent)
    END
$$;
