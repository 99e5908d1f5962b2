-- A table of the outbox that plain reads or writes have been waiting for.
SELECT relation::regclass::text
FROM pg_locks
JOIN pg_class ON pg_class.oid = relation
WHERE locktype = 'relation' AND NOT granted AND waitstart < now() - interval '1 second'
  AND mode IN ('AccessShareLock', 'RowShareLock', 'RowExclusiveLock')
  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
  AND relnamespace = 'outbox'::regnamespace
LIMIT 1
