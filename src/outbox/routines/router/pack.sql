-- Routes the lowest visible positions among `ahead`. Where guarantee 4 puts A before B, A has the lower position and is
-- visible whenever B is, so B is never routed first. Gives the positions that it has dealt with, their destinations,
-- and the position from which more may be waiting.
CREATE OR REPLACE FUNCTION outbox.pack(
    ahead int8multirange, of_epoch bigint, OUT taken int8multirange, OUT busy integer[], OUT rest bigint
) LANGUAGE plpgsql AS $$
DECLARE
    max_deliveries CONSTANT integer := 8192;
    events integer;
    routes text[] COLLATE "C";
    firsts integer[];
    fan_out integer;
    has_filter boolean;
    has_odd boolean;
BEGIN
    WITH first AS MATERIALIZED (SELECT id, route, due_at FROM outbox.entries(ahead) LIMIT max_deliveries)
    SELECT CASE WHEN max(high) - min(low) = sum(count) - 1 THEN int8multirange(int8range(min(low), max(high) + 1))
               ELSE (SELECT range_agg(int8range(id, id + 1)) FROM first)
           END,
           sum(count), array_agg(route), array_agg(destinations[1]),
           CASE WHEN every(destinations IS NOT NULL) THEN max(cardinality(destinations)) END,
           bool_or(is_filtered), bool_or(delayed > 0 OR destinations = '{}')
    INTO taken, events, routes, firsts, fan_out, has_filter, has_odd
    FROM (
        SELECT *
        FROM (SELECT route, count(*), count(due_at) AS delayed, min(id) AS low, max(id) AS high FROM first GROUP BY route) AS met
        LEFT JOIN LATERAL (
            SELECT destinations, known.has_filter AS is_filtered FROM outbox.known_route AS known WHERE route = met.route LIMIT 1
        ) AS known ON true
        ORDER BY route
    ) AS matched;

    -- The usual round passes this by.
    IF fan_out IS DISTINCT FROM 1 OR events = max_deliveries THEN
        IF taken IS NULL THEN
            taken := '{}';
            RETURN;
        ELSIF fan_out IS NULL THEN
            INSERT INTO outbox.known_route
            SELECT new, takers.*
            FROM unnest(routes) AS new,
            LATERAL (
                SELECT coalesce(array_agg(destination_id ORDER BY destination_id), '{}'), coalesce(bool_or(is_filtered), false)
                FROM outbox.takers(split_part(new, ' ', 1), substring(new FROM ' (.*)'), of_epoch)
            ) AS takers
            WHERE (SELECT 1 FROM outbox.known_route WHERE route = new) IS NULL;
            SELECT * INTO taken, busy, rest FROM outbox.pack(ahead, of_epoch);
            RETURN;
        END IF;
        SELECT id INTO rest FROM outbox.entries(taken)
        WHERE events * fan_out > max_deliveries OFFSET greatest(max_deliveries / greatest(fan_out, 1), 1) LIMIT 1;
        taken := taken * int8multirange(int8range(NULL, rest));
        rest := coalesce(rest, CASE WHEN events = max_deliveries THEN upper(taken) END);
        IF fan_out > 1 THEN
            taken := taken + outbox.copy_entries(taken);
        END IF;
    END IF;
    busy := outbox.place(taken, routes, firsts, has_filter, has_odd, of_epoch);
END $$;

REVOKE ALL ON FUNCTION outbox.pack FROM PUBLIC;
