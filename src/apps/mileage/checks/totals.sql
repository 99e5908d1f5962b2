-- What each running total lacks. A reversal counts against the total that its original went to.
WITH by_kind AS MATERIALIZED (
    SELECT CASE WHEN reverses IS NULL THEN kind ELSE (SELECT kind FROM mileage.entry WHERE id = counted.reverses) END AS kind,
           sum(points) AS points, count(*) AS entries
    FROM mileage.entry AS counted
    GROUP BY 1
), kept AS (
    SELECT sum(issued) AS issued, sum(spent) AS spent, sum(expired) AS expired FROM mileage.total
)
SELECT total, trim_scale(sign * coalesce(sum(points), 0) - coalesce(stored, 0))::text AS lacks,
       coalesce(sum(entries), 0)::bigint AS entries
FROM kept
CROSS JOIN LATERAL (
    VALUES ('issued', issued, 1, ARRAY['earn', 'adjustment']), ('spent', spent, -1, '{spend}'), ('expired', expired, -1, '{expiry}')
) AS running (total, stored, sign, kinds)
LEFT JOIN by_kind ON kind = ANY (kinds)
GROUP BY total, stored, sign
