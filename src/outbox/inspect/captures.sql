-- It reads only the catalogue, so a table that is locked does not hold it up.
SELECT coalesce((pg_identify_object('pg_class'::regclass, source, 0)).identity, table_name) AS "table", name, is_outbox,
       columns, without, operations, created_at, snapshot_began_at, snapshot_ended_at, snapshot_rows, problem,
       (
           SELECT coalesce(sum(greatest(reltuples, 0)), 0)::bigint
           FROM jsonb_to_recordset(nullif(baseline -> 'parts', 'null')) AS part (oid oid) JOIN pg_class USING (oid) WHERE relkind = 'r'
       ) AS estimated_rows
FROM outbox.captured_table
ORDER BY problem IS NULL, name
