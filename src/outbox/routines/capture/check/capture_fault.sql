-- The first sign that a capture has missed changes between two states of its table, or NULL.
CREATE OR REPLACE FUNCTION outbox.capture_fault(known outbox.captured_table, earlier jsonb, state jsonb, notes outbox.capture_note[])
RETURNS text LANGUAGE sql STABLE AS $$
    WITH old_part AS (SELECT * FROM jsonb_populate_recordset(NULL::outbox.captured_part, earlier -> 'parts')),
    part AS (SELECT * FROM jsonb_populate_recordset(NULL::outbox.captured_part, state -> 'parts')),
    old_column AS (SELECT * FROM jsonb_populate_recordset(NULL::outbox.captured_column, earlier -> 'columns')),
    new_column AS (SELECT * FROM jsonb_populate_recordset(NULL::outbox.captured_column, state -> 'columns')),
    note AS (SELECT * FROM unnest(notes)),
    -- The files that have had rows, for which no TRUNCATE has made events.
    filled AS (
        SELECT oid, file FROM (
            SELECT DISTINCT ON (oid, file) *
            FROM (SELECT oid, file, 'filled' AS kind, 0 AS id FROM old_part WHERE has_rows UNION ALL SELECT part, file, kind, id FROM note) AS told
            ORDER BY oid, file, id DESC
        ) AS latest
        WHERE kind = 'filled'
    ),
    -- Their rows have been written anew, or have gone.
    moved AS (SELECT oid FROM filled WHERE NOT EXISTS (SELECT FROM part WHERE (part.oid, part.file) = (filled.oid, filled.file))),
    -- What would make a copy differ only if the table has rows.
    of_rows (rank, sign) AS (
        SELECT 6, CASE
            WHEN new.name <> old.name THEN format('Its column %I has been renamed to %I.', old.name, new.name)
            WHEN new.type <> old.type AND NOT (new.is_text AND old.is_text) THEN format('Its column %I has another type.', new.name)
            WHEN new.version <> old.version AND (new.is_generated OR EXISTS (TABLE moved)) THEN format('Its column %I has been rewritten.', new.name)
            WHEN NOT new.labels @> old.labels THEN format('A value of the type of its column %I has been renamed.', new.name)
        END
        FROM old_column AS old JOIN new_column AS new USING (number) WHERE old.is_wanted
        UNION ALL
        SELECT 7, CASE
            WHEN name IN (SELECT name FROM old_column WHERE is_wanted) THEN format('Its column %I has been dropped and added again.', name)
            WHEN is_generated OR EXISTS (TABLE moved) OR EXISTS (SELECT FROM part WHERE new.name = ANY (defaulted)) THEN
                format('Its rows have got values in the new column %I.', name)
        END
        FROM new_column AS new WHERE is_wanted AND number NOT IN (SELECT number FROM old_column)
        UNION ALL
        SELECT 8, format('The partition %s has been attached with rows.', name) FROM part
        WHERE has_rows AND NOT is_born AND 'insert' = ANY (known.operations)
          AND oid NOT IN (SELECT oid FROM old_part) AND oid NOT IN (SELECT oid FROM filled)
        UNION ALL
        SELECT 9, CASE
            WHEN part.oid IS NULL THEN coalesce('The partition ' || old_part.name, 'A partition') || ' has been detached or dropped with rows.'
            WHEN part.truncation_trigger IS NULL OR part.truncation_trigger IS DISTINCT FROM old_part.truncation_trigger THEN
                format('%s has been truncated or rewritten while it had no trigger for TRUNCATE.', part.name)
        END
        FROM moved LEFT JOIN old_part USING (oid) LEFT JOIN part USING (oid) WHERE 'delete' = ANY (known.operations)
    ),
    signs (rank, sign) AS (
        SELECT 1, format('The triggers on %s have been disabled or dropped.', part.name) FROM part LEFT JOIN old_part USING (oid)
        WHERE NOT part.is_watched OR part.triggers <> old_part.triggers
        UNION ALL
        SELECT 2, format('It no longer has the column %I.', chosen) FROM unnest(known.columns) AS chosen
        WHERE chosen NOT IN (SELECT name FROM new_column)
        UNION ALL
        SELECT 3, reason FROM note WHERE kind = 'gap'
        UNION ALL
        -- Its triggers were made for the old key, so the next rows would be missed too.
        SELECT 4, 'Its primary key has changed.' WHERE earlier -> 'key' <> state -> 'key' AND NOT known.is_outbox
        UNION ALL
        SELECT 5, format('Its column %I is not sent, since another has been renamed or dropped.', name) FROM new_column AS new
        WHERE is_wanted AND name <> ALL (known.without)
          AND NOT outbox.is_sent(known, name, ARRAY(SELECT name FROM new_column WHERE number < new.number))
        UNION ALL
        SELECT * FROM of_rows WHERE NOT known.is_outbox AND (EXISTS (TABLE filled) OR EXISTS (SELECT FROM part WHERE has_rows))
    )
    SELECT sign FROM signs WHERE sign IS NOT NULL ORDER BY rank, sign LIMIT 1
$$;
