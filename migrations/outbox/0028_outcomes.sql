-- Records what each destination has had, so that backfills need not work it out from the retention.

-- This keeps the purge out until the end.
SELECT pg_advisory_xact_lock(hashtext('sendoff history'));

-- A delivery that the purge has taken, for as long as something else keeps its event.
CREATE TABLE outbox.purged (
    event_id       uuid NOT NULL,
    destination_id integer NOT NULL,
    -- It is from before this table, and may never have existed.
    is_assumed     boolean NOT NULL DEFAULT false,
    PRIMARY KEY (event_id, destination_id)
);

-- What the purge took from a destination up to this time is not known, so any older event may have been overtaken there.
-- That does not hold for a position after the last that had been drawn.
CREATE TABLE outbox.unrecorded_purge (
    destination_id integer PRIMARY KEY,
    up_to          timestamptz NOT NULL,
    last_pos       bigint NOT NULL
);

-- The purge has kept no record so far. It has taken deliveries that finished before the retention, and where it has left
-- its counts, perhaps all before the oldest that is left, since the retention may have been raised. An event from before
-- that is taken to have reached each destination that took its type by then.
WITH oldest_left AS MATERIALIZED (
    SELECT coalesce(least(
        (SELECT min(finished_at) FROM outbox.sent_batch),
        (
            SELECT finished_at FROM outbox.finished_delivery AS d
            WHERE NOT EXISTS (SELECT FROM outbox.receipt WHERE event_id = d.event_id AND delivery_id = d.id AND state = 'awaited')
            ORDER BY finished_at
            LIMIT 1
        )
    ), now())
), purged_from AS MATERIALIZED (
    SELECT id, purged_up_to, CASE WHEN earlier.types IS NULL THEN patterns ELSE outbox.patterns_of(earlier.types) END AS patterns,
           CASE WHEN earlier.types IS NULL THEN destination.tenant ELSE earlier.tenant END AS tenant
    FROM outbox.destination, greatest(
        (SELECT now() - make_interval(secs => retention_secs) FROM outbox.setting),
        (SELECT * FROM oldest_left WHERE EXISTS (SELECT FROM outbox.lane WHERE destination_id = destination.id AND lane < 0))
    ) AS purged_up_to
    LEFT JOIN LATERAL (
        SELECT DISTINCT ARRAY(SELECT jsonb_array_elements_text(content -> 'types')) AS types, content ->> 'tenant' AS tenant
        FROM outbox.definition
        WHERE destination_id = destination.id AND (definition.created_at < purged_up_to OR definition.version = 1)
    ) AS earlier ON true
    WHERE created_at < purged_up_to
), noted AS (
    INSERT INTO outbox.unrecorded_purge
    SELECT DISTINCT id, purged_up_to, greatest(
        pg_sequence_last_value('outbox.position'), (SELECT max(pos) FROM outbox.unrouted), (SELECT max(id) FROM outbox.log), 0
    )
    FROM purged_from
), old AS MATERIALIZED (
    SELECT id, type, created_at, headers ->> 'tenant' AS tenant, ARRAY(
        SELECT destination_id FROM outbox.delivery WHERE event_id = event.id AND state <> 'new'
        UNION ALL
        SELECT destination_id FROM outbox.turned_down WHERE event_id = event.id
    ) AS known
    FROM outbox.event
    WHERE EXISTS (SELECT FROM purged_from) AND created_at < (SELECT max(purged_up_to) FROM purged_from)
)
INSERT INTO outbox.purged
SELECT DISTINCT old.id, purged_from.id, true FROM old, purged_from
-- The purge leaves an event only for the sake of another destination, so one that has none was never routed.
WHERE known <> '{}' AND purged_from.id <> ALL (known) AND created_at < purged_up_to
  AND type LIKE ANY (patterns) AND (purged_from.tenant IS NULL OR purged_from.tenant = old.tenant);

