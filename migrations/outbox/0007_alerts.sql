-- Incidents, and the messages that tell people about them. None of this passes through the deliveries.

CREATE TABLE outbox.incident (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind        text NOT NULL,
    destination text,
    title       text NOT NULL,
    detail      text NOT NULL,
    -- How many deliveries, events or records it concerns now, and the most that it ever did.
    count       bigint NOT NULL DEFAULT 0,
    peak        bigint NOT NULL DEFAULT 0,
    reminders   integer NOT NULL DEFAULT 0,
    opened_at   timestamptz NOT NULL DEFAULT now(),
    -- When it opened, or last called for a reminder.
    told_at     timestamptz NOT NULL DEFAULT now(),
    -- When the count last fell.
    improved_at timestamptz,
    -- Since when nothing has been wrong.
    calm_since  timestamptz,
    resolved_at timestamptz
);

CREATE UNIQUE INDEX incident_open ON outbox.incident (kind, destination) NULLS NOT DISTINCT WHERE resolved_at IS NULL;

-- This row is the lock on the incidents. It holds the time of the newest reading that changed them.
CREATE TABLE outbox.alert_watch (
    only_row boolean PRIMARY KEY DEFAULT true CONSTRAINT alert_watch_has_one_row CHECK (only_row),
    read_at  timestamptz NOT NULL DEFAULT now()
);

INSERT INTO outbox.alert_watch DEFAULT VALUES;

-- A channel's address and credentials stay in the configuration.
CREATE TABLE outbox.alert_channel (
    name         text PRIMARY KEY,
    -- Nobody may send before this: an instance is sending, or the channel needs a pause.
    busy_until   timestamptz NOT NULL DEFAULT now(),
    -- Rises with each turn to send, and so fences off the one before.
    turn         bigint NOT NULL DEFAULT 0,
    last_sent_at timestamptz,
    last_error   text
);

-- One message to one channel.
CREATE TABLE outbox.alert (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- What a receiver sees, the same in every repeat.
    message_id  uuid NOT NULL DEFAULT outbox.uuid_v7(),
    incident_id bigint NOT NULL REFERENCES outbox.incident ON DELETE CASCADE,
    channel     text NOT NULL,
    kind        text NOT NULL CONSTRAINT alert_kind CHECK (kind IN ('opening', 'reminder', 'recovery')),
    state       text NOT NULL DEFAULT 'waiting' CONSTRAINT alert_state CHECK (state IN ('waiting', 'sent', 'dropped')),
    title       text NOT NULL,
    detail      text NOT NULL,
    attempts    integer NOT NULL DEFAULT 0,
    last_error  text,
    created_at  timestamptz NOT NULL DEFAULT now(),
    sent_at     timestamptz
);

CREATE INDEX alert_incident ON outbox.alert (incident_id);
CREATE UNIQUE INDEX alert_once ON outbox.alert (incident_id, channel, kind) WHERE kind <> 'reminder';
CREATE INDEX alert_waiting ON outbox.alert (channel, id) WHERE state = 'waiting';
