-- Events are routed by the destinations as they stood at their commit. A change therefore routes one round first, and
-- if more events wait, it notes them as an epoch with the destinations as they are. The router's lock is then held to
-- the end, which makes all of a transaction's changes appear together.
CREATE OR REPLACE FUNCTION outbox.route_before_change() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    unclaimed int8multirange;
BEGIN
    IF current_setting('sendoff.has_routed', true) IS NOT DISTINCT FROM 'yes' THEN
        RETURN coalesce(NEW, OLD);
    END IF;
    IF (outbox.route()).has_more THEN
        SELECT ahead - (SELECT coalesce(range_agg(positions), '{}') FROM outbox.epoch) INTO unclaimed
        FROM outbox.round ORDER BY number DESC LIMIT 1;
        WITH run AS (
            SELECT int8range(min(id), max(id) + 1) AS span
            FROM (SELECT id, id - row_number() OVER (ORDER BY id) AS number FROM outbox.entries(unclaimed)) AS numbered
            GROUP BY number
        ), ended AS (
            INSERT INTO outbox.epoch
            SELECT (SELECT max(number) FROM outbox.round), range_agg(span) FROM run HAVING count(*) > 0
            RETURNING number
        )
        INSERT INTO outbox.former_subscription SELECT * FROM ended, outbox.subscriptions(NULL);
    END IF;
    DELETE FROM outbox.known_route;
    SET LOCAL sendoff.has_routed = 'yes';
    RETURN coalesce(NEW, OLD);
END $$;

REVOKE ALL ON FUNCTION outbox.route_before_change FROM PUBLIC;
