-- It reads only the catalogue, so a table that is locked does not hold it up.
WITH RECURSIVE member (source, oid) AS (
    SELECT source, source::oid FROM outbox.captured_table
    UNION ALL
    SELECT source, inhrelid FROM member JOIN pg_inherits ON inhparent = member.oid JOIN pg_class ON pg_class.oid = inhrelid
    WHERE relispartition
), watched AS (
    SELECT source, sum(greatest(reltuples, 0)) FILTER (WHERE relkind = 'r')::bigint AS estimated_rows,
           bool_and('_sendoff_capture' = ANY (triggers)) AS has_rows,
           bool_and('_sendoff_capture_truncation' = ANY (triggers)) AS has_truncations
    FROM member JOIN pg_class USING (oid),
         LATERAL (SELECT ARRAY(SELECT tgname::text FROM pg_trigger WHERE tgrelid = member.oid AND tgenabled IN ('O', 'A'))) AS own (triggers)
    GROUP BY source
)
SELECT (pg_identify_object('pg_class'::regclass, source, 0)).identity AS "table", name, is_outbox, columns, created_at,
       snapshot_began_at, snapshot_ended_at, snapshot_rows, coalesce(estimated_rows, 0) AS estimated_rows,
       CASE
           WHEN NOT has_rows THEN 'Its trigger is disabled or dropped, so its writes make no events.'
           WHEN gone IS NOT NULL THEN format('It no longer has the column %I. Capture it again with its present columns.', gone)
           WHEN NOT is_outbox AND NOT has_truncations THEN
               'Truncating a partition that was added later makes no event. Call outbox.capture again.'
       END AS problem
FROM outbox.captured_table JOIN watched USING (source),
     LATERAL (SELECT min(chosen) AS gone FROM unnest(columns) AS chosen WHERE chosen <> ALL (outbox.columns_of(source))) AS missing
ORDER BY name
