-- A snapshot holds vacuum back in its own database only, and a transaction id in all of them.
SELECT pid, concat_ws(', ', usename, nullif(application_name, '')) AS name, state, xact_start AS since,
       greatest(age(backend_xmin), age(backend_xid))::bigint AS age_in_transactions
FROM pg_stat_activity
WHERE pid <> pg_backend_pid() AND backend_type IS DISTINCT FROM 'autovacuum worker'
  AND (backend_xid IS NOT NULL OR (backend_xmin IS NOT NULL AND coalesce(datname = current_database(), true)))
UNION ALL
SELECT NULL, gid, 'prepared transaction', prepared, age(transaction) FROM pg_prepared_xacts
UNION ALL
SELECT NULL, slot_name, 'replication slot', NULL, age(xmin) FROM pg_replication_slots WHERE xmin IS NOT NULL
ORDER BY age_in_transactions DESC, since
LIMIT 1
