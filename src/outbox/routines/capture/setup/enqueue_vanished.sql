-- Enqueues a `deleted` for each key whose latest stored event has a row that the table no longer has. It takes no lock: if
-- the key comes back meanwhile, the snapshot that follows sends its row again.
CREATE OR REPLACE FUNCTION outbox.enqueue_vanished(known outbox.captured_table) RETURNS void
LANGUAGE plpgsql SET row_security = off SET enable_nestloop = off SET jit = off AS $$
DECLARE
    keys text[] := outbox.primary_key_of(known.source);
    others text[] := ARRAY(SELECT name FROM outbox.captured_column WHERE capture = known.name AND name <> ALL (keys));
BEGIN
    EXECUTE format(
        $query$
            WITH latest AS MATERIALIZED (
                SELECT DISTINCT ON (key) id, key, type FROM outbox.event
                WHERE type IN ($1 || '.inserted', $1 || '.updated', $1 || '.deleted', $1 || '.snapshot')
                  AND starts_with(key, $1 || ':')
                ORDER BY key, created_at DESC
            ), present AS MATERIALIZED (
                SELECT outbox.fitted_key(outbox.key_of_row($1, $2, $3, outbox.row_as_json(the_row.*::%1$s, $2, $4, NULL, NULL, false))) AS key
                FROM %2$s %1$s AS the_row
            ), vanished AS MATERIALIZED (
                SELECT key, coalesce(nullif((SELECT payload::jsonb -> 'after' FROM outbox.event WHERE id = latest.id), 'null'), '{}') AS before
                FROM latest WHERE type <> $1 || '.deleted' AND NOT EXISTS (SELECT FROM present WHERE present.key = latest.key)
            )
            SELECT count(outbox.enqueue_rows($1 || '.deleted', key, $2, CASE WHEN $5 IS NULL THEN before ELSE outbox.only_columns(before, $5) END, NULL)::text)
            FROM vanished
        $query$,
        known.source, outbox.without_heirs(known.source)
    ) USING known.name, keys, outbox.escaped_key_parts(known.source), others, known.sent;
END $$;
