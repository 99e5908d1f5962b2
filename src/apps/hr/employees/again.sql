-- $1 employee number, $2 new version. An import that still waits has stored the version that it will give,
-- and a consumer would ignore it unless that stays the higher.
WITH waiting AS (
    UPDATE hr.change SET version = $2 + 1
    WHERE employee_no = $1 AND import_id = ANY (ARRAY(SELECT id FROM hr.import WHERE status IN ('previewed', 'held')))
)
INSERT INTO hr.employee (employee_no, name, email, department, is_admin, is_removed, version)
VALUES ($1, '', '', '', false, true, $2)
ON CONFLICT (employee_no) DO UPDATE SET version = $2, updated_at = now()
RETURNING employee.*, (SELECT coalesce(max(id), 0) FROM hr.import WHERE status = 'applied') AS import_id
