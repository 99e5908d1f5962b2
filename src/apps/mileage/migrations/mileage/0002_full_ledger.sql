-- Versioned policies for any event type; spending, expiry, reversal and adjustment; and running totals.

-- A row is one version of a policy. From its in_force_from on, it replaces the versions before it.
ALTER TABLE mileage.policy
    -- The id of the policy's first version, in each later one.
    ADD first_id           bigint REFERENCES mileage.policy,
    ADD version            integer NOT NULL DEFAULT 1,
    -- Fields are paths into the payload, such as 'customer.id'.
    ADD member_field       text NOT NULL DEFAULT 'member_id',
    ADD member_prefix      text NOT NULL DEFAULT '',
    -- With these two, `points` are earned for every `per_amount` of the amount, rounded down.
    ADD amount_field       text,
    ADD per_amount         bigint CONSTRAINT policy_rate_is_positive CHECK (per_amount > 0),
    ADD once_per           text NOT NULL DEFAULT 'member'
        CONSTRAINT policy_once_per CHECK (once_per IN ('member', 'event')),
    -- Events with the same value here, such as an order's number, count as one.
    ADD reference_field    text,
    ADD expires_after_days integer CONSTRAINT policy_expiry_is_in_range CHECK (expires_after_days BETWEEN 1 AND 36500),
    ADD saved_at           timestamptz NOT NULL DEFAULT now(),
    ADD saved_by           text,
    -- A version with an empty period ends the policy.
    DROP CONSTRAINT policy_ends_after_it_begins,
    ADD CONSTRAINT policy_does_not_end_before_it_begins CHECK (in_force_until >= in_force_from),
    ADD CONSTRAINT policy_version_is_unique UNIQUE (first_id, version),
    ADD CONSTRAINT policy_later_version_names_the_first CHECK ((first_id IS NULL) = (version = 1)),
    ADD CONSTRAINT policy_rate_is_whole CHECK ((amount_field IS NULL) = (per_amount IS NULL)),
    ADD CONSTRAINT policy_reference_is_per_event CHECK (reference_field IS NULL OR once_per = 'event'),
    -- The event is gone after the retention period, so what a signup is due must follow from its time alone.
    ADD CONSTRAINT policy_for_signups_is_fixed CHECK (
        event_type <> 'member.signed_up'
        OR (member_field, member_prefix, once_per) = ('member_id', '', 'member') AND amount_field IS NULL
    );

-- The version that is due for each event type, over spans [due_from, due_until) that never overlap. Where
-- the periods of two policies do, the one that began last applies.
CREATE VIEW mileage.policy_due AS
WITH term AS MATERIALIZED (
    SELECT id, event_type, in_force_from,
           coalesce(first_id, id) AS policy,
           min(in_force_from) OVER versions AS began,
           least(in_force_until, min(in_force_from) OVER later, 'infinity') AS until
    FROM mileage.policy
    WINDOW versions AS (PARTITION BY coalesce(first_id, id)),
           later AS (versions ORDER BY version ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)
), span AS (
    SELECT event_type, at AS due_from, lead(at) OVER (PARTITION BY event_type ORDER BY at) AS due_until
    FROM (SELECT event_type, in_force_from FROM term UNION SELECT event_type, until FROM term) AS edge (event_type, at)
), due AS MATERIALIZED (
    SELECT DISTINCT ON (span.event_type, due_from) due_from, due_until, policy.*
    FROM span
    JOIN term ON term.event_type = span.event_type AND term.in_force_from <= due_from AND due_from < term.until
    JOIN mileage.policy ON policy.id = term.id
    ORDER BY span.event_type, due_from, term.began DESC, term.policy DESC
)
SELECT * FROM due;

-- Whoever declares the mileage destination, it takes every type that a policy names.
CREATE FUNCTION mileage.add_policy_types() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    missing text;
BEGIN
    FOR missing IN SELECT DISTINCT event_type FROM mileage.policy WHERE event_type <> ALL (NEW.types) ORDER BY 1 LOOP
        NEW.types := NEW.types || missing;
        NEW.patterns := NEW.patterns || regexp_replace(missing, '[\\%_]', '\\\&', 'g');
    END LOOP;
    RETURN NEW;
END $$;

CREATE TRIGGER add_policy_types BEFORE INSERT OR UPDATE OF types ON outbox.destination
    FOR EACH ROW WHEN (NEW.name = 'mileage' AND NEW.kind = 'handler') EXECUTE FUNCTION mileage.add_policy_types();

CREATE FUNCTION mileage.subscribe() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- A destination that is being declared for the first time has no row to wait for.
    PERFORM pg_advisory_xact_lock(hashtext('sendoff destinations'));
    UPDATE outbox.destination SET types = types
    WHERE name = 'mileage' AND NOT types @> ARRAY(SELECT event_type FROM mileage.policy);
    RETURN NULL;
END $$;

CREATE TRIGGER subscribe AFTER INSERT ON mileage.policy FOR EACH STATEMENT EXECUTE FUNCTION mileage.subscribe();
UPDATE outbox.destination SET types = types WHERE name = 'mileage';

