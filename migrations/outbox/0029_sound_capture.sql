-- Lets a capture leave out columns and operations, and remember when it has missed changes.

ALTER TABLE outbox.captured_table
    DROP CONSTRAINT captured_table_pkey,
    DROP CONSTRAINT captured_table_name_key,
    ADD PRIMARY KEY (name),
    ADD UNIQUE (source),
    -- With its schema. A table that is rebuilt is known by it.
    ADD table_name text,
    ADD earlier_names text[] NOT NULL DEFAULT '{}',
    ADD without text[] NOT NULL DEFAULT '{}',
    ADD operations text[] NOT NULL DEFAULT '{insert,update,delete}',
    -- The columns that its triggers were told to send, and to leave out. Both are NULL if they send all.
    ADD sent text[],
    ADD unsent text[],
    -- The triggers also know the columns of `without` by their numbers. Those hold only while the table has this oid.
    ADD without_numbers integer[] NOT NULL DEFAULT '{}',
    ADD origin oid,
    -- Columns that were sent and are gone. A copy still has their values.
    ADD dropped_columns text[] NOT NULL DEFAULT '{}',
    -- The table as the latest check saw it. It is NULL until its triggers have been renewed.
    ADD baseline jsonb,
    -- The first sign that it missed changes. It stays until that is mended.
    ADD fault text,
    -- A row may have gone with no event.
    ADD lacks_deletes boolean NOT NULL DEFAULT false,
    -- The running snapshot began after the latest such sign.
    ADD is_mending boolean NOT NULL DEFAULT false,
    -- What is wrong now, and how to mend it.
    ADD problem text;

-- Of a table that has been dropped, only the name of its events is known.
UPDATE outbox.captured_table SET table_name = coalesce(
    (pg_identify_object('pg_class'::regclass, source, 0)).identity,
    (SELECT min((pg_identify_object('pg_class'::regclass, oid, 0)).identity) FROM pg_class WHERE relname = name AND relkind IN ('r', 'p')),
    'public.' || quote_ident(name)
);
-- The source is NULL once the table has been dropped.
ALTER TABLE outbox.captured_table ALTER table_name SET NOT NULL, ALTER source DROP NOT NULL;

-- What a writer tells the next check. Writers only add rows, and so never wait for each other.
CREATE TABLE outbox.capture_note (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    capture text NOT NULL,
    -- filled: the file got its first row. emptied: its rows were truncated, with their events. gap: a change made no event.
    kind    text NOT NULL CONSTRAINT capture_note_kind CHECK (kind IN ('filled', 'emptied', 'gap')),
    part    oid,
    file    oid,
    reason  text
);

-- The row versions that a running transaction has added to or removed from a table with a deferrable key.
CREATE UNLOGGED TABLE outbox.staged_change (
    xact       xid8 NOT NULL DEFAULT pg_current_xact_id(),
    id         bigint GENERATED ALWAYS AS IDENTITY,
    capture    text NOT NULL,
    keys       text[] NOT NULL,
    operations text[] NOT NULL,
    key        text NOT NULL,
    part       oid NOT NULL,
    file       oid NOT NULL,
    version    tid NOT NULL,
    is_added   boolean NOT NULL,
    image      jsonb NOT NULL,
    -- Where the transaction staged the one before.
    previous   tid,
    PRIMARY KEY (xact, id)
);

CREATE FUNCTION outbox.capture_commit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
CREATE CONSTRAINT TRIGGER capture_commit AFTER INSERT ON outbox.staged_change DEFERRABLE INITIALLY DEFERRED
FOR EACH ROW EXECUTE FUNCTION outbox.capture_commit();
ALTER TABLE outbox.staged_change ENABLE ALWAYS TRIGGER capture_commit;

-- These get other arguments.
DROP FUNCTION outbox.admit_table, outbox.capture, outbox.enqueue_anyway, outbox.enqueue_change, outbox.enqueue_row,
    outbox.key_of_row, outbox.row_as_json;
DROP FUNCTION outbox.columns_of;
