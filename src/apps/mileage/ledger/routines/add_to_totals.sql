CREATE OR REPLACE FUNCTION mileage.add_to_totals() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    more record;
BEGIN
    SELECT coalesce(sum(points) FILTER (WHERE kind IN ('earn', 'adjustment')), 0) AS issued,
           coalesce(-sum(points) FILTER (WHERE kind = 'spend'), 0) AS spent,
           coalesce(-sum(points) FILTER (WHERE kind = 'expiry'), 0) AS expired
    INTO more
    FROM (
        SELECT points, CASE WHEN reverses IS NULL THEN kind ELSE (SELECT kind FROM mileage.entry WHERE id = added.reverses) END
        FROM added
    ) AS counted (points, kind);
    UPDATE mileage.total
    SET issued = issued + more.issued, spent = spent + more.spent, expired = expired + more.expired
    WHERE id = (SELECT id FROM mileage.total ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED);
    IF NOT FOUND THEN
        INSERT INTO mileage.total (issued, spent, expired) VALUES (more.issued, more.spent, more.expired);
    END IF;
    RETURN NULL;
END $$;

REVOKE ALL ON FUNCTION mileage.add_to_totals FROM PUBLIC;
