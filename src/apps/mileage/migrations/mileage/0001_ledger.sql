-- Where periods overlap, the policy that began last applies.
CREATE TABLE mileage.policy (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name           text NOT NULL,
    event_type     text NOT NULL,
    points         bigint NOT NULL CONSTRAINT policy_points_are_not_negative CHECK (points >= 0),
    in_force_from  timestamptz NOT NULL DEFAULT now(),
    in_force_until timestamptz CONSTRAINT policy_ends_after_it_begins CHECK (in_force_until > in_force_from)
);

CREATE INDEX policy_by_event_type ON mileage.policy (event_type, in_force_from, id);

INSERT INTO mileage.policy (name, event_type, points, in_force_from)
VALUES ('Signup bonus', 'member.signed_up', 1000, '1970-01-01 00:00:00+00');

-- The member's id is the producer's own, so it is text and refers to no table.
CREATE TABLE mileage.account (
    member_id text COLLATE "C" PRIMARY KEY,
    balance   bigint NOT NULL DEFAULT 0 CONSTRAINT account_balance_is_not_negative CHECK (balance >= 0)
);

CREATE TABLE mileage.entry (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    member_id    text COLLATE "C" NOT NULL REFERENCES mileage.account,
    points       bigint NOT NULL,
    -- The account's balance after this entry.
    balance      bigint NOT NULL,
    -- What the entry is for, such as 'signup:42'. It outlives the event, and holds across different events.
    business_key text COLLATE "C" NOT NULL CONSTRAINT entry_business_key_is_unique UNIQUE,
    policy_id    bigint NOT NULL REFERENCES mileage.policy,
    event_id     uuid NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX entry_by_member ON mileage.entry (member_id, id);
