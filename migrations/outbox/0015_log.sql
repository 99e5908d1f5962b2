-- The log that producers append to, and the batches that say where its deliveries stand.
--
-- A delivery to which nothing unusual happens is a row of the log, which never changes, and a member of one batch:
-- first a ready one, then a sent one. Any other is taken out of both, and gets a row in outbox.open_row.

-- A destination with a tenant takes only the events whose `tenant` header names it. `version` is that of its latest
-- definition, if it has one, and elsewhere that of the definition under which an attempt was made.
ALTER TABLE outbox.destination
    ADD tenant text COLLATE "C", ADD version integer, ADD is_filtered boolean NOT NULL DEFAULT false;
CREATE INDEX destination_tenant ON outbox.destination (tenant);
ALTER TABLE outbox.finished_delivery ADD version integer;
ALTER TABLE outbox.attempt ADD version integer;

CREATE TABLE outbox.log (
    -- The position drawn at commit, which is also the id of the event's delivery to its first destination.
    id             bigint PRIMARY KEY,
    event_id       uuid NOT NULL,
    created_at     timestamptz NOT NULL,
    -- NULL where it has waited since created_at.
    waiting_since  timestamptz,
    -- Set if the event's delay had not ended at commit.
    due_at         timestamptz,
    -- The router adds a copy for each further destination. Only a copy has these two: the position of its
    -- original, and its destination.
    pos            bigint,
    destination_id integer,
    payload_bytes  integer NOT NULL,
    -- Where the event's row was put, which is quicker to read by than its id. A rewrite of the table outdates it.
    event_address  tid,
    type           text COLLATE "C" NOT NULL,
    key            text COLLATE "C",
    tenant         text COLLATE "C"
) WITH (autovacuum_vacuum_scale_factor = 0.05, vacuum_truncate = false);

CREATE INDEX log_event ON outbox.log (event_id);
CREATE INDEX log_key ON outbox.log (key, id) WHERE key <> '';

-- A batch keeps within one block of 256 numbers. So a delivery's batch is found by its id, and batches that overlap
-- can be read in order by sorting one block at a time.
CREATE FUNCTION outbox.block_of(number bigint) RETURNS bigint LANGUAGE sql IMMUTABLE RETURN number >> 8;

-- A batch has these bits of all its members set, which lets a search for a type pass over most batches without one.
CREATE FUNCTION outbox.bits_of(type text) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN (1::bigint << (hashtext(type) & 63)) | (1::bigint << (hashtext(type) >> 6 & 63));

-- Deliveries of one lane that are to be sent. Only the holder of the lane's lock takes members out.
CREATE TABLE outbox.ready_batch (
    block          bigint NOT NULL,
    pos_block      bigint NOT NULL,
    last_pos       bigint NOT NULL,
    -- These three are bounds, and stay as they are when members leave.
    type_bits      bigint NOT NULL,
    first_created  timestamptz NOT NULL,
    last_created   timestamptz NOT NULL,
    -- The earliest of its waits.
    waiting_since  timestamptz NOT NULL,
    destination_id integer NOT NULL,
    lane           smallint NOT NULL,
    ids            bigint[] NOT NULL,
    positions      bigint[] NOT NULL,
    waits          timestamptz[] NOT NULL,
    PRIMARY KEY (destination_id, lane, pos_block, last_pos)
) WITH (autovacuum_vacuum_scale_factor = 0.05, vacuum_truncate = false, toast_tuple_target = 8160);

CREATE INDEX ready_batch_block ON outbox.ready_batch (block);

-- Deliveries that became SUCCESS together, at their first attempt.
CREATE TABLE outbox.sent_batch (
    block          bigint NOT NULL,
    -- These five are bounds.
    first_id       bigint NOT NULL,
    last_id        bigint NOT NULL,
    type_bits      bigint NOT NULL,
    first_created  timestamptz NOT NULL,
    last_created   timestamptz NOT NULL,
    finished_at    timestamptz NOT NULL,
    destination_id integer NOT NULL,
    version        integer,
    relay          text NOT NULL,
    ids            bigint[] NOT NULL,
    lanes          smallint[] NOT NULL,
    durations_ms   real[] NOT NULL,
    -- Where a broker stored them, if it said. A member's number is that of its topic, or 0 for none.
    topics         text[],
    topic_numbers  smallint[],
    partitions     integer[],
    offsets        bigint[],
    PRIMARY KEY (block, first_id, last_id)
) WITH (toast_tuple_target = 8160);

CREATE INDEX sent_batch_age ON outbox.sent_batch (finished_at);
CREATE INDEX sent_batch_created ON outbox.sent_batch USING brin (first_created, last_created) WITH (autosummarize = on);

-- The router's latest rounds. The newest is its cursor, which a row that is updated could not be: under an old
-- snapshot, every reader would step over all its versions.
CREATE TABLE outbox.round (
    number       bigint PRIMARY KEY,
    -- The positions that are not routed yet. Those below the last range are gaps, which a commit may still fill.
    ahead        int8multirange NOT NULL,
    -- The destinations that have new work. Here and in a nudge, -1 stands for the filters, -2 for the backfills,
    -- and -3 for a new definition.
    destinations integer[] NOT NULL
) WITH (vacuum_truncate = false);

-- Destinations that have work which did not come through the log. The next round passes that on to their workers.
CREATE TABLE outbox.nudge (
    id             uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    destination_id integer NOT NULL
);

