-- The first sign that a capture has missed changes between two states of its table, and whether a row may have gone unseen.
CREATE OR REPLACE FUNCTION outbox.capture_fault(
    known outbox.captured_table, earlier jsonb, state jsonb, notes outbox.capture_note[], OUT sign text, OUT loses_rows boolean
) LANGUAGE sql STABLE AS $$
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
    of_rows (rank, loses_rows, sign) AS (
        SELECT 6, new.name = old.name AND new.name = ANY (outbox.primary_key_of(known.source)), CASE
            WHEN new.name <> old.name THEN format('Its column %I has been renamed to %I.', old.name, new.name)
            WHEN new.type <> old.type AND NOT (new.is_text AND old.is_text) THEN format('Its column %I has another type.', new.name)
            WHEN new.version <> old.version AND (new.is_generated OR EXISTS (TABLE moved)) THEN format('Its column %I has been rewritten.', new.name)
            WHEN NOT new.labels @> old.labels THEN format('A value or field of the type of its column %I has been renamed or dropped.', new.name)
        END
        FROM old_column AS old JOIN new_column AS new USING (number) WHERE old.is_wanted
        UNION ALL
        SELECT 7, false, CASE
            WHEN name IN (SELECT name FROM old_column WHERE is_wanted) OR name = ANY (known.dropped_columns) THEN
                format('Its column %I has been dropped and added again.', name)
            WHEN is_generated OR EXISTS (TABLE moved) OR EXISTS (SELECT FROM part WHERE new.name = ANY (defaulted)) THEN
                format('Its rows have got values in the new column %I.', name)
        END
        FROM new_column AS new WHERE is_wanted AND number NOT IN (SELECT number FROM old_column)
        UNION ALL
        SELECT 8, false, format('The partition %s has been attached with rows.', name) FROM part
        WHERE has_rows AND NOT is_born AND 'insert' = ANY (known.operations)
          AND oid NOT IN (SELECT oid FROM old_part) AND oid NOT IN (SELECT oid FROM filled)
        UNION ALL
        SELECT 9, true, CASE
            WHEN part.oid IS NULL THEN coalesce('The partition ' || old_part.name, 'A partition') || ' has been detached or dropped with rows.'
            WHEN part.truncation_trigger IS NULL OR part.truncation_trigger IS DISTINCT FROM old_part.truncation_trigger THEN
                format('%s has been truncated or rewritten while it had no trigger for TRUNCATE.', part.name)
        END
        FROM moved LEFT JOIN old_part USING (oid) LEFT JOIN part USING (oid) WHERE 'delete' = ANY (known.operations)
    ),
    signs (rank, loses_rows, sign) AS (
        SELECT 1, true, format('The triggers on %s have been disabled or dropped.', part.name) FROM part LEFT JOIN old_part USING (oid)
        WHERE NOT part.is_watched OR part.triggers <> old_part.triggers
        UNION ALL
        SELECT 2, false, format('It no longer has the column %I.', chosen) FROM unnest(known.columns) AS chosen
        WHERE chosen NOT IN (SELECT name FROM new_column)
        UNION ALL
        SELECT 3, true, reason FROM note WHERE kind = 'gap'
        UNION ALL
        -- Its triggers were made for the old key, so the next rows would be missed too.
        SELECT 4, true, 'Its primary key has changed.' WHERE earlier -> 'key' <> state -> 'key' AND NOT known.is_outbox
        UNION ALL
        SELECT 5, false, format(CASE
            WHEN is_wanted THEN 'Its column %I is not sent, since it may be one that is left out, under a new name.'
            ELSE 'Its column %I is left out, but its triggers know it by another name and send it.'
        END, name)
        FROM new_column WHERE known.sent IS NOT NULL AND is_wanted <> outbox.is_sent(known, name, number)
        UNION ALL
        -- After a restore, only the names can be compared.
        SELECT 9, true, format('%s was renamed, detached or dropped just before the database was copied.', name)
        FROM jsonb_populate_recordset(NULL::outbox.captured_part, known.baseline -> 'parts') AS dumped
        WHERE known.baseline -> 'copy' <> state -> 'copy' AND has_rows AND name NOT IN (SELECT name FROM part) AND NOT known.is_outbox
        UNION ALL
        SELECT * FROM of_rows WHERE NOT known.is_outbox AND (EXISTS (TABLE filled) OR EXISTS (SELECT FROM part WHERE has_rows))
    )
    SELECT (array_agg(sign ORDER BY rank, sign))[1], coalesce(bool_or(loses_rows), false) FROM signs WHERE sign IS NOT NULL
$$;