-- A foreign key is a trigger on every row. Neither accounts nor policies can be deleted, which does its job.
ALTER TABLE mileage.entry
    DROP CONSTRAINT entry_member_id_fkey,
    DROP CONSTRAINT entry_policy_id_fkey,
    ALTER policy_id DROP NOT NULL,
    ALTER event_id DROP NOT NULL,
    ADD kind       text NOT NULL DEFAULT 'earn',
    ADD expires_at timestamptz,
    -- The entry that a reversal undoes.
    ADD reverses   bigint,
    -- The lots that a debit took points from, which is where its reversal returns them.
    ADD drawn      jsonb,
    ADD reason     text,
    ADD actor      text,
    ADD CONSTRAINT entry_sign_fits_its_kind CHECK (CASE kind
        WHEN 'earn' THEN points >= 0
        WHEN 'spend' THEN points < 0
        WHEN 'expiry' THEN points < 0
        WHEN 'adjustment' THEN points <> 0
        WHEN 'reversal' THEN reverses IS NOT NULL
        ELSE false
    END),
    ADD CONSTRAINT entry_balance_is_not_negative CHECK (balance >= 0);

CREATE UNIQUE INDEX entry_by_event ON mileage.entry (event_id) WHERE event_id IS NOT NULL;
CREATE UNIQUE INDEX entry_is_reversed_once ON mileage.entry (reverses) WHERE reverses IS NOT NULL;

-- What is left of each credit that expires. The rest of a balance never does.
CREATE TABLE mileage.lot (
    member_id  text COLLATE "C" NOT NULL,
    -- The credit's business key.
    credit     text COLLATE "C" NOT NULL,
    expires_at timestamptz NOT NULL,
    points     bigint NOT NULL CONSTRAINT lot_is_not_empty CHECK (points > 0),
    PRIMARY KEY (member_id, credit)
);

CREATE INDEX lot_by_expiry ON mileage.lot (expires_at);

-- Events that were delivered and earned nothing. They are kept for the outbox's retention period.
CREATE TABLE mileage.unearned (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    event_id   uuid NOT NULL UNIQUE,
    event_type text NOT NULL,
    reason     text NOT NULL,
    noted_at   timestamptz NOT NULL DEFAULT now()
);

-- The ledger's totals are the sums of these rows. A writer takes any row that is free, or adds one, so
-- that none waits for another. A reversal counts against the total that its original went to.
CREATE TABLE mileage.total (
    id      integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    issued  numeric NOT NULL,
    spent   numeric NOT NULL,
    expired numeric NOT NULL
) WITH (fillfactor = 20);

INSERT INTO mileage.total (issued, spent, expired) SELECT coalesce(sum(points), 0), 0, 0 FROM mileage.entry;

CREATE FUNCTION mileage.add_to_totals() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    more record;
BEGIN
    SELECT coalesce(sum(points) FILTER (WHERE kind IN ('earn', 'adjustment')), 0) AS issued,
           coalesce(-sum(points) FILTER (WHERE kind = 'spend'), 0) AS spent,
           coalesce(-sum(points) FILTER (WHERE kind = 'expiry'), 0) AS expired
    INTO more
    FROM (
        SELECT points, CASE WHEN reverses IS NULL THEN kind ELSE (SELECT kind FROM mileage.entry WHERE id = added.reverses) END
        FROM added
    ) AS counted (points, kind);
    UPDATE mileage.total
    SET issued = issued + more.issued, spent = spent + more.spent, expired = expired + more.expired
    WHERE id = (SELECT id FROM mileage.total ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED);
    IF NOT FOUND THEN
        INSERT INTO mileage.total (issued, spent, expired) VALUES (more.issued, more.spent, more.expired);
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER add_to_totals AFTER INSERT ON mileage.entry REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION mileage.add_to_totals();

CREATE FUNCTION mileage.refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE restrict_violation USING MESSAGE = format('%s of mileage.%s is refused. %s', TG_OP, TG_TABLE_NAME, TG_ARGV[0]);
END $$;

CREATE TRIGGER keep BEFORE UPDATE OR DELETE OR TRUNCATE ON mileage.entry
    FOR EACH STATEMENT EXECUTE FUNCTION mileage.refuse('Add a reversal or an adjustment.');
CREATE TRIGGER keep BEFORE UPDATE OR DELETE OR TRUNCATE ON mileage.policy
    FOR EACH STATEMENT EXECUTE FUNCTION mileage.refuse('Save a new version.');
CREATE TRIGGER keep BEFORE DELETE OR TRUNCATE ON mileage.account
    FOR EACH STATEMENT EXECUTE FUNCTION mileage.refuse('Its entries need it.');
ALTER TABLE mileage.entry ENABLE ALWAYS TRIGGER keep;
ALTER TABLE mileage.policy ENABLE ALWAYS TRIGGER keep;
ALTER TABLE mileage.account ENABLE ALWAYS TRIGGER keep;

REVOKE ALL ON FUNCTION mileage.add_policy_types, mileage.subscribe, mileage.add_to_totals FROM PUBLIC;
