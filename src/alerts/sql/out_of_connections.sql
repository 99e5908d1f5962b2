-- Of another role's session, only who it is and where is shown. The server's own processes lack one of those.
WITH session AS (SELECT usesysid, datid FROM pg_stat_activity WHERE usesysid IS NOT NULL AND datid IS NOT NULL)
SELECT (SELECT count(*) FROM session) >= current_setting('max_connections')::int
    OR NOT rolsuper AND (
        (SELECT count(*) FROM session) >= current_setting('max_connections')::int
            - current_setting('superuser_reserved_connections')::int
            - coalesce(current_setting('reserved_connections', true)::int, 0)
        OR rolconnlimit BETWEEN 0 AND (SELECT count(*) FROM session WHERE usesysid = pg_roles.oid)
        OR datconnlimit BETWEEN 0 AND (SELECT count(*) FROM session WHERE datid = pg_database.oid)
    )
FROM pg_roles, pg_database
WHERE rolname = session_user AND datname = current_database()
