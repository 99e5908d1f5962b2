-- A removed user stays as a number and a version, so that an older event cannot bring them back.
CREATE TABLE directory.user (
    employee_no text COLLATE "C" PRIMARY KEY,
    name        text NOT NULL,
    email       text NOT NULL,
    department  text NOT NULL,
    is_admin    boolean NOT NULL,
    is_removed  boolean NOT NULL,
    version     bigint NOT NULL,
    -- The event that made this version.
    event_id    uuid NOT NULL,
    updated_at  timestamptz NOT NULL DEFAULT now()
);
