-- $1 the value of the sequence when it was found behind, $2 the highest position then. Moves the deliveries that
-- drew from it meanwhile, and all after them, to the end of their lines. One whose id was taken gets another.
WITH last_sound AS (
    (SELECT id, created_at FROM outbox.open_row WHERE id <= $2 ORDER BY id DESC LIMIT 1)
    UNION ALL
    (SELECT id, created_at FROM outbox.finished_delivery WHERE id <= $2 ORDER BY id DESC LIMIT 1)
    ORDER BY id DESC
    LIMIT 1
), open AS MATERIALIZED (
    SELECT id, pos, created_at, (SELECT true FROM outbox.finished_delivery WHERE id = d.id) AS is_taken
    FROM outbox.open_row AS d
), moved AS MATERIALIZED (
    SELECT id, is_taken, nextval('outbox.position') AS pos
    FROM (
        SELECT id, is_taken FROM open
        WHERE created_at >= (
            SELECT min(created_at) FROM open
            WHERE is_taken OR id <= $1 AND created_at > (SELECT created_at FROM last_sound WHERE id > $1)
        )
        ORDER BY pos
    ) AS ordered
)
UPDATE outbox.open_row AS d SET pos = moved.pos, id = CASE WHEN is_taken THEN moved.pos ELSE d.id END
FROM moved
WHERE moved.id = d.id
