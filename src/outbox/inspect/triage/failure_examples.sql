-- $1 deliveries. Gives the error of each and its pattern, in their order. One may have finished since it was ranked.
SELECT example, outbox.error_pattern(example)
FROM (
    SELECT n, coalesce(
        (SELECT last_error FROM outbox.open_row WHERE id = wanted),
        (SELECT last_error FROM outbox.finished_delivery WHERE id = wanted),
        ''
    ) AS example
    FROM unnest($1::bigint[]) WITH ORDINALITY AS latest (wanted, n)
    OFFSET 0
) AS examples
ORDER BY n
