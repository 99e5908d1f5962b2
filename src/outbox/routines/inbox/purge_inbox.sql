-- Forgets the events that one consumer, or all, received longer ago than that. Gives their number.
CREATE OR REPLACE FUNCTION outbox.purge_inbox(older_than interval, consumer text DEFAULT NULL) RETURNS bigint LANGUAGE sql AS $$
    WITH purged AS (
        DELETE FROM outbox.inbox
        WHERE received_at < now() - older_than AND inbox.consumer = coalesce(purge_inbox.consumer, inbox.consumer)
        RETURNING 1
    )
    SELECT count(*) FROM purged
$$;
