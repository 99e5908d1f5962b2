ALTER TABLE outbox.token ADD expires_at timestamptz;

-- A browser in which a user has logged in. Its wrong passwords are counted apart from strangers'.
-- It opens nothing by itself.
CREATE TABLE outbox.known_browser (
    digest   bytea PRIMARY KEY,
    user_id  bigint NOT NULL REFERENCES outbox.console_user ON DELETE CASCADE,
    known_at timestamptz NOT NULL DEFAULT now()
);
