-- The columns of each captured table, with what shows that their values have changed.
CREATE OR REPLACE VIEW outbox.captured_column AS
SELECT captured.name AS capture, attnum::integer AS number, attname::text COLLATE "default" AS name, atttypid AS type,
       typcategory = 'S' AS is_text,
       coalesce(attname = ANY (outbox.primary_key_of(source)), false)
           OR (columns IS NULL OR attname = ANY (columns)) AND attname <> ALL (without) AS is_wanted,
       -- ALTER TYPE makes both anew. VACUUM FULL updates a column that was added with a default, but not the default.
       coalesce(pg_attrdef.oid::text, own.xmin::text) AS version,
       attgenerated <> '' AS is_generated,
       -- The values of an enum, or the fields of a composite type.
       (
           SELECT jsonb_object_agg(id, label) FROM (
               SELECT oid::bigint, enumlabel FROM pg_enum WHERE enumtypid IN (own.atttypid, declared.typelem, declared.typbasetype)
               UNION ALL
               SELECT attnum, attname FROM pg_type JOIN pg_attribute ON attrelid = typrelid
               WHERE oid IN (own.atttypid, declared.typelem, declared.typbasetype) AND attnum > 0 AND NOT attisdropped
           ) AS labelled (id, label)
       ) AS labels
FROM outbox.captured_table AS captured
JOIN pg_attribute AS own ON attrelid = source AND attnum > 0 AND NOT attisdropped
JOIN pg_type AS declared ON declared.oid = atttypid
LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum);
