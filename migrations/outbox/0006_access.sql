-- Who may use the console and the API. No secret is stored: a password is kept as its Argon2 hash, and a
-- session, a token or a setup link as the SHA-256 of its random text.

CREATE TABLE outbox.console_user (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name          text NOT NULL UNIQUE,
    role          text NOT NULL CONSTRAINT user_role_is_known CHECK (role IN ('viewer', 'operator', 'admin')),
    sees_data     boolean NOT NULL,
    password_hash text NOT NULL,
    created_at    timestamptz NOT NULL DEFAULT now(),
    last_login_at timestamptz
);

CREATE TABLE outbox.session (
    digest     bytea PRIMARY KEY,
    user_id    bigint NOT NULL REFERENCES outbox.console_user ON DELETE CASCADE,
    expires_at timestamptz NOT NULL
);

CREATE TABLE outbox.token (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name         text NOT NULL UNIQUE,
    role         text NOT NULL CONSTRAINT token_role_is_known CHECK (role IN ('viewer', 'operator', 'admin')),
    sees_data    boolean NOT NULL,
    digest       bytea NOT NULL UNIQUE,
    created_by   text NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    last_used_at timestamptz
);

-- Each instance that starts while there is no admin adds one. The first admin removes them all.
CREATE TABLE outbox.setup_link (
    digest     bytea PRIMARY KEY,
    expires_at timestamptz NOT NULL
);

-- The tries at a name's password since the last right one. The name is hashed, because people type their
-- password into that field by mistake.
CREATE TABLE outbox.login_throttle (
    name_digest bytea PRIMARY KEY,
    tries       integer NOT NULL,
    next_try_at timestamptz NOT NULL
);

CREATE INDEX login_throttle_by_age ON outbox.login_throttle (next_try_at);
