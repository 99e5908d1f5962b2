-- The table that now has a name which a captured table had, and is not captured.
CREATE OR REPLACE FUNCTION outbox.successor_of(known outbox.captured_table) RETURNS regclass LANGUAGE sql STABLE AS $$
    SELECT pg_class.oid
    FROM unnest(known.table_name || known.earlier_names) WITH ORDINALITY AS had (name, age), parse_ident(name) AS parts,
         pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE nspname = parts[1]::name AND relname = parts[2]::name AND relkind IN ('r', 'p')
      AND NOT EXISTS (SELECT FROM outbox.captured_table WHERE source = pg_class.oid)
      -- It may have become a partition of its successor, or the other way round.
      AND NOT relispartition
    ORDER BY age LIMIT 1
$$;