-- The highest position of a key that has gone to a destination, where no SUCCESS shows that. It stays for as long as
-- any event of the key does.
CREATE TABLE outbox.last_sent (
    key            text COLLATE "C" NOT NULL,
    destination_id integer NOT NULL,
    -- The destination's at the time, or the empty text for none.
    tenant         text NOT NULL,
    pos            bigint NOT NULL,
    PRIMARY KEY (key, destination_id, tenant)
);

-- The deliveries that a person has had sent after a newer event of their key.
CREATE TABLE outbox.out_of_order (
    event_id    uuid NOT NULL,
    delivery_id bigint NOT NULL,
    PRIMARY KEY (event_id, delivery_id)
);

-- The events that waited in the log's tail when the destinations changed, and who took what until then.
CREATE TABLE outbox.epoch (
    number    bigint PRIMARY KEY,
    positions int8multirange NOT NULL
);

CREATE TABLE outbox.former_subscription (
    epoch          bigint NOT NULL REFERENCES outbox.epoch ON DELETE CASCADE,
    destination_id integer NOT NULL,
    version        integer,
    is_filtered    boolean NOT NULL,
    patterns       text[] NOT NULL,
    tenant         text COLLATE "C",
    PRIMARY KEY (epoch, destination_id)
);

CREATE INDEX former_subscription_tenant ON outbox.former_subscription (tenant);

-- The sequences were found set back to `set_to`. A producer that drew from them may commit until the horizon has
-- passed `noticed_at`.
CREATE TABLE outbox.setback (
    noticed_at bigint PRIMARY KEY,
    set_to     bigint NOT NULL
);

-- Relays and the console take these tables in different orders. Each try therefore lets go of all of them well before
-- PostgreSQL would end somebody's transaction as a deadlock. Producers use none of them.
DO $$
DECLARE
    view regclass;
BEGIN
    FOR try IN 1..20 LOOP
        BEGIN
            SET LOCAL lock_timeout = '2s';
            LOCK outbox.lane;
            SET LOCAL lock_timeout = '120ms';
            LOCK outbox.destination, outbox.backfill, outbox.backfill_part, outbox.unsifted, outbox.turned_down, outbox.unrouted;
            -- The views are replaced after this migration. LOCK would take their tables too, and stop the producers.
            FOR view IN SELECT oid FROM pg_class WHERE relnamespace = 'outbox'::regnamespace AND relkind = 'v' AND pg_has_role(relowner, 'USAGE') LOOP
                EXECUTE format('ALTER VIEW %s RESET (check_option)', view);
            END LOOP;
            EXIT;
        EXCEPTION WHEN lock_not_available THEN
            IF try = 20 THEN
                RAISE;
            END IF;
            PERFORM pg_sleep(0.1);
        END;
    END LOOP;
    SET LOCAL lock_timeout = '3s';
END $$;

-- An event that a destination takes and was not sent: its filter turned it down, or a backfill left it out since a
-- newer event of its key had gone. This keeps the event for the retention, as a delivery would.
ALTER TABLE outbox.turned_down RENAME TO skipped;
ALTER INDEX outbox.turned_down_pkey RENAME TO skipped_pkey;
ALTER INDEX outbox.turned_down_age RENAME TO skipped_age;
ALTER INDEX outbox.turned_down_key RENAME TO skipped_key;
ALTER TABLE outbox.skipped
    ALTER version DROP NOT NULL,
    ADD left_out_by bigint,
    ADD CONSTRAINT skipped_has_one_cause CHECK ((version IS NULL) <> (left_out_by IS NULL)) NOT VALID;
CREATE INDEX skipped_left_out ON outbox.skipped (destination_id, pos) WHERE left_out_by IS NOT NULL;

-- Its effect is the same in any order, so nothing is left out for it.
ALTER TABLE outbox.destination ADD ignores_order boolean NOT NULL DEFAULT false;

-- The backfill that leaves it out, unless the filter turns it down.
ALTER TABLE outbox.unsifted ADD left_out_by bigint;

