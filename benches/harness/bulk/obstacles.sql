-- $1 table. Gives the statements that remove its indexes and triggers, and those that restore them.
SELECT string_agg(remove, '; '), string_agg(restore, '; ')
FROM (
    SELECT coalesce('ALTER TABLE ' || $1 || ' DROP CONSTRAINT ' || conname, 'DROP INDEX ' || indexrelid::regclass),
           coalesce('ALTER TABLE ' || $1 || ' ADD ' || pg_get_constraintdef(c.oid), pg_get_indexdef(indexrelid))
    FROM pg_index
    LEFT JOIN pg_constraint AS c ON conindid = indexrelid
    WHERE indrelid = $1::regclass
    UNION ALL
    SELECT 'ALTER TABLE ' || $1 || ' DISABLE TRIGGER ' || tgname,
           concat_ws(' ', 'ALTER TABLE', $1, 'ENABLE', CASE tgenabled WHEN 'A' THEN 'ALWAYS' WHEN 'R' THEN 'REPLICA' END, 'TRIGGER', tgname)
    FROM pg_trigger
    WHERE tgrelid = $1::regclass AND NOT tgisinternal
) AS obstacle (remove, restore)
