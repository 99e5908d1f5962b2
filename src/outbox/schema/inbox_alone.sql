-- The inbox alone, for a database that only consumes. It may be run again, and a later full migration keeps its rows.

DO $$ BEGIN
    IF to_regnamespace('outbox') IS NULL THEN
        CREATE SCHEMA outbox;
    END IF;
END $$;

CREATE TABLE IF NOT EXISTS outbox.inbox (
    consumer    text COLLATE "C" NOT NULL,
    event_id    uuid NOT NULL,
    received_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (consumer, event_id)
);

CREATE OR REPLACE FUNCTION outbox.receive(consumer text, event_id uuid) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO outbox.inbox (consumer, event_id) VALUES (consumer, event_id) ON CONFLICT DO NOTHING;
    RETURN FOUND;
END $$;

CREATE OR REPLACE FUNCTION outbox.purge_inbox(older_than interval, consumer text DEFAULT NULL) RETURNS bigint LANGUAGE sql AS $$
    WITH purged AS (
        DELETE FROM outbox.inbox
        WHERE received_at < now() - older_than AND inbox.consumer = coalesce(purge_inbox.consumer, inbox.consumer)
        RETURNING 1
    )
    SELECT count(*) FROM purged
$$;
