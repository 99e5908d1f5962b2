-- Lists a backfill's events in parts, and says whether it did. It waits until nothing can change what the destination has
-- had: the backfills before it are routed, earlier definitions have dealt with their events, and nothing is in flight.
-- The destination's workers start nothing meanwhile.
CREATE OR REPLACE FUNCTION outbox.list_backfill(of_backfill bigint) RETURNS boolean
LANGUAGE plpgsql SET jit = off SET work_mem = '64MB' AS $$
DECLARE
    part_size CONSTANT integer := 4000;
    job outbox.backfill;
    target outbox.destination;
    listed record;
BEGIN
    IF NOT pg_try_advisory_xact_lock(hashtext('sendoff backfill'), of_backfill::integer) THEN
        RETURN false;
    END IF;
    SELECT * INTO job FROM outbox.backfill WHERE id = of_backfill AND NOT is_listed;
    SELECT * INTO target FROM outbox.destination WHERE id = job.destination_id;
    IF job.id IS NULL
        OR EXISTS (SELECT FROM outbox.backfill WHERE destination_id = target.id AND reached IS NOT NULL AND id < job.id)
        OR EXISTS (
            SELECT FROM outbox.lane JOIN outbox.worker ON worker.id = worker_id
            WHERE lane.destination_id = target.id AND drained_for < job.id AND leased_until > now()
        )
        OR job.subject = 'past' AND (EXISTS (SELECT FROM outbox.epoch) OR EXISTS (
            SELECT FROM outbox.unsifted WHERE destination_id = target.id AND (version <> target.version OR left_out_by IS NOT NULL)
        ))
    THEN
        RETURN false;
    END IF;

    WITH missing AS (
        SELECT * FROM outbox.missing_since(target.id, target.patterns, target.tenant, job.since) WHERE job.subject = 'past'
        UNION ALL
        -- A lost event has a new position, which no longer tells whether it is overtaken.
        SELECT event_id, pos, is_overtaken OR job.subject = 'lost' AND (
            SELECT count(*) > 0 FROM outbox.event AS own,
            LATERAL (SELECT created_at FROM outbox.delivery WHERE key <> '' AND key = own.key AND destination_id = target.id OFFSET 0) AS other
            WHERE own.id = missing_among.event_id AND other.created_at > own.created_at
        )
        FROM outbox.missing_among(target.id, target.tenant, job.chosen) WHERE job.subject <> 'past'
    ), part AS (
        INSERT INTO outbox.backfill_part (backfill_id, first_pos, positions, event_ids, overtaken)
        SELECT job.id, min(pos), array_agg(pos), array_agg(event_id), array_agg(is_overtaken)
        FROM (SELECT *, (row_number() OVER (ORDER BY pos) - 1) / part_size AS number FROM missing) AS ordered
        GROUP BY number
        RETURNING first_pos, (SELECT max(pos) FROM unnest(positions) AS pos) AS last_pos,
                  CASE WHEN job.out_of_order THEN cardinality(positions) ELSE cardinality(array_positions(overtaken, false)) END AS to_send
    )
    SELECT min(first_pos) AS first_pos, max(last_pos) AS last_pos, coalesce(sum(to_send), 0) AS to_send INTO listed FROM part;

    -- No floor rises past a backfill that is under way, so they need to be lowered only once.
    PERFORM FROM outbox.lane WHERE destination_id = target.id AND lane >= 0 ORDER BY lane FOR NO KEY UPDATE;
    UPDATE outbox.lane SET floor = listed.first_pos - 1 WHERE destination_id = target.id AND floor >= listed.first_pos;
    -- A stuck delivery may now be behind past ones, where every search for a stuck one would step over it.
    UPDATE outbox.open_row SET state = 'ready', due_at = NULL, outage_count = 0
    WHERE destination_id = target.id AND due_at IS NOT NULL AND outage_count > 0
      AND key IS NOT NULL AND pos > listed.first_pos AND listed.to_send > 0;
    UPDATE outbox.backfill
    SET is_listed = true, chosen = NULL, total = routed + listed.to_send, reached = listed.first_pos,
        last_pos = greatest(last_pos, listed.last_pos)
    WHERE id = job.id;
    INSERT INTO outbox.nudge (destination_id) VALUES (target.id);
    RETURN true;
END $$;
