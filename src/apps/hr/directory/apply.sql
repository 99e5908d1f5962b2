-- Keeps the newest version of each user. Rows are locked in sorted order, so that instances cannot deadlock.
INSERT INTO directory.user AS stored (employee_no, name, email, department, is_admin, is_removed, version, event_id)
SELECT DISTINCT ON (employee_no) *
FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::boolean[], $6::boolean[], $7::bigint[], $8::uuid[])
    AS event (employee_no, name, email, department, is_admin, is_removed, version, event_id)
ORDER BY employee_no, version DESC
ON CONFLICT (employee_no) DO UPDATE
SET name = excluded.name, email = excluded.email, department = excluded.department, is_admin = excluded.is_admin,
    is_removed = excluded.is_removed, version = excluded.version, event_id = excluded.event_id, updated_at = now()
WHERE stored.version < excluded.version
