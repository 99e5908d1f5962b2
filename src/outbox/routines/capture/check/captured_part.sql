-- Each captured table and its partitions.
CREATE OR REPLACE VIEW outbox.captured_part AS
SELECT captured.name AS capture, pg_class.oid, (pg_identify_object('pg_class'::regclass, pg_class.oid, 0)).identity AS name, relfilenode AS file,
       coalesce(pg_relation_size(pg_class.oid) > 0, false) AS has_rows,
       own.working >= CASE WHEN is_outbox OR baseline IS NULL THEN 1 ELSE 3 END AS is_watched,
       -- It differs once a trigger has been disabled, even if it was then enabled again.
       own.versions AS triggers,
       (
           SELECT xmin::text FROM pg_trigger WHERE tgrelid = pg_class.oid AND tgname = '_sendoff_capture_truncation' AND tgenabled IN ('O', 'A')
       ) AS truncation_trigger,
       -- It was made as a partition. ATTACH PARTITION would have updated each of its columns.
       EXISTS (
           SELECT FROM pg_attribute, pg_type
           WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped AND pg_type.oid = reltype
             AND pg_attribute.xmin = pg_type.xmin AND pg_attribute.cmin = pg_type.cmin
       ) AS is_born,
       -- The columns whose default stands in for the rows that are older than they are.
       ARRAY(SELECT attname::text COLLATE "default" FROM pg_attribute WHERE attrelid = pg_class.oid AND atthasmissing) AS defaulted
FROM outbox.captured_table AS captured,
LATERAL (
    -- pg_partition_tree would lock them.
    WITH RECURSIVE member (oid) AS (
        SELECT source::oid
        UNION ALL
        SELECT inhrelid FROM member JOIN pg_inherits ON inhparent = member.oid JOIN pg_class ON pg_class.oid = inhrelid WHERE relispartition
    )
    TABLE member
) AS member
JOIN pg_class USING (oid),
LATERAL (
    SELECT count(*) FILTER (WHERE tgenabled IN ('O', 'A')) AS working, string_agg(concat(xmin, tgenabled), ' ' ORDER BY tgname) AS versions
    FROM pg_trigger WHERE tgrelid = pg_class.oid AND tgname IN ('_sendoff_capture', '_sendoff_capture_insert', '_sendoff_capture_delete')
) AS own;
