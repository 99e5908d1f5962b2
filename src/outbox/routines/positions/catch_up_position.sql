-- Logical replication copies rows and leaves sequences behind. This moves ours past every position in use. If it
-- had to, it gives the sequence's value and the highest position as it found them.
CREATE OR REPLACE FUNCTION outbox.catch_up_position(OUT drawn bigint, OUT highest bigint) RETURNS SETOF record
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    highest := greatest(
        (SELECT max(id) FROM outbox.open_row), (SELECT max(id) FROM outbox.finished_delivery),
        (SELECT candidate FROM outbox.horizon), (SELECT outbox.last_passed(ahead) FROM outbox.round ORDER BY number DESC LIMIT 1),
        pg_sequence_last_value('outbox.position_passed'),
        (SELECT max(pos) FROM outbox.unrouted WHERE pg_sequence_last_value('outbox.position') IS NULL)
    );
    -- The first producers of a new database come here too, and SERIALIZABLE ones would fail one another by reading the
    -- table that they all write. The size is asked first: once one of them has written, the sequence is not behind.
    IF pg_relation_size('outbox.log') > 0 THEN
        IF current_setting('transaction_isolation') <> 'serializable' OR outbox.is_position_behind() THEN
            highest := greatest(highest, (SELECT max(id) FROM outbox.log));
        END IF;
    END IF;
    IF highest > coalesce(pg_sequence_last_value('outbox.position'), 0) THEN
        PERFORM pg_advisory_xact_lock(hashtext('sendoff position'));
        drawn := coalesce(pg_sequence_last_value('outbox.position'), 0);
        IF highest > drawn THEN
            -- The margin is for producers that are drawing at this moment.
            PERFORM setval('outbox.position', highest + 10000);
            RETURN NEXT;
        END IF;
    END IF;
END $$;
