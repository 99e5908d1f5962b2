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
