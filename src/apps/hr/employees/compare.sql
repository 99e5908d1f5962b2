-- Stores the differences between the employees and the roster in $2 to $6 as the changes of import $1,
-- and counts them. A full join is never a nested loop, whatever the statistics say.
WITH compared AS (
    SELECT
        coalesce(listed.employee_no, stored.employee_no) AS employee_no,
        CASE
            WHEN stored.employee_no IS NULL THEN 'registered'
            WHEN listed.employee_no IS NULL THEN CASE WHEN NOT stored.is_removed THEN 'removed' END
            WHEN stored.is_removed THEN 're_registered'
            WHEN listed.department <> stored.department AND rights.is_admin THEN 'transferred_admin'
            WHEN listed.department <> stored.department THEN 'transferred'
            WHEN (listed.name, listed.email, rights.is_admin) <> (stored.name, stored.email, stored.is_admin)
                THEN 'modified'
        END AS kind,
        coalesce(listed.name, stored.name) AS name,
        coalesce(listed.email, stored.email) AS email,
        coalesce(listed.department, stored.department) AS department,
        rights.is_admin,
        coalesce(stored.version, 0) + 1 AS version,
        to_json(stored) AS before
    FROM unnest($2::text[], $3::text[], $4::text[], $5::text[], $6::boolean[])
        AS listed (employee_no, name, email, department, is_admin)
    FULL JOIN hr.employee AS stored ON stored.employee_no = listed.employee_no
    -- Where the roster does not say, an employee keeps their rights, and one who comes or comes back has none.
    CROSS JOIN LATERAL (
        SELECT coalesce(listed.is_admin, stored.is_admin AND NOT stored.is_removed, false) AS is_admin
    ) AS rights
),
change AS (
    INSERT INTO hr.change (import_id, employee_no, kind, name, email, department, is_admin, version, before)
    SELECT $1, * FROM compared WHERE kind IS NOT NULL
    RETURNING kind
)
UPDATE hr.import
SET listed = cardinality($2),
    employed_before = (SELECT count(*) FROM hr.employee WHERE NOT is_removed),
    (registered, modified, re_registered, transferred, transferred_admin, removed) = (
        SELECT
            count(*) FILTER (WHERE kind = 'registered'),
            count(*) FILTER (WHERE kind = 'modified'),
            count(*) FILTER (WHERE kind = 're_registered'),
            count(*) FILTER (WHERE kind = 'transferred'),
            count(*) FILTER (WHERE kind = 'transferred_admin'),
            count(*) FILTER (WHERE kind = 'removed')
        FROM change
    )
WHERE id = $1
RETURNING is_mass_removal
