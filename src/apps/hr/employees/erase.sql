-- $1 employee number. Gives whether they have left.
WITH past AS (
    UPDATE hr.change
    SET name = '[erased]', email = '[erased]', department = '[erased]',
        before = (before::jsonb || '{"name": "[erased]", "email": "[erased]", "department": "[erased]"}')::json
    WHERE import_id = ANY (ARRAY(SELECT id FROM hr.import WHERE status = 'applied')) AND employee_no = $1
), files AS (
    DELETE FROM hr.import_file WHERE EXISTS (SELECT FROM hr.employee WHERE employee_no = $1)
), leaver AS (
    UPDATE hr.employee SET name = '[erased]', email = '[erased]', department = '[erased]'
    WHERE employee_no = $1 AND is_removed
    RETURNING 1
)
SELECT EXISTS (SELECT FROM leaver)
