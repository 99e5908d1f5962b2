-- While both sequences are set back, producers draw positions that the router has passed. This moves the sequences on,
-- puts those events at the end of the tail, and says whether there were any. It looks once more when the horizon
-- `closed` shows that all those producers have ended. The caller holds the router's lock.
CREATE OR REPLACE FUNCTION outbox.recover_from_setback(ahead int8multirange, closed bigint) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    is_new boolean := outbox.is_set_back(ahead);
    from_id bigint;
    lost bigint[];
    since timestamptz;
BEGIN
    IF is_new THEN
        PERFORM outbox.catch_up_position();
        INSERT INTO outbox.setback VALUES (nextval('outbox.position'), coalesce(pg_sequence_last_value('outbox.position_passed'), 0))
        RETURNING set_to INTO from_id;
    ELSIF EXISTS (SELECT FROM outbox.setback WHERE noticed_at <= closed) THEN
        WITH ended AS (DELETE FROM outbox.setback WHERE noticed_at <= closed RETURNING set_to)
        SELECT min(set_to) INTO from_id FROM ended;
    ELSE
        RETURN false;
    END IF;

    -- An event that something else refers to has been routed, and was lost in another way. The check `outcomes` finds it.
    SELECT array_agg(id), min(created_at) INTO lost, since FROM outbox.lost_entries(from_id) AS entry
    WHERE pos IS NULL AND (SELECT count(*) FROM outbox.reference WHERE event_id = entry.event_id) = 1;
    IF lost IS NOT NULL THEN
        SET LOCAL synchronous_commit TO DEFAULT;
        -- The events that were committed after them move too, and so stay behind them.
        WITH moved AS MATERIALIZED (
            SELECT id, nextval('outbox.position') AS new_id
            FROM (SELECT unnest(lost) AS id UNION ALL SELECT id FROM outbox.tail WHERE created_at >= since ORDER BY id) AS ordered
        )
        UPDATE outbox.log SET id = new_id FROM moved WHERE log.id = moved.id;
        INSERT INTO outbox.audit (actor, action, target, reason)
        VALUES ('sendoff', 'events.recover', cardinality(lost) || ' events', 'The sequences of positions had been set back.');
    END IF;
    PERFORM setval('outbox.position_passed', outbox.last_passed(ahead));
    RETURN lost IS NOT NULL;
END $$;

REVOKE ALL ON FUNCTION outbox.recover_from_setback FROM PUBLIC;
