-- Bulk retries, discards and resends, which relays carry out step by step.

CREATE TABLE outbox.replay (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- The same request sent twice, as by a double click, is one replay.
    fingerprint text NOT NULL UNIQUE,
    action      text NOT NULL CONSTRAINT replay_action CHECK (action IN ('retry', 'discard', 'resend')),
    state       text NOT NULL
        CONSTRAINT replay_state CHECK (state IN ('trial', 'running', 'stopped', 'cancelled', 'done')),
    -- What was chosen, in words that hold no personal data.
    subject     text NOT NULL,
    actor       text NOT NULL,
    reason      text,
    -- Whether to pass over a delivery that is no longer FAILED when its turn comes.
    only_failed boolean NOT NULL,
    rate        integer NOT NULL,
    trial       integer NOT NULL,
    -- Successes still needed before the trial is passed.
    trial_left  integer NOT NULL,
    -- Recent failures, less a tenth for each success.
    strikes     float8 NOT NULL DEFAULT 0,
    total       bigint NOT NULL DEFAULT 0,
    released    bigint NOT NULL DEFAULT 0,
    succeeded   bigint NOT NULL DEFAULT 0,
    failed      bigint NOT NULL DEFAULT 0,
    skipped     bigint NOT NULL DEFAULT 0,
    -- The latest delivery that failed again.
    failed_id   bigint,
    created_at  timestamptz NOT NULL DEFAULT now(),
    released_at timestamptz NOT NULL DEFAULT now() - interval '1 second',
    finished_at timestamptz
);

CREATE INDEX replay_unfinished ON outbox.replay (id) WHERE finished_at IS NULL;

-- The deliveries of a replay whose outcome is not known yet. Those up to its `released` are under way.
CREATE TABLE outbox.replay_item (
    replay_id   bigint NOT NULL,
    turn        bigint NOT NULL,
    delivery_id bigint NOT NULL,
    PRIMARY KEY (replay_id, turn)
);
