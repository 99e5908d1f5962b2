-- Compares HR's employees above $1, as far as $2, with the directory's users in $3. $4 names the destination,
-- whose deliveries count as under way while they are open, or if they finished after $5.
WITH mismatch AS MATERIALIZED (
    SELECT employee_no,
           coalesce(NOT employee.is_removed, false) AS is_employed,
           coalesce(NOT stored.is_removed, false) AS is_user,
           coalesce(employee.version, 0) AS hr_version,
           coalesce(stored.version, 0) AS user_version,
           concat_ws(
               ', ',
               CASE WHEN employee.name <> stored.name THEN 'name' END,
               CASE WHEN employee.email <> stored.email THEN 'email' END,
               CASE WHEN employee.department <> stored.department THEN 'department' END,
               CASE WHEN employee.is_admin <> stored.is_admin THEN 'is_admin' END,
               CASE WHEN employee.version <> stored.version THEN 'version' END
           ) AS fields
    FROM (SELECT * FROM hr.employee WHERE employee_no > $1 AND ($2::text IS NULL OR employee_no <= $2)) AS employee
    FULL JOIN jsonb_populate_recordset(NULL::hr.employee, $3) AS stored USING (employee_no)
)
SELECT mismatch.*, coalesce(
    (
        SELECT true FROM outbox.delivery
        WHERE key <> '' AND key = 'employee-' || employee_no AND destination_id = destination.id
          AND (finished_at IS NULL OR finished_at >= $5)
        LIMIT 1
    ),
    false
) AS is_under_way
FROM mismatch
LEFT JOIN outbox.destination ON destination.name = $4
WHERE is_employed <> is_user OR (is_employed AND fields <> '')
