-- Who did what, and why. Each row commits with the action that it describes, and none is ever purged.

CREATE TABLE outbox.audit (
    id     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at     timestamptz NOT NULL DEFAULT clock_timestamp(),
    actor  text NOT NULL,
    action text NOT NULL,
    target text NOT NULL,
    reason text
);