-- The destinations of each route that the router has met, in rising order. It forgets them whenever one changes.
CREATE TABLE outbox.known_route (
    route        text COLLATE "C" PRIMARY KEY,
    destinations integer[] NOT NULL,
    has_filter   boolean NOT NULL
);

-- An event's route is its type, and after a space its tenant if some destination has that.
CREATE VIEW outbox.entry AS
SELECT *, coalesce(
    CASE WHEN tenant IS NOT NULL THEN
        (SELECT log.type || ' ' || log.tenant FROM outbox.destination WHERE destination.tenant = log.tenant LIMIT 1)
    END,
    type
) AS route
FROM outbox.log;

-- The deliveries that a filter has yet to judge. No poll reads one, or any after it in its lane.
CREATE TABLE outbox.unsifted (
    id             bigint PRIMARY KEY,
    pos            bigint NOT NULL,
    event_id       uuid NOT NULL,
    destination_id integer NOT NULL,
    version        integer NOT NULL,
    payload_bytes  integer NOT NULL,
    lane           smallint NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.05, vacuum_truncate = false);

CREATE INDEX unsifted_line ON outbox.unsifted (destination_id, lane, pos);

-- The highest position that the router has passed. Producers read it, which in a sequence costs them no query.
CREATE SEQUENCE outbox.position_passed MINVALUE 0;

-- The rows of the log that are not routed yet, in order.
CREATE VIEW outbox.tail AS
SELECT entry.*
FROM unnest((SELECT ahead FROM outbox.round ORDER BY number DESC LIMIT 1)) AS span,
LATERAL (SELECT * FROM outbox.log WHERE id >= lower(span) AND id < upper(span) ORDER BY id) AS entry;

-- Order these by pos_block and pos, and bound last_pos too, so that the primary key can serve.
CREATE VIEW outbox.ready_member AS
SELECT destination_id, lane, pos_block, last_pos, block, type_bits, first_created, last_created, member.*
FROM outbox.ready_batch, unnest(ids, positions, waits) AS member (id, pos, waiting_since);

CREATE VIEW outbox.sent_member AS
SELECT destination_id, block, type_bits, first_created, last_created, finished_at, member.*
FROM outbox.sent_batch, unnest(ids, lanes) AS member (id, lane);

-- The deliveries in the log, for looking them up by id, event or key. Their state is 'ready' or 'success', or 'new'
-- in the tail, where all of an event's deliveries still show the id of the first.
CREATE VIEW outbox.logged AS
SELECT id, coalesce(pos, id) AS pos, event_id, type, key, created_at,
       coalesce(waiting_since, created_at) AS waiting_since, place.*
FROM outbox.log,
LATERAL (
    (
        SELECT destination_id, lanes[n] AS lane, 'success' COLLATE "C" AS state, finished_at, relay,
               durations_ms[n] AS duration_ms, topics[topic_numbers[n]] AS broker_topic,
               CASE WHEN topic_numbers[n] > 0 THEN partitions[n] END AS broker_partition,
               CASE WHEN topic_numbers[n] > 0 THEN offsets[n] END AS broker_offset, version
        FROM (SELECT *, array_position(ids, log.id) AS n FROM outbox.sent_batch) AS batch
        WHERE block = outbox.block_of(log.id) AND first_id <= log.id AND last_id >= log.id AND n > 0
        ORDER BY first_id DESC
        LIMIT 1
    )
    UNION ALL
    (
        SELECT destination_id, lane, 'ready', NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM outbox.ready_batch
        WHERE block = outbox.block_of(log.id) AND log.id = ANY (ids)
        LIMIT 1
    )
    UNION ALL
    (
        SELECT id, NULL, 'new', NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM outbox.destination
        WHERE log.id <@ (SELECT ahead FROM outbox.round ORDER BY number DESC LIMIT 1)
          AND NOT retired AND log.type LIKE ANY (patterns) AND (tenant IS NULL OR tenant = log.tenant)
        ORDER BY id
    )
) AS place;

-- How many deliveries are PENDING in the log, in up to two rows for each destination, and from when the oldest is due.
CREATE VIEW outbox.log_count AS
SELECT destination_id, sum(cardinality(ids)) AS count, min(waiting_since) AS waiting_since
FROM outbox.ready_batch
GROUP BY destination_id
UNION ALL
SELECT destination.id, sum(count)::bigint, min(waiting_since)
FROM (
    SELECT type, tenant AS of_tenant, count(*), min(coalesce(due_at, waiting_since, created_at)) AS waiting_since
    FROM outbox.tail
    GROUP BY type, tenant
) AS new
JOIN outbox.destination ON NOT retired AND type LIKE ANY (patterns) AND (tenant IS NULL OR tenant = of_tenant)
GROUP BY destination.id;

-- How many events no destination wants, with those in the tail.
CREATE VIEW outbox.unrouted_count AS
SELECT (SELECT count(*) FROM outbox.unrouted) + coalesce(sum(count), 0)::bigint AS count
FROM (SELECT type, tenant AS of_tenant, count(*) FROM outbox.tail GROUP BY type, tenant OFFSET 0) AS new
WHERE NOT EXISTS (
    SELECT FROM outbox.destination WHERE NOT retired AND type LIKE ANY (patterns) AND (tenant IS NULL OR tenant = of_tenant)
);
