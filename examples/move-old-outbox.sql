-- Moves the unfinished rows of a home-made outbox table into Sendoff, in order and with their creation
-- times. Stop the old relay and declare the destinations first: see docs/any-language.md.
--
-- It moves every row or none, only reads the old table, and may be run again at any time.

DO $$
DECLARE
    old record;
    new_id uuid;
    moving text;
    moved bigint := 0;
BEGIN
    -- Sendoff purges finished events, so only a record of our own can tell what was moved before.
    CREATE TABLE IF NOT EXISTS old_outbox_moved (old_id text PRIMARY KEY, event_id uuid NOT NULL);
    LOCK old_outbox_moved IN EXCLUSIVE MODE;

    FOR old IN
        -- Change this query to fit your table, and keep the names after AS.
        SELECT id::text                      AS old_id,
               -- If consumers already drop repeats by a UUID of yours, give that column here.
               NULL::uuid                    AS event_id,
               event_type                    AS type,
               aggregate_id::text            AS key,
               payload::text                 AS payload,
               -- The zone in which the application wrote. A timestamptz column needs none.
               created_at AT TIME ZONE 'UTC' AS created_at
        FROM old_outbox
        WHERE status <> 'PUBLISHED'
          AND NOT EXISTS (SELECT FROM old_outbox_moved WHERE old_id = old_outbox.id::text)
        ORDER BY old_outbox.id
    LOOP
        moving := old.old_id;
        new_id := coalesce(old.event_id, outbox.uuid_v7());
        INSERT INTO outbox.event (id, type, key, payload, created_at)
        VALUES (new_id, old.type, old.key, old.payload::json, old.created_at);
        INSERT INTO old_outbox_moved VALUES (old.old_id, new_id);
        moved := moved + 1;
    END LOOP;
    RAISE NOTICE 'Rows moved: %', moved;
EXCEPTION WHEN data_exception OR unique_violation THEN
    RAISE 'Nothing was moved, because of row %: %', moving, SQLERRM;
END $$;