ALTER TABLE outbox.unrouted ADD key text COLLATE "C", ADD tenant text COLLATE "C";
UPDATE outbox.unrouted SET key = event.key, tenant = left(headers ->> 'tenant', 256) FROM outbox.event WHERE id = event_id;
CREATE INDEX unrouted_key ON outbox.unrouted (key) WHERE key <> '';

-- An event that was enqueued with a delay. It gets its position when it comes due, whether or not a destination takes it.
CREATE TABLE outbox.delay (
    event_id   uuid PRIMARY KEY,
    due_at     timestamptz NOT NULL,
    commit_pos bigint NOT NULL,
    pos        bigint
);
CREATE INDEX delay_due ON outbox.delay (due_at, commit_pos) WHERE pos IS NULL;

-- One that is due already and has joined no line belongs at the end too, unless its key has had, or may have had, a later event.
WITH unplaced AS MATERIALIZED (
    SELECT id, key, deliver_at, min(pos) AS pos
    FROM (
        SELECT event_id, pos FROM outbox.open_row WHERE due_at IS NOT NULL AND state = 'scheduled'
        UNION ALL
        SELECT event_id, pos FROM outbox.skipped
        UNION ALL
        SELECT event_id, pos FROM outbox.unrouted
    ) AS routed
    JOIN outbox.event ON id = event_id
    WHERE deliver_at > now()
       OR deliver_at > created_at AND (SELECT 1 FROM outbox.delivery WHERE event_id = event.id AND state <> 'scheduled' LIMIT 1) IS NULL
    GROUP BY id, key, deliver_at
), latest AS MATERIALIZED (
    SELECT key, max(greatest(created_at, deliver_at)) AS at FROM outbox.event
    WHERE EXISTS (SELECT FROM unplaced WHERE deliver_at <= now())
      AND key IN (SELECT key FROM unplaced) AND NOT EXISTS (SELECT FROM unplaced WHERE id = event.id)
    GROUP BY key
)
INSERT INTO outbox.delay
SELECT id, deliver_at, pos FROM unplaced LEFT JOIN latest USING (key)
WHERE deliver_at > now() OR deliver_at >= greatest(latest.at, (SELECT max(up_to) FROM outbox.unrecorded_purge), '-infinity');

-- The latest backfill for which the lane's worker has stopped sending, with nothing left in flight.
ALTER TABLE outbox.lane ADD drained_for bigint NOT NULL DEFAULT 0;

ALTER TABLE outbox.backfill
    -- past: all that the destination takes. The others are of chosen events, which it has until they are listed.
    ADD subject text NOT NULL DEFAULT 'past' CONSTRAINT backfill_subject CHECK (subject IN ('past', 'unrouted', 'left_out', 'lost')),
    ADD chosen uuid[],
    ADD out_of_order boolean NOT NULL DEFAULT false,
    ADD is_listed boolean NOT NULL DEFAULT false,
    ADD left_out bigint NOT NULL DEFAULT 0,
    ADD filtered_out bigint NOT NULL DEFAULT 0,
    -- Those of its total that were erased, purged or no longer taken when their turn came.
    ADD gone bigint NOT NULL DEFAULT 0;
DROP INDEX outbox.backfill_running;
CREATE INDEX backfill_running ON outbox.backfill (destination_id, id) WHERE reached IS NOT NULL;

-- What is left of an unfinished backfill is listed again, with the events that a newer one has overtaken marked.
DELETE FROM outbox.backfill_part;
ALTER TABLE outbox.backfill_part ADD overtaken boolean[] NOT NULL;
UPDATE outbox.backfill SET is_listed = reached IS NULL, reached = CASE WHEN reached IS NOT NULL THEN 0 END;

-- These get other arguments.
DROP FUNCTION outbox.pack, outbox.place;

-- From here on it is evidence of a setback that this sequence is behind the router.
SELECT setval('outbox.position_passed', greatest(max(lower(span)) - 1, pg_sequence_last_value('outbox.position_passed')))
FROM unnest((SELECT ahead FROM outbox.round ORDER BY number DESC LIMIT 1)) AS span;
