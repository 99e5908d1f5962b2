SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA directory;

CREATE SCHEMA hr;

CREATE SCHEMA members;

CREATE SCHEMA mileage;

CREATE SCHEMA outbox;

CREATE FUNCTION mileage.add_policy_types() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    missing text;
BEGIN
    FOR missing IN SELECT DISTINCT event_type FROM mileage.policy WHERE event_type <> ALL (NEW.types) ORDER BY 1 LOOP
        NEW.types := NEW.types || missing;
        NEW.patterns := NEW.patterns || regexp_replace(missing, '[\\%_]', '\\\&', 'g');
    END LOOP;
    RETURN NEW;
END $$;

CREATE FUNCTION mileage.add_to_totals() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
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

CREATE FUNCTION mileage.keep_waiver() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
BEGIN
    INSERT INTO mileage.waived_signup
    SELECT member_id, OLD.finished_at
    FROM outbox.destination, mileage.signup_member(OLD.key, OLD.event_id) AS member_id
    WHERE id = OLD.destination_id AND name = 'mileage' AND member_id ~ '^[0-9]{1,19}$'
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $_$;

CREATE FUNCTION mileage.payload_member(event_id uuid) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN (SELECT payload ->> 'member_id' FROM outbox.event WHERE id = event_id);
END $$;

CREATE FUNCTION mileage.refuse() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE restrict_violation USING MESSAGE = format('%s of mileage.%s is refused. %s', TG_OP, TG_TABLE_NAME, TG_ARGV[0]);
END $$;

CREATE FUNCTION mileage.signup_member(key text, event_id uuid) RETURNS text
    LANGUAGE sql STABLE
    RETURN CASE WHEN (key ~~ 'member-%'::text) THEN substr(key, 8) ELSE mileage.payload_member(event_id) END;

CREATE FUNCTION mileage.subscribe() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    -- A destination that is being declared for the first time has no row to wait for.
    PERFORM pg_advisory_xact_lock(hashtext('sendoff destinations'));
    UPDATE outbox.destination SET types = types
    WHERE name = 'mileage' AND NOT types @> ARRAY(SELECT event_type FROM mileage.policy);
    RETURN NULL;
END $$;

CREATE FUNCTION outbox.advance_horizon() RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    drawn bigint := (SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM outbox.position);
    holding text[];
BEGIN
    PERFORM FROM outbox.horizon WHERE closed < drawn FOR UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    -- nextval locks the sequence until its transaction ends. The locks must be read after the value.
    holding := ARRAY(
        SELECT virtualtransaction FROM pg_locks
        WHERE relation = 'outbox.position'::regclass AND mode = 'RowExclusiveLock'
          AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
    );
    UPDATE outbox.horizon
    SET closed = CASE WHEN holding = '{}' THEN drawn ELSE candidate END, candidate = drawn, holders = holding
    WHERE NOT holders && holding;
END $$;

CREATE FUNCTION outbox.check_event() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    bytes integer := octet_length(NEW.payload::text);
    max_bytes integer := (SELECT max_payload_bytes FROM outbox.setting);
    fault text;
BEGIN
    -- An ORM writes NULL into the columns that it maps and was given no value for.
    NEW.id := coalesce(NEW.id, outbox.uuid_v7());
    NEW.created_at := coalesce(NEW.created_at, clock_timestamp());
    NEW.key := coalesce(NEW.key, NEW.aggregateid);

    fault := coalesce(
        outbox.name_fault('type', coalesce(NEW.type, '')),
        outbox.name_fault('key', NEW.key),
        outbox.name_fault('idempotency key', NEW.idempotency_key),
        outbox.name_fault('aggregatetype', NEW.aggregatetype),
        CASE
            WHEN NEW.type ~ '[ *]' THEN 'the type may not hold a space or "*"'
            WHEN bytes IS NULL THEN 'the payload is missing'
            WHEN bytes > max_bytes THEN format('the payload has %s bytes; the limit is %s', bytes, max_bytes)
            WHEN NEW.created_at NOT BETWEEN '1970-01-01Z' AND '9999-01-01Z'
              OR NEW.deliver_at NOT BETWEEN '1970-01-01Z' AND '9999-01-01Z'
                THEN 'its times must lie between the years 1970 and 9998'
        END
    );
    IF fault IS NULL AND NEW.headers IS NOT NULL THEN
        fault := outbox.headers_fault(NEW.headers);
    END IF;

    -- The json type accepts escapes that text cannot hold, and one such row makes every ->> over the
    -- table raise. Catching the error takes a subtransaction, so only payloads with an escape pay for it.
    IF fault IS NULL AND strpos(NEW.payload::text, E'\\u') > 0 THEN
        BEGIN
            PERFORM NEW.payload ->> '';
        EXCEPTION WHEN untranslatable_character OR invalid_text_representation THEN
            fault := E'the payload holds \\u0000 or half of a surrogate pair, which PostgreSQL cannot read back';
        END;
    END IF;

    IF fault IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'The event was refused: ' || fault || '.';
    END IF;
    RETURN NEW;
END $$;

CREATE FUNCTION outbox.enqueue(type text, key text, payload json, headers jsonb DEFAULT NULL::jsonb, delay interval DEFAULT NULL::interval, idempotency_key text DEFAULT NULL::text) RETURNS uuid
    LANGUAGE plpgsql
    AS $$
DECLARE
    new_id uuid := outbox.uuid_v7();
BEGIN
    -- Routing has to wait for the commit, even where the caller made all constraints immediate.
    SET CONSTRAINTS outbox.route_event DEFERRED;
    IF idempotency_key IS NULL THEN
        INSERT INTO outbox.event (id, type, key, payload, headers, deliver_at)
        VALUES (new_id, type, key, payload, headers, clock_timestamp() + delay);
        RETURN new_id;
    END IF;
    INSERT INTO outbox.event (id, type, key, payload, headers, deliver_at, idempotency_key)
    VALUES (new_id, type, key, payload, headers, clock_timestamp() + delay, idempotency_key)
    ON CONFLICT DO NOTHING;
    RETURN CASE WHEN FOUND THEN new_id ELSE outbox.first_event(type, idempotency_key) END;
END $$;

CREATE FUNCTION outbox.enqueue(type text, key text, payload jsonb, headers jsonb DEFAULT NULL::jsonb, delay interval DEFAULT NULL::interval, idempotency_key text DEFAULT NULL::text) RETURNS uuid
    LANGUAGE sql
    RETURN outbox.enqueue(type, key, (payload)::json, headers, delay, idempotency_key);

CREATE FUNCTION outbox.enqueue(type text, key text, payload text, headers jsonb DEFAULT NULL::jsonb, delay interval DEFAULT NULL::interval, idempotency_key text DEFAULT NULL::text) RETURNS uuid
    LANGUAGE sql
    RETURN outbox.enqueue(type, key, (payload)::json, headers, delay, idempotency_key);

CREATE FUNCTION outbox.error_pattern(error text) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN regexp_replace(error, '[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|[\w.+-]+@[\w.-]*\w|\w*\d(\w|[.,:-]\d)*'::text, '#'::text, 'g'::text);

CREATE FUNCTION outbox.uuid_v7() RETURNS uuid
    LANGUAGE sql
    RETURN (((lpad(to_hex(((date_part('epoch'::text, clock_timestamp()) * (1000)::double precision))::bigint), 12, '0'::text) || '7'::text) || substr((gen_random_uuid())::text, 16)))::uuid;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE outbox.event (
    id uuid DEFAULT outbox.uuid_v7() NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    deliver_at timestamp with time zone,
    erased_at timestamp with time zone,
    type text NOT NULL COLLATE pg_catalog."C",
    key text COLLATE pg_catalog."C",
    payload json NOT NULL,
    headers jsonb,
    idempotency_key text COLLATE pg_catalog."C",
    aggregatetype text,
    aggregateid text
);

CREATE FUNCTION outbox.first_event(of_type text, with_idempotency_key text) RETURNS uuid
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    RETURN (SELECT event.id FROM outbox.event WHERE ((event.type = first_event.of_type) AND (event.idempotency_key = first_event.with_idempotency_key)));

CREATE FUNCTION outbox.headers_fault(headers jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE STRICT
    RETURN CASE WHEN (jsonb_typeof(headers) <> 'object'::text) THEN 'the headers must be a JSON object of strings'::text WHEN (octet_length((headers)::text) > 8192) THEN (('the headers have '::text || (octet_length((headers)::text))::text) || ' bytes; the limit is 8192'::text) ELSE (SELECT ((('header '::text || (to_json("left"(jsonb_each.key, 60)))::text) || ' must have a name of at most 255 letters, digits, '::text) || '"-", "_" or ".", and a string value without control characters'::text) FROM jsonb_each(headers_fault.headers) jsonb_each(key, value) WHERE ((jsonb_each.key !~ '^[A-Za-z0-9_.-]{1,255}$'::text) OR (jsonb_typeof(jsonb_each.value) <> 'string'::text) OR ((jsonb_each.value #>> '{}'::text[]) ~ '[\x01-\x1f\x7f]'::text)) LIMIT 1) END;

CREATE FUNCTION outbox.lane_of(key text, pos bigint, lanes smallint) RETURNS smallint
    LANGUAGE sql IMMUTABLE
    RETURN (COALESCE(((hashtext(key) & 2147483647))::bigint, pos) % (lanes)::bigint);

CREATE FUNCTION outbox.name_fault(what text, name text) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN (name = ''::text) THEN (('the '::text || what) || ' is empty; it must have 1 to 255 characters'::text) WHEN (length(name) > 255) THEN (((('the '::text || what) || ' has '::text) || (length(name))::text) || ' characters; the limit is 255'::text) WHEN (name ~ '[\x01-\x1f\x7f]'::text) THEN (('the '::text || what) || ' holds a control character'::text) ELSE NULL::text END;

CREATE FUNCTION outbox.receive(consumer text, event_id uuid) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO outbox.inbox (consumer, event_id) VALUES (consumer, event_id) ON CONFLICT DO NOTHING;
    RETURN FOUND;
END $$;

CREATE FUNCTION outbox.route_event() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    due timestamptz := CASE WHEN NEW.deliver_at > clock_timestamp() THEN NEW.deliver_at END;
BEGIN
    INSERT INTO outbox.open_delivery
        (id, pos, destination_id, lane, state, due_at, event_id, type, key, created_at, waiting_since, payload_bytes)
    SELECT pos, pos, id, outbox.lane_of(NEW.key, pos, lanes),
           CASE WHEN due IS NULL THEN 'ready' ELSE 'scheduled' END, due,
           NEW.id, NEW.type, NEW.key, NEW.created_at, greatest(NEW.deliver_at, NEW.created_at),
           octet_length(NEW.payload::text)
    FROM (
        SELECT id, lanes, nextval('outbox.position') AS pos
        FROM outbox.destination
        WHERE NOT retired AND NEW.type LIKE ANY (patterns)
    ) AS matching;
    IF NOT FOUND THEN
        INSERT INTO outbox.unrouted VALUES (NEW.id, nextval('outbox.position'), NEW.created_at, NEW.type);
    END IF;
    RETURN NULL;
END $$;

CREATE TABLE directory.migration (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);

CREATE TABLE directory."user" (
    employee_no text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    email text NOT NULL,
    department text NOT NULL,
    is_admin boolean NOT NULL,
    is_removed boolean NOT NULL,
    version bigint NOT NULL,
    event_id uuid NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE hr.change (
    import_id bigint NOT NULL,
    employee_no text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    name text NOT NULL,
    email text NOT NULL,
    department text NOT NULL,
    is_admin boolean NOT NULL,
    version bigint NOT NULL,
    before json
);

CREATE TABLE hr.employee (
    employee_no text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    email text NOT NULL,
    department text NOT NULL,
    is_admin boolean NOT NULL,
    is_removed boolean NOT NULL,
    version bigint NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE hr.import (
    id bigint NOT NULL,
    status text NOT NULL,
    source text NOT NULL,
    is_preview boolean NOT NULL,
    scheduled_for timestamp with time zone,
    file_name text,
    listed integer DEFAULT 0 NOT NULL,
    employed_before integer DEFAULT 0 NOT NULL,
    registered integer DEFAULT 0 NOT NULL,
    modified integer DEFAULT 0 NOT NULL,
    re_registered integer DEFAULT 0 NOT NULL,
    transferred integer DEFAULT 0 NOT NULL,
    transferred_admin integer DEFAULT 0 NOT NULL,
    removed integer DEFAULT 0 NOT NULL,
    is_mass_removal boolean GENERATED ALWAYS AS (((removed > 5) AND ((removed * 5) > employed_before))) STORED NOT NULL,
    error text,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    decided_by text,
    updated_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    CONSTRAINT import_source_is_known CHECK ((source = ANY (ARRAY['console'::text, 'api'::text, 'cli'::text, 'schedule'::text]))),
    CONSTRAINT import_status_is_known CHECK ((status = ANY (ARRAY['previewed'::text, 'held'::text, 'applied'::text, 'failed'::text, 'cancelled'::text, 'superseded'::text])))
);

ALTER TABLE hr.import ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hr.import_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE hr.migration (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);

CREATE TABLE hr.schedule (
    only_row boolean DEFAULT true NOT NULL,
    cron text NOT NULL,
    time_zone text NOT NULL,
    due_at timestamp with time zone NOT NULL,
    claimed_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    CONSTRAINT schedule_has_one_row CHECK (only_row)
);

CREATE TABLE members.member (
    id bigint NOT NULL,
    email text NOT NULL,
    folded_email text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    signed_up_at timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE members.member ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME members.member_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE members.migration (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);

CREATE TABLE mileage.account (
    member_id text NOT NULL COLLATE pg_catalog."C",
    balance bigint DEFAULT 0 NOT NULL,
    CONSTRAINT account_balance_is_not_negative CHECK ((balance >= 0))
);

CREATE TABLE mileage.entry (
    id bigint NOT NULL,
    member_id text NOT NULL COLLATE pg_catalog."C",
    points bigint NOT NULL,
    balance bigint NOT NULL,
    business_key text NOT NULL COLLATE pg_catalog."C",
    policy_id bigint,
    event_id uuid,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    kind text DEFAULT 'earn'::text NOT NULL,
    expires_at timestamp with time zone,
    reverses bigint,
    drawn jsonb,
    reason text,
    actor text,
    CONSTRAINT entry_balance_is_not_negative CHECK ((balance >= 0)),
    CONSTRAINT entry_sign_fits_its_kind CHECK (
CASE kind
    WHEN 'earn'::text THEN (points >= 0)
    WHEN 'spend'::text THEN (points < 0)
    WHEN 'expiry'::text THEN (points < 0)
    WHEN 'adjustment'::text THEN (points <> 0)
    WHEN 'reversal'::text THEN (reverses IS NOT NULL)
    ELSE false
END)
);

ALTER TABLE mileage.entry ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME mileage.entry_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE mileage.lot (
    member_id text NOT NULL COLLATE pg_catalog."C",
    credit text NOT NULL COLLATE pg_catalog."C",
    expires_at timestamp with time zone NOT NULL,
    points bigint NOT NULL,
    CONSTRAINT lot_is_not_empty CHECK ((points > 0))
);

CREATE TABLE mileage.migration (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);

CREATE TABLE mileage.policy (
    id bigint NOT NULL,
    name text NOT NULL,
    event_type text NOT NULL,
    points bigint NOT NULL,
    in_force_from timestamp with time zone DEFAULT now() NOT NULL,
    in_force_until timestamp with time zone,
    first_id bigint,
    version integer DEFAULT 1 NOT NULL,
    member_field text DEFAULT 'member_id'::text NOT NULL,
    member_prefix text DEFAULT ''::text NOT NULL,
    amount_field text,
    per_amount bigint,
    once_per text DEFAULT 'member'::text NOT NULL,
    reference_field text,
    expires_after_days integer,
    saved_at timestamp with time zone DEFAULT now() NOT NULL,
    saved_by text,
    CONSTRAINT policy_does_not_end_before_it_begins CHECK ((in_force_until >= in_force_from)),
    CONSTRAINT policy_expiry_is_in_range CHECK (((expires_after_days >= 1) AND (expires_after_days <= 36500))),
    CONSTRAINT policy_for_signups_is_fixed CHECK (((event_type <> 'member.signed_up'::text) OR (((member_field = 'member_id'::text) AND (member_prefix = ''::text) AND (once_per = 'member'::text)) AND (amount_field IS NULL)))),
    CONSTRAINT policy_later_version_names_the_first CHECK (((first_id IS NULL) = (version = 1))),
    CONSTRAINT policy_once_per CHECK ((once_per = ANY (ARRAY['member'::text, 'event'::text]))),
    CONSTRAINT policy_points_are_not_negative CHECK ((points >= 0)),
    CONSTRAINT policy_rate_is_positive CHECK ((per_amount > 0)),
    CONSTRAINT policy_rate_is_whole CHECK (((amount_field IS NULL) = (per_amount IS NULL))),
    CONSTRAINT policy_reference_is_per_event CHECK (((reference_field IS NULL) OR (once_per = 'event'::text)))
);

CREATE VIEW mileage.policy_due AS
 WITH term AS MATERIALIZED (
         SELECT policy.id,
            policy.event_type,
            policy.in_force_from,
            COALESCE(policy.first_id, policy.id) AS policy,
            min(policy.in_force_from) OVER versions AS began,
            LEAST(policy.in_force_until, min(policy.in_force_from) OVER later, 'infinity'::timestamp with time zone) AS until
           FROM mileage.policy
          WINDOW versions AS (PARTITION BY COALESCE(policy.first_id, policy.id)), later AS (versions ORDER BY policy.version ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)
        ), span AS (
         SELECT edge.event_type,
            edge.at AS due_from,
            lead(edge.at) OVER (PARTITION BY edge.event_type ORDER BY edge.at) AS due_until
           FROM ( SELECT term.event_type,
                    term.in_force_from
                   FROM term
                UNION
                 SELECT term.event_type,
                    term.until
                   FROM term) edge(event_type, at)
        ), due AS MATERIALIZED (
         SELECT DISTINCT ON (span.event_type, span.due_from) span.due_from,
            span.due_until,
            policy.id,
            policy.name,
            policy.event_type,
            policy.points,
            policy.in_force_from,
            policy.in_force_until,
            policy.first_id,
            policy.version,
            policy.member_field,
            policy.member_prefix,
            policy.amount_field,
            policy.per_amount,
            policy.once_per,
            policy.reference_field,
            policy.expires_after_days,
            policy.saved_at,
            policy.saved_by
           FROM ((span
             JOIN term ON (((term.event_type = span.event_type) AND (term.in_force_from <= span.due_from) AND (span.due_from < term.until))))
             JOIN mileage.policy ON ((policy.id = term.id)))
          ORDER BY span.event_type, span.due_from, term.began DESC, term.policy DESC
        )
 SELECT due.due_from,
    due.due_until,
    due.id,
    due.name,
    due.event_type,
    due.points,
    due.in_force_from,
    due.in_force_until,
    due.first_id,
    due.version,
    due.member_field,
    due.member_prefix,
    due.amount_field,
    due.per_amount,
    due.once_per,
    due.reference_field,
    due.expires_after_days,
    due.saved_at,
    due.saved_by
   FROM due;

ALTER TABLE mileage.policy ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME mileage.policy_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE mileage.total (
    id integer NOT NULL,
    issued numeric NOT NULL,
    spent numeric NOT NULL,
    expired numeric NOT NULL
)
WITH (fillfactor='20');

ALTER TABLE mileage.total ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME mileage.total_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE mileage.unearned (
    id bigint NOT NULL,
    event_id uuid NOT NULL,
    event_type text NOT NULL,
    reason text NOT NULL,
    noted_at timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE mileage.unearned ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME mileage.unearned_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE mileage.waived_signup (
    member_id text NOT NULL COLLATE pg_catalog."C",
    discarded_at timestamp with time zone NOT NULL
);

CREATE TABLE outbox.alert (
    id bigint NOT NULL,
    message_id uuid DEFAULT outbox.uuid_v7() NOT NULL,
    incident_id bigint NOT NULL,
    channel text NOT NULL,
    kind text NOT NULL,
    state text DEFAULT 'waiting'::text NOT NULL,
    title text NOT NULL,
    detail text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    last_error text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    sent_at timestamp with time zone,
    CONSTRAINT alert_kind CHECK ((kind = ANY (ARRAY['opening'::text, 'reminder'::text, 'recovery'::text]))),
    CONSTRAINT alert_state CHECK ((state = ANY (ARRAY['waiting'::text, 'sent'::text, 'dropped'::text])))
);

CREATE TABLE outbox.alert_channel (
    name text NOT NULL,
    busy_until timestamp with time zone DEFAULT now() NOT NULL,
    turn bigint DEFAULT 0 NOT NULL,
    last_sent_at timestamp with time zone,
    last_error text
);

ALTER TABLE outbox.alert ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.alert_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.alert_watch (
    only_row boolean DEFAULT true NOT NULL,
    read_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT alert_watch_has_one_row CHECK (only_row)
);

CREATE TABLE outbox.attempt (
    delivery_id bigint NOT NULL,
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    duration_ms real,
    outcome text NOT NULL,
    relay text,
    error text,
    CONSTRAINT attempt_outcome CHECK ((outcome = ANY (ARRAY['error'::text, 'rejected'::text, 'unavailable'::text, 'manual_retry'::text])))
);

ALTER TABLE outbox.attempt ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.attempt_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.audit (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    target text NOT NULL,
    reason text
);

ALTER TABLE outbox.audit ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.console_user (
    id bigint NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    sees_data boolean NOT NULL,
    password_hash text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    last_login_at timestamp with time zone,
    CONSTRAINT user_role_is_known CHECK ((role = ANY (ARRAY['viewer'::text, 'operator'::text, 'admin'::text])))
);

ALTER TABLE outbox.console_user ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.console_user_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.destination (
    id integer NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    types text[] NOT NULL,
    patterns text[] NOT NULL,
    lanes smallint DEFAULT 16 NOT NULL,
    paused boolean DEFAULT false NOT NULL,
    retired boolean DEFAULT false NOT NULL,
    outage_since timestamp with time zone,
    outage_error text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    receipt_grace interval
);

ALTER TABLE outbox.destination ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.destination_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.difference (
    id bigint NOT NULL,
    check_name text NOT NULL,
    subject text NOT NULL COLLATE pg_catalog."C",
    problem text NOT NULL,
    repair text NOT NULL,
    state text DEFAULT 'open'::text NOT NULL,
    found_at timestamp with time zone DEFAULT now() NOT NULL,
    requested_by text,
    repaired_at timestamp with time zone,
    error text,
    CONSTRAINT difference_state CHECK ((state = ANY (ARRAY['open'::text, 'requested'::text, 'repaired'::text])))
);

ALTER TABLE outbox.difference ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.difference_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.finished_delivery (
    id bigint NOT NULL,
    event_id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    finished_at timestamp with time zone NOT NULL,
    last_attempt_at timestamp with time zone,
    destination_id integer NOT NULL,
    retry_count integer NOT NULL,
    duration_ms real,
    lane smallint NOT NULL,
    relay text,
    type text NOT NULL COLLATE pg_catalog."C",
    key text COLLATE pg_catalog."C",
    last_error text,
    cause text COLLATE pg_catalog."C",
    discard_reason text,
    broker_topic text,
    broker_partition integer,
    broker_offset bigint
);

CREATE TABLE outbox.horizon (
    only_row boolean DEFAULT true NOT NULL,
    closed bigint DEFAULT 0 NOT NULL,
    candidate bigint DEFAULT 0 NOT NULL,
    holders text[] DEFAULT '{}'::text[] NOT NULL,
    CONSTRAINT horizon_has_one_row CHECK (only_row)
);

CREATE TABLE outbox.inbox (
    consumer text NOT NULL COLLATE pg_catalog."C",
    event_id uuid NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE outbox.incident (
    id bigint NOT NULL,
    kind text NOT NULL,
    destination text,
    title text NOT NULL,
    detail text NOT NULL,
    count bigint DEFAULT 0 NOT NULL,
    peak bigint DEFAULT 0 NOT NULL,
    reminders integer DEFAULT 0 NOT NULL,
    opened_at timestamp with time zone DEFAULT now() NOT NULL,
    told_at timestamp with time zone DEFAULT now() NOT NULL,
    improved_at timestamp with time zone,
    calm_since timestamp with time zone,
    resolved_at timestamp with time zone
);

ALTER TABLE outbox.incident ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.incident_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.lane (
    destination_id integer NOT NULL,
    lane smallint NOT NULL,
    worker_id uuid,
    token bigint DEFAULT 0 NOT NULL,
    floor bigint DEFAULT 0 NOT NULL,
    succeeded bigint DEFAULT 0 NOT NULL,
    discarded bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='20');

CREATE TABLE outbox.login_throttle (
    name_digest bytea NOT NULL,
    tries integer NOT NULL,
    next_try_at timestamp with time zone NOT NULL
);

CREATE TABLE outbox.migration (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);

CREATE TABLE outbox.open_delivery (
    id bigint NOT NULL,
    pos bigint NOT NULL,
    event_id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    waiting_since timestamp with time zone NOT NULL,
    destination_id integer NOT NULL,
    payload_bytes integer NOT NULL,
    lane smallint NOT NULL,
    suspicion smallint DEFAULT 0 NOT NULL,
    retry_count integer DEFAULT 0 NOT NULL,
    outage_count integer DEFAULT 0 NOT NULL,
    due_at timestamp with time zone,
    last_attempt_at timestamp with time zone,
    state text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    key text COLLATE pg_catalog."C",
    last_error text,
    cause text COLLATE pg_catalog."C",
    CONSTRAINT open_delivery_state CHECK ((state = ANY (ARRAY['ready'::text, 'scheduled'::text, 'waiting'::text, 'parked'::text, 'failed'::text])))
)
WITH (autovacuum_vacuum_scale_factor='0.05', vacuum_truncate='false');

CREATE TABLE outbox.parked_record (
    id bigint NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    fingerprint bytea NOT NULL,
    origin text NOT NULL,
    event_id uuid,
    event_type text,
    key bytea,
    header_names bytea[] NOT NULL,
    header_values bytea[] NOT NULL,
    value bytea NOT NULL,
    error text NOT NULL,
    retry_count integer DEFAULT 0 NOT NULL,
    is_retrying boolean DEFAULT false NOT NULL,
    parked_at timestamp with time zone DEFAULT now() NOT NULL,
    last_attempt_at timestamp with time zone DEFAULT now() NOT NULL,
    discarded_at timestamp with time zone
);

ALTER TABLE outbox.parked_record ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.parked_record_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE SEQUENCE outbox."position"
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

CREATE TABLE outbox.receipt (
    event_id uuid NOT NULL,
    destination_id integer NOT NULL,
    delivery_id bigint,
    published_at timestamp with time zone,
    closed_at timestamp with time zone,
    applied_at timestamp with time zone,
    state text DEFAULT 'awaited'::text NOT NULL,
    closed_by text,
    reason text,
    CONSTRAINT receipt_state CHECK ((state = ANY (ARRAY['awaited'::text, 'applied'::text, 'superseded'::text, 'given_up'::text])))
);

CREATE VIEW outbox.receipt_status AS
 SELECT receipt.event_id,
    receipt.destination_id,
    receipt.delivery_id,
    receipt.closed_at,
    receipt.applied_at,
    receipt.closed_by,
    receipt.reason,
    (receipt.published_at + destination.receipt_grace) AS due_at,
        CASE
            WHEN ((receipt.state = 'awaited'::text) AND (receipt.published_at <= (now() - destination.receipt_grace))) THEN 'overdue'::text
            ELSE receipt.state
        END AS status
   FROM (outbox.receipt
     JOIN outbox.destination ON ((destination.id = receipt.destination_id)))
  WHERE ((receipt.state <> 'awaited'::text) OR (destination.receipt_grace IS NOT NULL));

CREATE TABLE outbox.reconciliation_check (
    name text NOT NULL,
    claim text NOT NULL,
    due_at timestamp with time zone NOT NULL,
    checked_at timestamp with time zone,
    duration_ms bigint,
    examined bigint DEFAULT 0 NOT NULL,
    in_flight bigint DEFAULT 0 NOT NULL,
    differences bigint DEFAULT 0 NOT NULL,
    error text
);

CREATE TABLE outbox.replay (
    id bigint NOT NULL,
    fingerprint text NOT NULL,
    action text NOT NULL,
    state text NOT NULL,
    subject text NOT NULL,
    actor text NOT NULL,
    reason text,
    only_failed boolean NOT NULL,
    rate integer NOT NULL,
    trial integer NOT NULL,
    trial_left integer NOT NULL,
    strikes double precision DEFAULT 0 NOT NULL,
    total bigint DEFAULT 0 NOT NULL,
    released bigint DEFAULT 0 NOT NULL,
    succeeded bigint DEFAULT 0 NOT NULL,
    failed bigint DEFAULT 0 NOT NULL,
    skipped bigint DEFAULT 0 NOT NULL,
    failed_id bigint,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    released_at timestamp with time zone DEFAULT (now() - '00:00:01'::interval) NOT NULL,
    finished_at timestamp with time zone,
    CONSTRAINT replay_action CHECK ((action = ANY (ARRAY['retry'::text, 'discard'::text, 'resend'::text]))),
    CONSTRAINT replay_state CHECK ((state = ANY (ARRAY['trial'::text, 'running'::text, 'stopped'::text, 'cancelled'::text, 'done'::text])))
);

ALTER TABLE outbox.replay ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.replay_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.replay_item (
    replay_id bigint NOT NULL,
    turn bigint NOT NULL,
    delivery_id bigint NOT NULL
);

CREATE TABLE outbox.session (
    digest bytea NOT NULL,
    user_id bigint NOT NULL,
    expires_at timestamp with time zone NOT NULL
);

CREATE TABLE outbox.setting (
    only_row boolean DEFAULT true NOT NULL,
    max_payload_bytes integer NOT NULL,
    retention_secs bigint DEFAULT ((7 * 24) * 3600) NOT NULL,
    CONSTRAINT setting_has_one_row CHECK (only_row),
    CONSTRAINT setting_limit_is_positive CHECK ((max_payload_bytes > 0))
);

CREATE TABLE outbox.setup_link (
    digest bytea NOT NULL,
    expires_at timestamp with time zone NOT NULL
);

CREATE TABLE outbox.tally (
    at timestamp with time zone NOT NULL,
    destination_id integer NOT NULL,
    lane smallint NOT NULL,
    delivered bigint NOT NULL,
    retried bigint NOT NULL,
    failed bigint NOT NULL,
    latency_ms double precision NOT NULL
)
WITH (fillfactor='50');

CREATE TABLE outbox.token (
    id bigint NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    sees_data boolean NOT NULL,
    digest bytea NOT NULL,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    last_used_at timestamp with time zone,
    CONSTRAINT token_role_is_known CHECK ((role = ANY (ARRAY['consumer'::text, 'viewer'::text, 'operator'::text, 'admin'::text])))
);

ALTER TABLE outbox.token ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.token_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE VIEW outbox.unapplied AS
 SELECT destination.id AS destination_id,
    overdue.event_id,
    overdue.delivery_id,
    overdue.published_at
   FROM outbox.destination,
    LATERAL ( SELECT receipt.event_id,
            receipt.delivery_id,
            receipt.published_at
           FROM outbox.receipt
          WHERE ((receipt.state = 'awaited'::text) AND (receipt.destination_id = destination.id) AND (receipt.published_at <= (now() - destination.receipt_grace)))
         OFFSET 0) overdue
  WHERE (destination.receipt_grace IS NOT NULL);

CREATE TABLE outbox.unrouted (
    event_id uuid NOT NULL,
    pos bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE outbox.unsent_receipt (
    consumer text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL,
    event_id uuid NOT NULL,
    applied_at timestamp with time zone NOT NULL
);

ALTER TABLE outbox.unsent_receipt ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME outbox.unsent_receipt_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE outbox.worker (
    id uuid NOT NULL,
    destination_id integer NOT NULL,
    relay text NOT NULL,
    seen_at timestamp with time zone NOT NULL,
    leased_until timestamp with time zone NOT NULL
);

INSERT INTO directory.migration VALUES (1, 'users', '2026-12-27 12:54:57.180411+00', true, '\xed3fc498c004874dd9eadc9288a3931951be8b3ca4a861687e7c0f6a9076ea7b5376b7acb00a47a7f1fbeb6eb283fccf', 2833831);

INSERT INTO directory."user" VALUES ('00101', '김하늘', 'haneul@example.com', '인사팀', true, false, 1, '01a2b791-8863-7ba0-8c20-c425070816ec', '2026-12-27 12:54:57.908278+00');
INSERT INTO directory."user" VALUES ('00102', '이도윤', 'doyun@example.com', '개발팀', false, false, 1, '01a2b791-8864-7073-a8e4-51e5a5f8d65c', '2026-12-27 12:54:57.933791+00');
INSERT INTO directory."user" VALUES ('00103', 'Zoë Müller', 'zoe@example.com', 'Sales, EMEA', false, false, 1, '01a2b791-8864-7288-a4b1-81e530249357', '2026-12-27 12:54:57.933791+00');
INSERT INTO directory."user" VALUES ('00104', '박서준', 'seojun@example.com', '개발팀', true, false, 1, '01a2b791-8864-784b-a14a-ea99292db4c5', '2026-12-27 12:54:57.933791+00');
INSERT INTO directory."user" VALUES ('00105', '최유나', 'yuna@example.com', '재무팀', false, false, 1, '01a2b791-8864-7550-8e5c-1cb4888f63c4', '2026-12-27 12:54:57.933791+00');
INSERT INTO directory."user" VALUES ('00106', 'Sean O''Neil', 'sean@example.com', 'Support', false, false, 1, '01a2b791-8864-7b31-88d2-c9a2fb07af9b', '2026-12-27 12:54:57.943318+00');

INSERT INTO hr.change VALUES (1, '00104', 'registered', '박서준', 'seojun@example.com', '개발팀', true, 1, NULL);
INSERT INTO hr.change VALUES (1, '00106', 'registered', 'Sean O''Neil', 'sean@example.com', 'Support', false, 1, NULL);
INSERT INTO hr.change VALUES (1, '00102', 'registered', '이도윤', 'doyun@example.com', '개발팀', false, 1, NULL);
INSERT INTO hr.change VALUES (1, '00101', 'registered', '김하늘', 'haneul@example.com', '인사팀', true, 1, NULL);
INSERT INTO hr.change VALUES (1, '00105', 'registered', '최유나', 'yuna@example.com', '재무팀', false, 1, NULL);
INSERT INTO hr.change VALUES (1, '00103', 'registered', 'Zoë Müller', 'zoe@example.com', 'Sales, EMEA', false, 1, NULL);
INSERT INTO hr.change VALUES (2, '00104', 'transferred_admin', '박서준', 'seojun@example.com', '보안팀', true, 2, '{"employee_no":"00104","name":"박서준","email":"seojun@example.com","department":"개발팀","is_admin":true,"is_removed":false,"version":1,"updated_at":"2026-12-27T12:54:57.882476+00:00"}');
INSERT INTO hr.change VALUES (2, '00102', 'modified', '이도윤', 'doyun.lee@example.com', '개발팀', false, 2, '{"employee_no":"00102","name":"이도윤","email":"doyun@example.com","department":"개발팀","is_admin":false,"is_removed":false,"version":1,"updated_at":"2026-12-27T12:54:57.882476+00:00"}');
INSERT INTO hr.change VALUES (2, '00105', 'removed', '최유나', 'yuna@example.com', '재무팀', false, 2, '{"employee_no":"00105","name":"최유나","email":"yuna@example.com","department":"재무팀","is_admin":false,"is_removed":false,"version":1,"updated_at":"2026-12-27T12:54:57.882476+00:00"}');
INSERT INTO hr.change VALUES (2, '00103', 'transferred', 'Zoë Müller', 'zoe@example.com', 'Marketing', false, 2, '{"employee_no":"00103","name":"Zoë Müller","email":"zoe@example.com","department":"Sales, EMEA","is_admin":false,"is_removed":false,"version":1,"updated_at":"2026-12-27T12:54:57.882476+00:00"}');
INSERT INTO hr.change VALUES (2, '00107', 'registered', '정민재', 'minjae@example.com', '개발팀', false, 1, NULL);

INSERT INTO hr.employee VALUES ('00106', 'Sean O''Neil', 'sean@example.com', 'Support', false, false, 1, '2026-12-27 12:54:57.882476+00');
INSERT INTO hr.employee VALUES ('00101', '김하늘', 'haneul@example.com', '인사팀', true, false, 1, '2026-12-27 12:54:57.882476+00');
INSERT INTO hr.employee VALUES ('00104', '박서준', 'seojun@example.com', '보안팀', true, false, 2, '2026-12-27 12:55:01.499368+00');
INSERT INTO hr.employee VALUES ('00102', '이도윤', 'doyun.lee@example.com', '개발팀', false, false, 2, '2026-12-27 12:55:01.499368+00');
INSERT INTO hr.employee VALUES ('00105', '최유나', 'yuna@example.com', '재무팀', false, true, 2, '2026-12-27 12:55:01.499368+00');
INSERT INTO hr.employee VALUES ('00103', 'Zoë Müller', 'zoe@example.com', 'Marketing', false, false, 2, '2026-12-27 12:55:01.499368+00');
INSERT INTO hr.employee VALUES ('00107', '정민재', 'minjae@example.com', '개발팀', false, false, 1, '2026-12-27 12:55:01.499368+00');

INSERT INTO hr.import OVERRIDING SYSTEM VALUE VALUES (1, 'applied', 'api', false, NULL, 'day1.csv', 6, 0, 6, 0, 0, 0, 0, 0, DEFAULT, NULL, 'token:fixture', '2026-12-27 12:54:57.886686+00', NULL, '2026-12-27 12:54:57.892511+00');
INSERT INTO hr.import OVERRIDING SYSTEM VALUE VALUES (2, 'applied', 'api', false, NULL, 'day2.csv', 6, 6, 1, 1, 0, 1, 1, 1, DEFAULT, NULL, 'token:fixture', '2026-12-27 12:55:01.500942+00', 'token:fixture', '2026-12-27 12:55:01.509925+00');

INSERT INTO hr.migration VALUES (1, 'employees', '2026-12-27 12:54:57.158136+00', true, '\x3cd684cee0b5a85b8ae8b1aac54e2d09d774b1c634419e558a97e13c0ba75a5c2757799e23f9d88225b689996c970a43', 11899286);

INSERT INTO members.member OVERRIDING SYSTEM VALUE VALUES (1, '3@example.com', '3@example.com', 'Ada', '2026-12-27 12:54:57.500888+00');
INSERT INTO members.member OVERRIDING SYSTEM VALUE VALUES (2, '2@example.com', '2@example.com', '하늘', '2026-12-27 12:54:57.530881+00');
INSERT INTO members.member OVERRIDING SYSTEM VALUE VALUES (3, 'grace@example.com', 'grace@example.com', 'Grace', '2026-12-27 12:55:01.472262+00');

INSERT INTO members.migration VALUES (1, 'members', '2026-12-27 12:54:57.102705+00', true, '\x13be0075c6c2aa6d125709681b9e471aca74237a46bc9cade79b452ad7136eb3e26e48d1b516c0d4f0100c8217c4bc7f', 3253835);

INSERT INTO mileage.account VALUES ('1', 1050);
INSERT INTO mileage.account VALUES ('2', 900);

INSERT INTO mileage.entry OVERRIDING SYSTEM VALUE VALUES (1, '1', 1000, 1000, 'signup:1', 1, '01a2b791-86e1-7102-9043-d8c19e1ffde8', '2026-12-27 12:54:57.534474+00', 'earn', NULL, NULL, NULL, NULL, NULL);
INSERT INTO mileage.entry OVERRIDING SYSTEM VALUE VALUES (2, '2', 1000, 1000, 'signup:2', 1, '01a2b791-86fd-7d69-90f5-e393437b70d0', '2026-12-27 12:54:57.596192+00', 'earn', NULL, NULL, NULL, NULL, NULL);
INSERT INTO mileage.entry OVERRIDING SYSTEM VALUE VALUES (3, '1', 50, 1050, 'review.written:event:01a2b791-8756-7998-b455-68e9b29e97bf', 2, '01a2b791-8756-7998-b455-68e9b29e97bf', '2026-12-27 12:54:57.642707+00', 'earn', '2125-07-21 12:54:57.623558+00', NULL, NULL, NULL, NULL);
INSERT INTO mileage.entry OVERRIDING SYSTEM VALUE VALUES (4, '1', -300, 750, 'request:coffee', NULL, NULL, '2026-12-27 12:54:57.814997+00', 'spend', NULL, NULL, '[{"credit": "review.written:event:01a2b791-8756-7998-b455-68e9b29e97bf", "points": 50, "expires_at": "2125-07-21T12:54:57.623558Z"}]', NULL, 'token:fixture');
INSERT INTO mileage.entry OVERRIDING SYSTEM VALUE VALUES (5, '1', 300, 1050, 'request:refund', NULL, NULL, '2026-12-27 12:54:57.842075+00', 'reversal', NULL, 4, NULL, 'For the record', 'token:fixture');
INSERT INTO mileage.entry OVERRIDING SYSTEM VALUE VALUES (6, '2', -100, 900, 'request:mistake', NULL, NULL, '2026-12-27 12:54:57.867594+00', 'adjustment', NULL, NULL, NULL, 'For the record', 'token:fixture');

INSERT INTO mileage.lot VALUES ('1', 'review.written:event:01a2b791-8756-7998-b455-68e9b29e97bf', '2125-07-21 12:54:57.623558+00', 50);

INSERT INTO mileage.migration VALUES (1, 'ledger', '2026-12-27 12:54:57.110315+00', true, '\x5e7a0437c25db3729a9444c6f5448ecfe8028d0ae134c1b683b16e4e99419086cab4e186ac5a9226221d0068688519b1', 8777798);
INSERT INTO mileage.migration VALUES (2, 'full ledger', '2026-12-27 12:54:57.110315+00', true, '\x917961cde2dce35e18ff3ff64f37976f3a7c2bc081e5dc9b7e13cfa3f3b570ee8f8faed92d766a2c5d783378ee6497b9', 18746680);
INSERT INTO mileage.migration VALUES (3, 'waived signups', '2026-12-27 12:54:57.110315+00', true, '\xce04209ec1298d0d55861ae2d4e6ce68c2ee31b353347f26d55a543cec113085b9cfd7466abf1b115a2981dd1d23ddee', 2788696);

INSERT INTO mileage.policy OVERRIDING SYSTEM VALUE VALUES (1, 'Signup bonus', 'member.signed_up', 1000, '1970-01-01 00:00:00+00', NULL, NULL, 1, 'member_id', '', NULL, NULL, 'member', NULL, NULL, '2026-12-27 12:54:57.110315+00', NULL);
INSERT INTO mileage.policy OVERRIDING SYSTEM VALUE VALUES (2, 'Reviews', 'review.written', 50, '2026-12-27 12:54:57.569468+00', NULL, NULL, 1, 'member', '', NULL, NULL, 'event', NULL, 36000, '2026-12-27 12:54:57.563544+00', 'token:fixture');

INSERT INTO mileage.total OVERRIDING SYSTEM VALUE VALUES (1, 1950, 0, 0);

INSERT INTO outbox.alert_watch VALUES (true, '2026-12-27 12:55:02.38534+00');

INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (15, 1, '2026-12-27 12:55:00.657265+00', 5.1269827, 'rejected', 'host:21259', 'The webhook answered 400 Bad Request.');
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (16, 2, '2026-12-27 12:55:00.802664+00', 1.6396611, 'rejected', 'host:21259', 'The webhook answered 400 Bad Request.');
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (19, 3, '2026-12-27 12:55:00.879282+00', 2.8923998, 'rejected', 'host:21259', 'The webhook answered 400 Bad Request.');
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (21, 4, '2026-12-27 12:55:00.879282+00', 1.9291819, 'rejected', 'host:21259', 'The webhook answered 400 Bad Request.');
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (23, 5, '2026-12-27 12:55:00.879282+00', 1.882163, 'rejected', 'host:21259', 'The webhook answered 400 Bad Request.');
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (25, 6, '2026-12-27 12:55:00.879282+00', 2.73149, 'rejected', 'host:21259', 'The webhook answered 400 Bad Request.');
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (27, 7, '2026-12-27 12:55:00.879282+00', 5.38261, 'rejected', 'host:21259', 'The webhook answered 400 Bad Request.');
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (29, 8, '2026-12-27 12:55:00.879282+00', 6.205986, 'rejected', 'host:21259', 'The webhook answered 400 Bad Request.');
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (31, 9, '2026-12-27 12:55:00.939984+00', 18.712576, 'rejected', 'host:21259', 'The webhook answered 400 Bad Request.');
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (33, 10, '2026-12-27 12:55:00.956699+00', 10.2287855, 'rejected', 'host:21259', 'The webhook answered 400 Bad Request.');
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (35, 11, '2026-12-27 12:55:01.068287+00', 7.9825835, 'error', 'host:21259', 'The webhook answered 500 Internal Server Error.');
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (38, 12, '2026-12-27 12:55:01.246816+00', 6.280025, 'unavailable', 'host:21259', 'The webhook answered 401 Unauthorized.');
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (19, 13, '2026-12-27 12:55:01.808421+00', NULL, 'manual_retry', NULL, NULL);
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (21, 14, '2026-12-27 12:55:01.808441+00', NULL, 'manual_retry', NULL, NULL);
INSERT INTO outbox.attempt OVERRIDING SYSTEM VALUE VALUES (23, 15, '2026-12-27 12:55:01.808444+00', NULL, 'manual_retry', NULL, NULL);

INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-27 12:54:57.357794+00', 'cli:root', 'user.add', 'user ada as admin', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (2, '2026-12-27 12:54:57.443753+00', 'cli:root', 'token.create', 'token fixture as admin', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (3, '2026-12-27 12:54:57.586789+00', 'token:fixture', 'policy.save', 'policy 2, version 1, for review.written', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (4, '2026-12-27 12:54:57.822841+00', 'token:fixture', 'mileage.spend', 'entry 4, of -300 points', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (5, '2026-12-27 12:54:57.847847+00', 'token:fixture', 'mileage.reversal', 'entry 5, of 300 points', 'For the record');
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (6, '2026-12-27 12:54:57.869168+00', 'token:fixture', 'mileage.adjustment', 'entry 6, of -100 points', 'For the record');
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (7, '2026-12-27 12:54:57.887229+00', 'token:fixture', 'import.run', 'import 1', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (8, '2026-12-27 12:55:00.12026+00', 'token:fixture', 'receipt.give_up', 'delivery 12', 'For the record');
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (9, '2026-12-27 12:55:00.136158+00', 'token:fixture', 'replay.resend', 'replay 1: 1 of chosen SUCCESS deliveries', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (10, '2026-12-27 12:55:00.77521+00', 'token:fixture', 'delivery.discard', 'delivery 15', 'For the record');
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (11, '2026-12-27 12:55:01.409479+00', 'token:fixture', 'destination.pause', 'destination orders', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (12, '2026-12-27 12:55:01.425019+00', 'token:fixture', 'destination.pause', 'destination mileage', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (13, '2026-12-27 12:55:01.440484+00', 'token:fixture', 'destination.pause', 'destination directory', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (14, '2026-12-27 12:55:01.50141+00', 'token:fixture', 'import.run', 'import 2', NULL);
INSERT INTO outbox.audit OVERRIDING SYSTEM VALUE VALUES (15, '2026-12-27 12:55:01.546848+00', 'token:fixture', 'replay.retry', 'replay 2: 8 of FAILED order.disputed deliveries', NULL);

INSERT INTO outbox.console_user OVERRIDING SYSTEM VALUE VALUES (1, 'ada', 'admin', true, '$argon2id$v=19$m=19456,t=2,p=1$BlHhUWeAgUjn1XWV8JPdFg$mZrJbxPeTvmWk72nUAtAwQ6XS26g6YgEHFu68Sou/0c', '2026-12-27 12:54:57.351283+00', NULL);

INSERT INTO outbox.destination OVERRIDING SYSTEM VALUE VALUES (3, 'orders', 'webhook', '{order.*}', '{order.%}', 16, true, false, NULL, NULL, '2026-12-27 12:54:57.193908+00', '00:00:01');
INSERT INTO outbox.destination OVERRIDING SYSTEM VALUE VALUES (1, 'mileage', 'handler', '{member.signed_up,review.written}', '{"member.signed\\_up",review.written}', 16, true, false, NULL, NULL, '2026-12-27 12:54:57.193908+00', NULL);
INSERT INTO outbox.destination OVERRIDING SYSTEM VALUE VALUES (2, 'directory', 'handler', '{employee.*}', '{employee.%}', 16, true, false, NULL, NULL, '2026-12-27 12:54:57.193908+00', NULL);

INSERT INTO outbox.event VALUES ('01a2b791-86b1-777d-a301-b65b2a34b72f', '2026-12-27 12:54:57.460049+00', NULL, NULL, 'nobody.listens', 'lonely', '{}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-86e1-7102-9043-d8c19e1ffde8', '2026-12-27 12:54:57.505458+00', NULL, NULL, 'member.signed_up', 'member-1', '{"member_id":1}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-86fd-7d69-90f5-e393437b70d0', '2026-12-27 12:54:57.532763+00', NULL, NULL, 'member.signed_up', 'member-2', '{"member_id":2}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-8756-7998-b455-68e9b29e97bf', '2026-12-27 12:54:57.623558+00', NULL, NULL, 'review.written', 'member-1', '{"member": 1}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-8863-7ba0-8c20-c425070816ec', '2026-12-27 12:54:57.891409+00', NULL, NULL, 'employee.registered', 'employee-00101', '{"employee_no":"00101","name":"김하늘","email":"haneul@example.com","department":"인사팀","is_admin":true,"version":1,"import_id":1}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-8864-7073-a8e4-51e5a5f8d65c', '2026-12-27 12:54:57.891648+00', NULL, NULL, 'employee.registered', 'employee-00102', '{"employee_no":"00102","name":"이도윤","email":"doyun@example.com","department":"개발팀","is_admin":false,"version":1,"import_id":1}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-8864-7288-a4b1-81e530249357', '2026-12-27 12:54:57.891739+00', NULL, NULL, 'employee.registered', 'employee-00103', '{"employee_no":"00103","name":"Zoë Müller","email":"zoe@example.com","department":"Sales, EMEA","is_admin":false,"version":1,"import_id":1}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-8864-784b-a14a-ea99292db4c5', '2026-12-27 12:54:57.891813+00', NULL, NULL, 'employee.registered', 'employee-00104', '{"employee_no":"00104","name":"박서준","email":"seojun@example.com","department":"개발팀","is_admin":true,"version":1,"import_id":1}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-8864-7550-8e5c-1cb4888f63c4', '2026-12-27 12:54:57.891884+00', NULL, NULL, 'employee.registered', 'employee-00105', '{"employee_no":"00105","name":"최유나","email":"yuna@example.com","department":"재무팀","is_admin":false,"version":1,"import_id":1}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-8864-7b31-88d2-c9a2fb07af9b', '2026-12-27 12:54:57.891935+00', NULL, NULL, 'employee.registered', 'employee-00106', '{"employee_no":"00106","name":"Sean O''Neil","email":"sean@example.com","department":"Support","is_admin":false,"version":1,"import_id":1}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-8913-77f4-b2fa-bb655b157843', '2026-12-27 12:54:58.066894+00', NULL, NULL, 'order.placed', 'done', '{"n": 1,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'done/0', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-8917-7769-a69b-216818b838bd', '2026-12-27 12:54:58.070893+00', NULL, NULL, 'order.placed', 'done', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'done/1', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-891a-7ed8-823e-af956e47fec8', '2026-12-27 12:54:58.074208+00', NULL, NULL, 'order.placed', 'done', '{"n": 3,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'done/2', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-9304-7960-baf0-f49543f20575', '2026-12-27 12:55:00.612297+00', NULL, NULL, 'order.placed', 'discarded', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'discarded/0', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-93af-7107-9db4-90e8b666be71', '2026-12-27 12:55:00.782706+00', NULL, NULL, 'order.placed', 'failed', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'failed/0', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-93b5-7462-8b9e-e95715d01997', '2026-12-27 12:55:00.789173+00', NULL, NULL, 'order.placed', 'failed', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'failed/1', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-93b8-7541-8210-100ebab02b1a', '2026-12-27 12:55:00.79222+00', NULL, NULL, 'order.placed', 'failed', '{"n": 3,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'failed/2', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-93bf-7812-89b0-8f2731714043', '2026-12-27 12:55:00.798916+00', NULL, NULL, 'order.disputed', 'replayed-1', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-1/0', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-93c1-7355-89b5-12a660ec82aa', '2026-12-27 12:55:00.800919+00', NULL, NULL, 'order.disputed', 'replayed-1', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-1/1', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-93c4-70d6-a099-325733738e76', '2026-12-27 12:55:00.804165+00', NULL, NULL, 'order.disputed', 'replayed-2', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-2/0', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-93c6-783b-8135-f37862621499', '2026-12-27 12:55:00.805725+00', NULL, NULL, 'order.disputed', 'replayed-2', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-2/1', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-93cd-7c33-a2d9-8823dd1284a1', '2026-12-27 12:55:00.812793+00', NULL, NULL, 'order.disputed', 'replayed-3', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-3/0', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-93d3-7e41-a62f-6c39904afe7c', '2026-12-27 12:55:00.819064+00', NULL, NULL, 'order.disputed', 'replayed-3', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-3/1', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-93d8-765d-bab5-2062ef705fcb', '2026-12-27 12:55:00.824189+00', NULL, NULL, 'order.disputed', 'replayed-4', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-4/0', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-93da-72e2-a72b-b968ccaf9314', '2026-12-27 12:55:00.82622+00', NULL, NULL, 'order.disputed', 'replayed-4', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-4/1', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-93e1-76ac-958c-b7724158c83d', '2026-12-27 12:55:00.83313+00', NULL, NULL, 'order.disputed', 'replayed-5', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-5/0', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-93e7-7b43-a9ab-04a4d5ff3de9', '2026-12-27 12:55:00.839099+00', NULL, NULL, 'order.disputed', 'replayed-5', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-5/1', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-93ed-7399-8b7c-b2f65c68300a', '2026-12-27 12:55:00.844628+00', NULL, NULL, 'order.disputed', 'replayed-6', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-6/0', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-93f2-7c46-bbc4-1665aaed8871', '2026-12-27 12:55:00.850305+00', NULL, NULL, 'order.disputed', 'replayed-6', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-6/1', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-93f5-7fa0-b65b-1939ee58a5e6', '2026-12-27 12:55:00.853274+00', NULL, NULL, 'order.disputed', 'replayed-7', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-7/0', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-93fd-7a50-af24-402589e454f5', '2026-12-27 12:55:00.861084+00', NULL, NULL, 'order.disputed', 'replayed-7', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-7/1', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-9400-7da2-953d-16dd7bf8ee5e', '2026-12-27 12:55:00.864056+00', NULL, NULL, 'order.disputed', 'replayed-8', '{"n": 1,  "answer": 400, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-8/0', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-9402-74b7-9867-e94240d14713', '2026-12-27 12:55:00.866438+00', NULL, NULL, 'order.disputed', 'replayed-8', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'replayed-8/1', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-94b0-7d55-bb62-c7b56d90b794', '2026-12-27 12:55:01.039728+00', NULL, NULL, 'order.placed', 'backoff', '{"n": 1,  "answer": 500, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'backoff/0', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-94b4-7c16-be50-3cab9935db42', '2026-12-27 12:55:01.044289+00', NULL, NULL, 'order.placed', 'backoff', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'backoff/1', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-94b8-7eb4-abd2-a5b6e05d7d61', '2026-12-27 12:55:01.048558+00', NULL, NULL, 'order.placed', 'backoff', '{"n": 3,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'backoff/2', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-9563-789e-9d97-20475a490a6c', '2026-12-27 12:55:01.219186+00', NULL, NULL, 'order.placed', 'outage', '{"n": 1,  "answer": 401, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'outage/0', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-9568-7f35-b519-ce8bced9d3a9', '2026-12-27 12:55:01.224387+00', NULL, NULL, 'order.placed', 'outage', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'outage/1', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-9649-73f2-a04b-adff674c96e5', '2026-12-27 12:55:01.449421+00', NULL, NULL, 'order.placed', 'ready', '{"n": 1,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'ready/0', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-9650-7e61-b896-3858d7930bbf', '2026-12-27 12:55:01.455986+00', NULL, NULL, 'order.placed', 'ready', '{"n": 2,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'ready/1', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-9652-7ec4-97ae-633f25bbe8e2', '2026-12-27 12:55:01.458503+00', NULL, NULL, 'order.placed', 'ready', '{"n": 3,  "answer": 200, "note": "주문 1.10"}', '{"tenant": "m-17"}', 'ready/2', NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-9654-7d33-b550-1c71fefc3daf', '2026-12-27 12:55:01.46002+00', '2026-12-27 12:56:01.46002+00', NULL, 'order.placed', 'soon', '{"n": 1}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-9658-7962-98c5-930fd70fd808', '2026-12-27 12:55:01.46401+00', '2526-12-27 12:55:01.46401+00', NULL, 'order.placed', 'far', '{"n": 1}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-9661-77d4-aaa7-7827aefc1bc2', '2026-12-27 12:55:01.473564+00', NULL, NULL, 'member.signed_up', 'member-3', '{"member_id":3}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-9684-756a-b895-06cd91a117a5', '2026-12-27 12:55:01.507912+00', NULL, NULL, 'employee.modified', 'employee-00102', '{"employee_no":"00102","name":"이도윤","email":"doyun.lee@example.com","department":"개발팀","is_admin":false,"version":2,"import_id":2}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-9685-70f1-8f79-d5ec8b0408e8', '2026-12-27 12:55:01.508788+00', NULL, NULL, 'employee.transferred', 'employee-00103', '{"employee_no":"00103","name":"Zoë Müller","email":"zoe@example.com","department":"Marketing","is_admin":false,"version":2,"import_id":2}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-9685-7464-a6e2-1e6c66d45b2e', '2026-12-27 12:55:01.508866+00', NULL, NULL, 'employee.transferred_admin', 'employee-00104', '{"employee_no":"00104","name":"박서준","email":"seojun@example.com","department":"보안팀","is_admin":true,"version":2,"import_id":2}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-9685-7747-8750-3e6498fa9fc7', '2026-12-27 12:55:01.508933+00', NULL, NULL, 'employee.removed', 'employee-00105', '{"employee_no":"00105","name":"최유나","email":"yuna@example.com","department":"재무팀","is_admin":false,"version":2,"import_id":2}', NULL, NULL, NULL, NULL);
INSERT INTO outbox.event VALUES ('01a2b791-9685-763b-a84b-b85a1291f416', '2026-12-27 12:55:01.509169+00', NULL, NULL, 'employee.registered', 'employee-00107', '{"employee_no":"00107","name":"정민재","email":"minjae@example.com","department":"개발팀","is_admin":false,"version":1,"import_id":2}', NULL, NULL, NULL, NULL);

INSERT INTO outbox.finished_delivery VALUES (2, '01a2b791-86e1-7102-9043-d8c19e1ffde8', '2026-12-27 12:54:57.505458+00', '2026-12-27 12:54:57.548417+00', '2026-12-27 12:54:57.548417+00', 1, 0, 16.069033, 0, 'host:21259', 'member.signed_up', 'member-1', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.finished_delivery VALUES (3, '01a2b791-86fd-7d69-90f5-e393437b70d0', '2026-12-27 12:54:57.532763+00', '2026-12-27 12:54:57.603999+00', '2026-12-27 12:54:57.603999+00', 1, 0, 29.675184, 7, 'host:21259', 'member.signed_up', 'member-2', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.finished_delivery VALUES (4, '01a2b791-8756-7998-b455-68e9b29e97bf', '2026-12-27 12:54:57.623558+00', '2026-12-27 12:54:57.653898+00', '2026-12-27 12:54:57.653898+00', 1, 0, 14.61258, 0, 'host:21259', 'review.written', 'member-1', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.finished_delivery VALUES (5, '01a2b791-8863-7ba0-8c20-c425070816ec', '2026-12-27 12:54:57.891409+00', '2026-12-27 12:54:57.920155+00', '2026-12-27 12:54:57.920155+00', 2, 0, 6.503723, 2, 'host:21259', 'employee.registered', 'employee-00101', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.finished_delivery VALUES (6, '01a2b791-8864-7073-a8e4-51e5a5f8d65c', '2026-12-27 12:54:57.891648+00', '2026-12-27 12:54:57.93928+00', '2026-12-27 12:54:57.93928+00', 2, 0, 2.488065, 8, 'host:21259', 'employee.registered', 'employee-00102', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.finished_delivery VALUES (7, '01a2b791-8864-7288-a4b1-81e530249357', '2026-12-27 12:54:57.891739+00', '2026-12-27 12:54:57.93928+00', '2026-12-27 12:54:57.93928+00', 2, 0, 2.4913208, 6, 'host:21259', 'employee.registered', 'employee-00103', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.finished_delivery VALUES (8, '01a2b791-8864-784b-a14a-ea99292db4c5', '2026-12-27 12:54:57.891813+00', '2026-12-27 12:54:57.93928+00', '2026-12-27 12:54:57.93928+00', 2, 0, 2.4915109, 14, 'host:21259', 'employee.registered', 'employee-00104', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.finished_delivery VALUES (9, '01a2b791-8864-7550-8e5c-1cb4888f63c4', '2026-12-27 12:54:57.891884+00', '2026-12-27 12:54:57.93928+00', '2026-12-27 12:54:57.93928+00', 2, 0, 2.491982, 5, 'host:21259', 'employee.registered', 'employee-00105', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.finished_delivery VALUES (10, '01a2b791-8864-7b31-88d2-c9a2fb07af9b', '2026-12-27 12:54:57.891935+00', '2026-12-27 12:54:57.945593+00', '2026-12-27 12:54:57.945593+00', 2, 0, 1.077181, 9, 'host:21259', 'employee.registered', 'employee-00106', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.finished_delivery VALUES (11, '01a2b791-8913-77f4-b2fa-bb655b157843', '2026-12-27 12:54:58.066894+00', '2026-12-27 12:54:58.141282+00', '2026-12-27 12:54:58.141282+00', 3, 0, 6.971336, 8, 'host:21259', 'order.placed', 'done', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.finished_delivery VALUES (12, '01a2b791-8917-7769-a69b-216818b838bd', '2026-12-27 12:54:58.070893+00', '2026-12-27 12:54:58.141282+00', '2026-12-27 12:54:58.141282+00', 3, 0, 1.5773749, 8, 'host:21259', 'order.placed', 'done', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.finished_delivery VALUES (13, '01a2b791-891a-7ed8-823e-af956e47fec8', '2026-12-27 12:54:58.074208+00', '2026-12-27 12:54:58.141282+00', '2026-12-27 12:54:58.141282+00', 3, 0, 2.070004, 8, 'host:21259', 'order.placed', 'done', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.finished_delivery VALUES (14, '01a2b791-8913-77f4-b2fa-bb655b157843', '2026-12-27 12:55:00.241582+00', '2026-12-27 12:55:00.307105+00', '2026-12-27 12:55:00.307105+00', 3, 0, 1.9257159, 8, 'host:21259', 'order.placed', 'done', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outbox.finished_delivery VALUES (15, '01a2b791-9304-7960-baf0-f49543f20575', '2026-12-27 12:55:00.612297+00', '2026-12-27 12:55:00.773611+00', '2026-12-27 12:55:00.657265+00', 3, 0, NULL, 0, NULL, 'order.placed', 'discarded', 'The webhook answered 400 Bad Request.', 'd7dd2a50c2996c6e', 'For the record', NULL, NULL, NULL);

INSERT INTO outbox.horizon VALUES (true, 50, 50, '{}');

INSERT INTO outbox.inbox VALUES ('directory', '01a2b791-8863-7ba0-8c20-c425070816ec', '2026-12-27 12:54:57.908278+00');
INSERT INTO outbox.inbox VALUES ('directory', '01a2b791-8864-7073-a8e4-51e5a5f8d65c', '2026-12-27 12:54:57.933791+00');
INSERT INTO outbox.inbox VALUES ('directory', '01a2b791-8864-7288-a4b1-81e530249357', '2026-12-27 12:54:57.933791+00');
INSERT INTO outbox.inbox VALUES ('directory', '01a2b791-8864-7550-8e5c-1cb4888f63c4', '2026-12-27 12:54:57.933791+00');
INSERT INTO outbox.inbox VALUES ('directory', '01a2b791-8864-784b-a14a-ea99292db4c5', '2026-12-27 12:54:57.933791+00');
INSERT INTO outbox.inbox VALUES ('directory', '01a2b791-8864-7b31-88d2-c9a2fb07af9b', '2026-12-27 12:54:57.943318+00');

INSERT INTO outbox.incident OVERRIDING SYSTEM VALUE VALUES (1, 'failed', 'orders', '9 deliveries to orders FAILED', '3 back in the queue, and 6 still FAILED.', 9, 9, 0, '2026-12-27 12:55:02.387566+00', '2026-12-27 12:55:02.387566+00', NULL, NULL, NULL);
INSERT INTO outbox.incident OVERRIDING SYSTEM VALUE VALUES (2, 'unapplied', 'orders', '1 delivery to orders published but not applied', 'The consumer has reported no receipt in time. It may be down or behind, or have parked or skipped a record.', 1, 1, 0, '2026-12-27 12:55:02.387566+00', '2026-12-27 12:55:02.387566+00', NULL, NULL, NULL);
INSERT INTO outbox.incident OVERRIDING SYSTEM VALUE VALUES (3, 'unrouted', NULL, '1 event matched no destination', 'Unrouted events are kept until a person routes them.', 1, 1, 0, '2026-12-27 12:55:02.387566+00', '2026-12-27 12:55:02.387566+00', NULL, NULL, NULL);

INSERT INTO outbox.lane VALUES (1, 7, '01a2b791-85af-73e3-bd05-c5554197a295', 1, 0, 1, 0);
INSERT INTO outbox.lane VALUES (1, 1, '01a2b791-85af-73e3-bd05-c5554197a295', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 2, '01a2b791-85af-73e3-bd05-c5554197a295', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 3, '01a2b791-85af-73e3-bd05-c5554197a295', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 4, '01a2b791-85af-73e3-bd05-c5554197a295', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 5, '01a2b791-85af-73e3-bd05-c5554197a295', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 6, '01a2b791-85af-73e3-bd05-c5554197a295', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 0, '01a2b791-85af-73e3-bd05-c5554197a295', 1, 0, 2, 0);
INSERT INTO outbox.lane VALUES (1, 8, '01a2b791-85af-73e3-bd05-c5554197a295', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 9, '01a2b791-85af-73e3-bd05-c5554197a295', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 10, '01a2b791-85af-73e3-bd05-c5554197a295', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 11, '01a2b791-85af-73e3-bd05-c5554197a295', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 12, '01a2b791-85af-73e3-bd05-c5554197a295', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 13, '01a2b791-85af-73e3-bd05-c5554197a295', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 14, '01a2b791-85af-73e3-bd05-c5554197a295', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (1, 15, '01a2b791-85af-73e3-bd05-c5554197a295', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 0, '01a2b791-85af-73e3-bd05-c556a3ccd959', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 1, '01a2b791-85af-73e3-bd05-c556a3ccd959', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 5, '01a2b791-85af-73e3-bd05-c556a3ccd959', 1, 0, 1, 0);
INSERT INTO outbox.lane VALUES (2, 3, '01a2b791-85af-73e3-bd05-c556a3ccd959', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 4, '01a2b791-85af-73e3-bd05-c556a3ccd959', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 2, '01a2b791-85af-73e3-bd05-c556a3ccd959', 1, 0, 1, 0);
INSERT INTO outbox.lane VALUES (2, 6, '01a2b791-85af-73e3-bd05-c556a3ccd959', 1, 0, 1, 0);
INSERT INTO outbox.lane VALUES (2, 7, '01a2b791-85af-73e3-bd05-c556a3ccd959', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 9, '01a2b791-85af-73e3-bd05-c556a3ccd959', 1, 0, 1, 0);
INSERT INTO outbox.lane VALUES (3, 8, '01a2b791-85af-73e3-bd05-c55773671d33', 1, 14, 4, 0);
INSERT INTO outbox.lane VALUES (2, 10, '01a2b791-85af-73e3-bd05-c556a3ccd959', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 11, '01a2b791-85af-73e3-bd05-c556a3ccd959', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 12, '01a2b791-85af-73e3-bd05-c556a3ccd959', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 13, '01a2b791-85af-73e3-bd05-c556a3ccd959', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (2, 15, '01a2b791-85af-73e3-bd05-c556a3ccd959', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (3, 0, '01a2b791-85af-73e3-bd05-c55773671d33', 1, 14, 0, 1);
INSERT INTO outbox.lane VALUES (3, 1, '01a2b791-85af-73e3-bd05-c55773671d33', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (3, 2, '01a2b791-85af-73e3-bd05-c55773671d33', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (3, 3, '01a2b791-85af-73e3-bd05-c55773671d33', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (3, 4, '01a2b791-85af-73e3-bd05-c55773671d33', 1, 14, 0, 0);
INSERT INTO outbox.lane VALUES (3, 5, '01a2b791-85af-73e3-bd05-c55773671d33', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (3, 10, '01a2b791-85af-73e3-bd05-c55773671d33', 1, 14, 0, 0);
INSERT INTO outbox.lane VALUES (3, 7, '01a2b791-85af-73e3-bd05-c55773671d33', 1, 14, 0, 0);
INSERT INTO outbox.lane VALUES (3, 6, '01a2b791-85af-73e3-bd05-c55773671d33', 1, 14, 0, 0);
INSERT INTO outbox.lane VALUES (3, 9, '01a2b791-85af-73e3-bd05-c55773671d33', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (3, 12, '01a2b791-85af-73e3-bd05-c55773671d33', 1, 14, 0, 0);
INSERT INTO outbox.lane VALUES (2, 8, '01a2b791-85af-73e3-bd05-c556a3ccd959', 1, 0, 1, 0);
INSERT INTO outbox.lane VALUES (2, 14, '01a2b791-85af-73e3-bd05-c556a3ccd959', 1, 0, 1, 0);
INSERT INTO outbox.lane VALUES (3, 11, '01a2b791-85af-73e3-bd05-c55773671d33', 1, 14, 0, 0);
INSERT INTO outbox.lane VALUES (3, 13, '01a2b791-85af-73e3-bd05-c55773671d33', 1, 14, 0, 0);
INSERT INTO outbox.lane VALUES (3, 15, '01a2b791-85af-73e3-bd05-c55773671d33', 1, 0, 0, 0);
INSERT INTO outbox.lane VALUES (3, 14, '01a2b791-85af-73e3-bd05-c55773671d33', 1, 14, 0, 0);

INSERT INTO outbox.migration VALUES (1, 'events', '2026-12-27 12:54:57.002913+00', true, '\x9816de7f2d3247c8af16de4e61792fe1c68e143a15cf7db3e973abbfc9bf6f78ae6b9ada7b49410e150d0b414778da31', 10230239);
INSERT INTO outbox.migration VALUES (2, 'deliveries', '2026-12-27 12:54:57.002913+00', true, '\x73a46ef765e825e9fd858f0dc712ac54ad04759247ca9f70ad96461349335108e62d5310b17c9e7ff68d5ca5f2a11f50', 26604871);
INSERT INTO outbox.migration VALUES (3, 'inbox', '2026-12-27 12:54:57.002913+00', true, '\x0b90a9a772b6382a21dc2ee609bc67e8ea0856a37919427b255337928f7320896ffed18734bc224cc370f0b7eaab9d88', 5895527);
INSERT INTO outbox.migration VALUES (4, 'audit', '2026-12-27 12:54:57.002913+00', true, '\xe227af8adbe3dd42e451390964aebc4c21e897527771a0ad13a267d7fa14cb0956ee7ce0dd1bb9a1322b38b5c8e21cf7', 2428714);
INSERT INTO outbox.migration VALUES (5, 'replays', '2026-12-27 12:54:57.002913+00', true, '\xb11b4240acf3c223f1f736e49f6200d7ab581d68ec9d0f009b9c826ae816e67e6b15a7040bf500f493592732666bd51f', 5182436);
INSERT INTO outbox.migration VALUES (6, 'access', '2026-12-27 12:54:57.002913+00', true, '\x0c635c2dd15c02d6952c14ffb225c614703a7ea0e60c8e9be0aa93d7fb103c2c4305c3846b58698b912b3a3c4d2de5ae', 11625856);
INSERT INTO outbox.migration VALUES (7, 'alerts', '2026-12-27 12:54:57.002913+00', true, '\x5e4aa52addb5bb0061b9716e1356eb7fa708cf68068edd1716d7378b1cc55bb0f2ca8902637b5cea6bbed12590bef3f8', 12651651);
INSERT INTO outbox.migration VALUES (8, 'receipts', '2026-12-27 12:54:57.002913+00', true, '\xf1dba5caa0b28fde9bb6268b1abe79995d72d80f198159a1a601b37ee5bb1630c85549dda02be7b71138854c105600d5', 7531531);
INSERT INTO outbox.migration VALUES (9, 'reconciliation', '2026-12-27 12:54:57.002913+00', true, '\x4cbe8bbb123adbcd1c1ad8b5622838d841e8168ad187caaf86a8de4f36de0120c3dbd76f08948a260f0bc67b67b50a02', 5876772);
INSERT INTO outbox.migration VALUES (10, 'wait from release', '2026-12-27 12:54:57.002913+00', true, '\xc272958608ec17473809a58ea348e474380655face004e58f23156b4a3a0f83dd9cd39993acad9188f4f579266aca973', 644123);

INSERT INTO outbox.open_delivery VALUES (16, 16, '01a2b791-93af-7107-9db4-90e8b666be71', '2026-12-27 12:55:00.782706+00', '2026-12-27 12:55:00.782706+00', 3, 47, 8, 0, 0, 0, NULL, '2026-12-27 12:55:00.802664+00', 'failed', 'order.placed', 'failed', 'The webhook answered 400 Bad Request.', 'd7dd2a50c2996c6e');
INSERT INTO outbox.open_delivery VALUES (17, 17, '01a2b791-93b5-7462-8b9e-e95715d01997', '2026-12-27 12:55:00.789173+00', '2026-12-27 12:55:00.789173+00', 3, 47, 8, 0, 0, 0, NULL, NULL, 'parked', 'order.placed', 'failed', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (18, 18, '01a2b791-93b8-7541-8210-100ebab02b1a', '2026-12-27 12:55:00.79222+00', '2026-12-27 12:55:00.79222+00', 3, 47, 8, 0, 0, 0, NULL, NULL, 'parked', 'order.placed', 'failed', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (25, 25, '01a2b791-93d8-765d-bab5-2062ef705fcb', '2026-12-27 12:55:00.824189+00', '2026-12-27 12:55:00.824189+00', 3, 47, 13, 0, 0, 0, NULL, '2026-12-27 12:55:00.879282+00', 'failed', 'order.disputed', 'replayed-4', 'The webhook answered 400 Bad Request.', 'd7dd2a50c2996c6e');
INSERT INTO outbox.open_delivery VALUES (27, 27, '01a2b791-93e1-76ac-958c-b7724158c83d', '2026-12-27 12:55:00.83313+00', '2026-12-27 12:55:00.83313+00', 3, 47, 6, 0, 0, 0, NULL, '2026-12-27 12:55:00.879282+00', 'failed', 'order.disputed', 'replayed-5', 'The webhook answered 400 Bad Request.', 'd7dd2a50c2996c6e');
INSERT INTO outbox.open_delivery VALUES (29, 29, '01a2b791-93ed-7399-8b7c-b2f65c68300a', '2026-12-27 12:55:00.844628+00', '2026-12-27 12:55:00.844628+00', 3, 47, 11, 0, 0, 0, NULL, '2026-12-27 12:55:00.879282+00', 'failed', 'order.disputed', 'replayed-6', 'The webhook answered 400 Bad Request.', 'd7dd2a50c2996c6e');
INSERT INTO outbox.open_delivery VALUES (24, 24, '01a2b791-93d3-7e41-a62f-6c39904afe7c', '2026-12-27 12:55:00.819064+00', '2026-12-27 12:55:00.819064+00', 3, 47, 4, 0, 0, 0, NULL, NULL, 'parked', 'order.disputed', 'replayed-3', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (28, 28, '01a2b791-93e7-7b43-a9ab-04a4d5ff3de9', '2026-12-27 12:55:00.839099+00', '2026-12-27 12:55:00.839099+00', 3, 47, 6, 0, 0, 0, NULL, NULL, 'parked', 'order.disputed', 'replayed-5', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (30, 30, '01a2b791-93f2-7c46-bbc4-1665aaed8871', '2026-12-27 12:55:00.850305+00', '2026-12-27 12:55:00.850305+00', 3, 47, 11, 0, 0, 0, NULL, NULL, 'parked', 'order.disputed', 'replayed-6', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (20, 20, '01a2b791-93c1-7355-89b5-12a660ec82aa', '2026-12-27 12:55:00.800919+00', '2026-12-27 12:55:00.800919+00', 3, 47, 12, 0, 0, 0, NULL, NULL, 'parked', 'order.disputed', 'replayed-1', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (26, 26, '01a2b791-93da-72e2-a72b-b968ccaf9314', '2026-12-27 12:55:00.82622+00', '2026-12-27 12:55:00.82622+00', 3, 47, 13, 0, 0, 0, NULL, NULL, 'parked', 'order.disputed', 'replayed-4', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (22, 22, '01a2b791-93c6-783b-8135-f37862621499', '2026-12-27 12:55:00.805725+00', '2026-12-27 12:55:00.805725+00', 3, 47, 14, 0, 0, 0, NULL, NULL, 'parked', 'order.disputed', 'replayed-2', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (31, 31, '01a2b791-93f5-7fa0-b65b-1939ee58a5e6', '2026-12-27 12:55:00.853274+00', '2026-12-27 12:55:00.853274+00', 3, 47, 7, 0, 0, 0, NULL, '2026-12-27 12:55:00.939984+00', 'failed', 'order.disputed', 'replayed-7', 'The webhook answered 400 Bad Request.', 'd7dd2a50c2996c6e');
INSERT INTO outbox.open_delivery VALUES (33, 33, '01a2b791-9400-7da2-953d-16dd7bf8ee5e', '2026-12-27 12:55:00.864056+00', '2026-12-27 12:55:00.864056+00', 3, 47, 10, 0, 0, 0, NULL, '2026-12-27 12:55:00.956699+00', 'failed', 'order.disputed', 'replayed-8', 'The webhook answered 400 Bad Request.', 'd7dd2a50c2996c6e');
INSERT INTO outbox.open_delivery VALUES (32, 32, '01a2b791-93fd-7a50-af24-402589e454f5', '2026-12-27 12:55:00.861084+00', '2026-12-27 12:55:00.861084+00', 3, 47, 7, 0, 0, 0, NULL, NULL, 'parked', 'order.disputed', 'replayed-7', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (34, 34, '01a2b791-9402-74b7-9867-e94240d14713', '2026-12-27 12:55:00.866438+00', '2026-12-27 12:55:00.866438+00', 3, 47, 10, 0, 0, 0, NULL, NULL, 'parked', 'order.disputed', 'replayed-8', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (35, 35, '01a2b791-94b0-7d55-bb62-c7b56d90b794', '2026-12-27 12:55:01.039728+00', '2026-12-27 12:55:01.039728+00', 3, 47, 7, 0, 1, 0, '2026-12-27 12:55:56.805327+00', '2026-12-27 12:55:01.068287+00', 'waiting', 'order.placed', 'backoff', 'The webhook answered 500 Internal Server Error.', NULL);
INSERT INTO outbox.open_delivery VALUES (36, 36, '01a2b791-94b4-7c16-be50-3cab9935db42', '2026-12-27 12:55:01.044289+00', '2026-12-27 12:55:01.044289+00', 3, 47, 7, 0, 0, 0, NULL, NULL, 'parked', 'order.placed', 'backoff', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (37, 37, '01a2b791-94b8-7eb4-abd2-a5b6e05d7d61', '2026-12-27 12:55:01.048558+00', '2026-12-27 12:55:01.048558+00', 3, 47, 7, 0, 0, 0, NULL, NULL, 'parked', 'order.placed', 'backoff', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (39, 39, '01a2b791-9568-7f35-b519-ce8bced9d3a9', '2026-12-27 12:55:01.224387+00', '2026-12-27 12:55:01.224387+00', 3, 47, 8, 0, 0, 0, NULL, NULL, 'parked', 'order.placed', 'outage', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (40, 40, '01a2b791-9649-73f2-a04b-adff674c96e5', '2026-12-27 12:55:01.449421+00', '2026-12-27 12:55:01.449421+00', 3, 47, 8, 0, 0, 0, NULL, NULL, 'ready', 'order.placed', 'ready', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (41, 41, '01a2b791-9650-7e61-b896-3858d7930bbf', '2026-12-27 12:55:01.455986+00', '2026-12-27 12:55:01.455986+00', 3, 47, 8, 0, 0, 0, NULL, NULL, 'ready', 'order.placed', 'ready', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (42, 42, '01a2b791-9652-7ec4-97ae-633f25bbe8e2', '2026-12-27 12:55:01.458503+00', '2026-12-27 12:55:01.458503+00', 3, 47, 8, 0, 0, 0, NULL, NULL, 'ready', 'order.placed', 'ready', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (43, 43, '01a2b791-9654-7d33-b550-1c71fefc3daf', '2026-12-27 12:55:01.46002+00', '2026-12-27 12:56:01.46002+00', 3, 8, 11, 0, 0, 0, '2026-12-27 12:56:01.46002+00', NULL, 'scheduled', 'order.placed', 'soon', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (44, 44, '01a2b791-9658-7962-98c5-930fd70fd808', '2026-12-27 12:55:01.46401+00', '2526-12-27 12:55:01.46401+00', 3, 8, 6, 0, 0, 0, '2526-12-27 12:55:01.46401+00', NULL, 'scheduled', 'order.placed', 'far', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (45, 45, '01a2b791-9661-77d4-aaa7-7827aefc1bc2', '2026-12-27 12:55:01.473564+00', '2026-12-27 12:55:01.473564+00', 1, 15, 4, 0, 0, 0, NULL, NULL, 'ready', 'member.signed_up', 'member-3', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (46, 46, '01a2b791-9684-756a-b895-06cd91a117a5', '2026-12-27 12:55:01.507912+00', '2026-12-27 12:55:01.507912+00', 2, 142, 8, 0, 0, 0, NULL, NULL, 'ready', 'employee.modified', 'employee-00102', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (47, 47, '01a2b791-9685-70f1-8f79-d5ec8b0408e8', '2026-12-27 12:55:01.508788+00', '2026-12-27 12:55:01.508788+00', 2, 139, 6, 0, 0, 0, NULL, NULL, 'ready', 'employee.transferred', 'employee-00103', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (48, 48, '01a2b791-9685-7464-a6e2-1e6c66d45b2e', '2026-12-27 12:55:01.508866+00', '2026-12-27 12:55:01.508866+00', 2, 138, 14, 0, 0, 0, NULL, NULL, 'ready', 'employee.transferred_admin', 'employee-00104', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (49, 49, '01a2b791-9685-7747-8750-3e6498fa9fc7', '2026-12-27 12:55:01.508933+00', '2026-12-27 12:55:01.508933+00', 2, 137, 5, 0, 0, 0, NULL, NULL, 'ready', 'employee.removed', 'employee-00105', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (50, 50, '01a2b791-9685-763b-a84b-b85a1291f416', '2026-12-27 12:55:01.509169+00', '2026-12-27 12:55:01.509169+00', 2, 139, 6, 0, 0, 0, NULL, NULL, 'ready', 'employee.registered', 'employee-00107', NULL, NULL);
INSERT INTO outbox.open_delivery VALUES (38, 38, '01a2b791-9563-789e-9d97-20475a490a6c', '2026-12-27 12:55:01.219186+00', '2026-12-27 12:55:01.219186+00', 3, 47, 8, 0, 0, 1, NULL, '2026-12-27 12:55:01.246816+00', 'ready', 'order.placed', 'outage', 'The webhook answered 401 Unauthorized.', NULL);
INSERT INTO outbox.open_delivery VALUES (19, 19, '01a2b791-93bf-7812-89b0-8f2731714043', '2026-12-27 12:55:00.798916+00', '2026-12-27 12:55:01.799545+00', 3, 47, 12, 0, 0, 0, NULL, '2026-12-27 12:55:00.879282+00', 'ready', 'order.disputed', 'replayed-1', 'The webhook answered 400 Bad Request.', NULL);
INSERT INTO outbox.open_delivery VALUES (21, 21, '01a2b791-93c4-70d6-a099-325733738e76', '2026-12-27 12:55:00.804165+00', '2026-12-27 12:55:01.799545+00', 3, 47, 14, 0, 0, 0, NULL, '2026-12-27 12:55:00.879282+00', 'ready', 'order.disputed', 'replayed-2', 'The webhook answered 400 Bad Request.', NULL);
INSERT INTO outbox.open_delivery VALUES (23, 23, '01a2b791-93cd-7c33-a2d9-8823dd1284a1', '2026-12-27 12:55:00.812793+00', '2026-12-27 12:55:01.799545+00', 3, 47, 4, 0, 0, 0, NULL, '2026-12-27 12:55:00.879282+00', 'ready', 'order.disputed', 'replayed-3', 'The webhook answered 400 Bad Request.', NULL);

INSERT INTO outbox.receipt VALUES ('01a2b791-891a-7ed8-823e-af956e47fec8', 3, 13, '2026-12-27 12:54:58.141282+00', NULL, NULL, 'awaited', NULL, NULL);
INSERT INTO outbox.receipt VALUES ('01a2b791-8913-77f4-b2fa-bb655b157843', 3, 11, '2026-12-27 12:54:58.141282+00', '2026-12-27 12:55:00.092412+00', NULL, 'applied', 'token:fixture', NULL);
INSERT INTO outbox.receipt VALUES ('01a2b791-8917-7769-a69b-216818b838bd', 3, 12, '2026-12-27 12:54:58.141282+00', '2026-12-27 12:55:00.114178+00', NULL, 'given_up', 'token:fixture', 'For the record');

INSERT INTO outbox.reconciliation_check VALUES ('balances', 'Each member''s total equals their entries', '2026-12-27 12:55:57.24628+00', NULL, NULL, 0, 0, 0, NULL);
INSERT INTO outbox.reconciliation_check VALUES ('counters', 'The status counters equal the rows', '2026-12-27 12:55:57.24628+00', NULL, NULL, 0, 0, 0, NULL);
INSERT INTO outbox.reconciliation_check VALUES ('directory', 'The directory equals HR', '2026-12-27 12:55:57.24628+00', NULL, NULL, 0, 0, 0, NULL);
INSERT INTO outbox.reconciliation_check VALUES ('signups', 'Each signup has the credit that it is due', '2026-12-27 12:55:57.24628+00', NULL, NULL, 0, 0, 0, NULL);
INSERT INTO outbox.reconciliation_check VALUES ('totals', 'Issued, spent and expired equal the entries', '2026-12-27 12:55:57.24628+00', NULL, NULL, 0, 0, 0, NULL);

INSERT INTO outbox.replay OVERRIDING SYSTEM VALUE VALUES (1, '9c808513-0dc5-4343-b365-49cf8e241c15', 'resend', 'done', 'chosen SUCCESS deliveries', 'token:fixture', NULL, false, 200, 5, 4, 0, 1, 1, 1, 0, 0, NULL, '2026-12-27 12:55:00.131831+00', '2026-12-27 12:54:59.512415+00', '2026-12-27 12:55:00.512415+00');
INSERT INTO outbox.replay OVERRIDING SYSTEM VALUE VALUES (2, '921e9286-96d7-4e43-a658-7367781e9c37', 'retry', 'trial', 'FAILED order.disputed deliveries', 'token:fixture', NULL, true, 200, 3, 3, 0, 8, 3, 0, 0, 0, NULL, '2026-12-27 12:55:01.544043+00', '2026-12-27 12:55:02.12959+00', NULL);

INSERT INTO outbox.replay_item VALUES (2, 4, 25);
INSERT INTO outbox.replay_item VALUES (2, 5, 27);
INSERT INTO outbox.replay_item VALUES (2, 6, 29);
INSERT INTO outbox.replay_item VALUES (2, 7, 31);
INSERT INTO outbox.replay_item VALUES (2, 8, 33);
INSERT INTO outbox.replay_item VALUES (2, 1, 19);
INSERT INTO outbox.replay_item VALUES (2, 2, 21);
INSERT INTO outbox.replay_item VALUES (2, 3, 23);

INSERT INTO outbox.setting VALUES (true, 1000000, 3110400000);

INSERT INTO outbox.tally VALUES ('2026-12-27 12:54:55+00', 1, 7, 1, 0, 0, 71.23599999999999);
INSERT INTO outbox.tally VALUES ('2026-12-27 12:54:55+00', 1, 0, 2, 0, 0, 73.29899999999999);
INSERT INTO outbox.tally VALUES ('2026-12-27 12:54:55+00', 2, 2, 1, 0, 0, 28.746000000000002);
INSERT INTO outbox.tally VALUES ('2026-12-27 12:54:55+00', 2, 5, 4, 0, 0, 190.036);
INSERT INTO outbox.tally VALUES ('2026-12-27 12:54:55+00', 2, 9, 1, 0, 0, 53.657999999999994);
INSERT INTO outbox.tally VALUES ('2026-12-27 12:54:55+00', 3, 8, 3, 0, 0, 211.85099999999997);
INSERT INTO outbox.tally VALUES ('2026-12-27 12:55:00+00', 3, 0, 0, 0, 1, 0);
INSERT INTO outbox.tally VALUES ('2026-12-27 12:55:00+00', 3, 4, 0, 0, 6, 0);
INSERT INTO outbox.tally VALUES ('2026-12-27 12:55:00+00', 3, 10, 0, 0, 1, 0);
INSERT INTO outbox.tally VALUES ('2026-12-27 12:55:00+00', 3, 7, 0, 1, 1, 0);
INSERT INTO outbox.tally VALUES ('2026-12-27 12:55:00+00', 3, 8, 1, 1, 1, 65.523);

INSERT INTO outbox.token OVERRIDING SYSTEM VALUE VALUES (1, 'fixture', 'admin', true, '\x138ed13ec6bef6011fabcc8b1cf02ddca9941477edb8b8fcaecb610d04e39986', 'cli:root', '2026-12-27 12:54:57.438795+00', '2026-12-27 12:54:57.500237+00');

INSERT INTO outbox.unrouted VALUES ('01a2b791-86b1-777d-a301-b65b2a34b72f', 1, '2026-12-27 12:54:57.460049+00', 'nobody.listens');

INSERT INTO outbox.worker VALUES ('01a2b791-85af-73e3-bd05-c5554197a295', 1, 'host:21259', '2026-12-27 12:55:03.334234+00', '2026-12-27 12:55:13.334234+00');
INSERT INTO outbox.worker VALUES ('01a2b791-85af-73e3-bd05-c556a3ccd959', 2, 'host:21259', '2026-12-27 12:55:03.345823+00', '2026-12-27 12:55:13.345823+00');
INSERT INTO outbox.worker VALUES ('01a2b791-85af-73e3-bd05-c55773671d33', 3, 'host:21259', '2026-12-27 12:55:03.355551+00', '2026-12-27 12:55:13.355551+00');

SELECT pg_catalog.setval('hr.import_id_seq', 2, true);

SELECT pg_catalog.setval('members.member_id_seq', 3, true);

SELECT pg_catalog.setval('mileage.entry_id_seq', 6, true);

SELECT pg_catalog.setval('mileage.policy_id_seq', 2, true);

SELECT pg_catalog.setval('mileage.total_id_seq', 1, true);

SELECT pg_catalog.setval('mileage.unearned_id_seq', 1, false);

SELECT pg_catalog.setval('outbox.alert_id_seq', 1, false);

SELECT pg_catalog.setval('outbox.attempt_id_seq', 15, true);

SELECT pg_catalog.setval('outbox.audit_id_seq', 15, true);

SELECT pg_catalog.setval('outbox.console_user_id_seq', 1, true);

SELECT pg_catalog.setval('outbox.destination_id_seq', 3, true);

SELECT pg_catalog.setval('outbox.difference_id_seq', 1, false);

SELECT pg_catalog.setval('outbox.incident_id_seq', 3, true);

SELECT pg_catalog.setval('outbox.parked_record_id_seq', 1, false);

SELECT pg_catalog.setval('outbox."position"', 50, true);

SELECT pg_catalog.setval('outbox.replay_id_seq', 2, true);

SELECT pg_catalog.setval('outbox.token_id_seq', 1, true);

SELECT pg_catalog.setval('outbox.unsent_receipt_id_seq', 1, false);

ALTER TABLE ONLY directory.migration
    ADD CONSTRAINT migration_pkey PRIMARY KEY (version);

ALTER TABLE ONLY directory."user"
    ADD CONSTRAINT user_pkey PRIMARY KEY (employee_no);

ALTER TABLE ONLY hr.change
    ADD CONSTRAINT change_pkey PRIMARY KEY (import_id, employee_no);

ALTER TABLE ONLY hr.employee
    ADD CONSTRAINT employee_pkey PRIMARY KEY (employee_no);

ALTER TABLE ONLY hr.import
    ADD CONSTRAINT import_pkey PRIMARY KEY (id);

ALTER TABLE ONLY hr.import
    ADD CONSTRAINT import_runs_once_for_its_time UNIQUE (scheduled_for);

ALTER TABLE ONLY hr.migration
    ADD CONSTRAINT migration_pkey PRIMARY KEY (version);

ALTER TABLE ONLY hr.schedule
    ADD CONSTRAINT schedule_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY members.member
    ADD CONSTRAINT member_email_is_unique UNIQUE (folded_email);

ALTER TABLE ONLY members.member
    ADD CONSTRAINT member_pkey PRIMARY KEY (id);

ALTER TABLE ONLY members.migration
    ADD CONSTRAINT migration_pkey PRIMARY KEY (version);

ALTER TABLE ONLY mileage.account
    ADD CONSTRAINT account_pkey PRIMARY KEY (member_id);

ALTER TABLE ONLY mileage.entry
    ADD CONSTRAINT entry_business_key_is_unique UNIQUE (business_key);

ALTER TABLE ONLY mileage.entry
    ADD CONSTRAINT entry_pkey PRIMARY KEY (id);

ALTER TABLE ONLY mileage.lot
    ADD CONSTRAINT lot_pkey PRIMARY KEY (member_id, credit);

ALTER TABLE ONLY mileage.migration
    ADD CONSTRAINT migration_pkey PRIMARY KEY (version);

ALTER TABLE ONLY mileage.policy
    ADD CONSTRAINT policy_pkey PRIMARY KEY (id);

ALTER TABLE ONLY mileage.policy
    ADD CONSTRAINT policy_version_is_unique UNIQUE (first_id, version);

ALTER TABLE ONLY mileage.total
    ADD CONSTRAINT total_pkey PRIMARY KEY (id);

ALTER TABLE ONLY mileage.unearned
    ADD CONSTRAINT unearned_event_id_key UNIQUE (event_id);

ALTER TABLE ONLY mileage.unearned
    ADD CONSTRAINT unearned_pkey PRIMARY KEY (id);

ALTER TABLE ONLY mileage.waived_signup
    ADD CONSTRAINT waived_signup_pkey PRIMARY KEY (member_id);

ALTER TABLE ONLY outbox.alert_channel
    ADD CONSTRAINT alert_channel_pkey PRIMARY KEY (name);

ALTER TABLE ONLY outbox.alert
    ADD CONSTRAINT alert_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.alert_watch
    ADD CONSTRAINT alert_watch_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY outbox.attempt
    ADD CONSTRAINT attempt_pkey PRIMARY KEY (delivery_id, id);

ALTER TABLE ONLY outbox.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.console_user
    ADD CONSTRAINT console_user_name_key UNIQUE (name);

ALTER TABLE ONLY outbox.console_user
    ADD CONSTRAINT console_user_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.destination
    ADD CONSTRAINT destination_name_key UNIQUE (name);

ALTER TABLE ONLY outbox.destination
    ADD CONSTRAINT destination_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.difference
    ADD CONSTRAINT difference_is_listed_once UNIQUE (check_name, subject);

ALTER TABLE ONLY outbox.difference
    ADD CONSTRAINT difference_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.event
    ADD CONSTRAINT event_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.finished_delivery
    ADD CONSTRAINT finished_delivery_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.horizon
    ADD CONSTRAINT horizon_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY outbox.inbox
    ADD CONSTRAINT inbox_pkey PRIMARY KEY (consumer, event_id);

ALTER TABLE ONLY outbox.incident
    ADD CONSTRAINT incident_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.lane
    ADD CONSTRAINT lane_pkey PRIMARY KEY (destination_id, lane);

ALTER TABLE ONLY outbox.login_throttle
    ADD CONSTRAINT login_throttle_pkey PRIMARY KEY (name_digest);

ALTER TABLE ONLY outbox.migration
    ADD CONSTRAINT migration_pkey PRIMARY KEY (version);

ALTER TABLE ONLY outbox.open_delivery
    ADD CONSTRAINT open_delivery_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.parked_record
    ADD CONSTRAINT parked_record_is_parked_once UNIQUE (consumer, fingerprint);

ALTER TABLE ONLY outbox.parked_record
    ADD CONSTRAINT parked_record_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.receipt
    ADD CONSTRAINT receipt_pkey PRIMARY KEY (event_id, destination_id);

ALTER TABLE ONLY outbox.reconciliation_check
    ADD CONSTRAINT reconciliation_check_pkey PRIMARY KEY (name);

ALTER TABLE ONLY outbox.replay
    ADD CONSTRAINT replay_fingerprint_key UNIQUE (fingerprint);

ALTER TABLE ONLY outbox.replay_item
    ADD CONSTRAINT replay_item_pkey PRIMARY KEY (replay_id, turn);

ALTER TABLE ONLY outbox.replay
    ADD CONSTRAINT replay_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.session
    ADD CONSTRAINT session_pkey PRIMARY KEY (digest);

ALTER TABLE ONLY outbox.setting
    ADD CONSTRAINT setting_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY outbox.setup_link
    ADD CONSTRAINT setup_link_pkey PRIMARY KEY (digest);

ALTER TABLE ONLY outbox.tally
    ADD CONSTRAINT tally_pkey PRIMARY KEY (at, destination_id, lane);

ALTER TABLE ONLY outbox.token
    ADD CONSTRAINT token_digest_key UNIQUE (digest);

ALTER TABLE ONLY outbox.token
    ADD CONSTRAINT token_name_key UNIQUE (name);

ALTER TABLE ONLY outbox.token
    ADD CONSTRAINT token_pkey PRIMARY KEY (id);

ALTER TABLE ONLY outbox.unrouted
    ADD CONSTRAINT unrouted_pkey PRIMARY KEY (event_id);

ALTER TABLE ONLY outbox.unsent_receipt
    ADD CONSTRAINT unsent_receipt_pkey PRIMARY KEY (consumer, id);

ALTER TABLE ONLY outbox.worker
    ADD CONSTRAINT worker_pkey PRIMARY KEY (id);

CREATE INDEX import_by_update ON hr.import USING btree (updated_at);

CREATE INDEX import_open ON hr.import USING btree (status) WHERE (status = ANY (ARRAY['previewed'::text, 'held'::text]));

CREATE UNIQUE INDEX entry_by_event ON mileage.entry USING btree (event_id) WHERE (event_id IS NOT NULL);

CREATE INDEX entry_by_member ON mileage.entry USING btree (member_id, id);

CREATE UNIQUE INDEX entry_is_reversed_once ON mileage.entry USING btree (reverses) WHERE (reverses IS NOT NULL);

CREATE INDEX lot_by_expiry ON mileage.lot USING btree (expires_at);

CREATE INDEX policy_by_event_type ON mileage.policy USING btree (event_type, in_force_from, id);

CREATE INDEX alert_incident ON outbox.alert USING btree (incident_id);

CREATE UNIQUE INDEX alert_once ON outbox.alert USING btree (incident_id, channel, kind) WHERE (kind <> 'reminder'::text);

CREATE INDEX alert_waiting ON outbox.alert USING btree (channel, id) WHERE (state = 'waiting'::text);

CREATE INDEX difference_requested ON outbox.difference USING btree (id) WHERE (state = 'requested'::text);

CREATE UNIQUE INDEX event_idempotency ON outbox.event USING btree (type, idempotency_key) WHERE (idempotency_key IS NOT NULL);

CREATE INDEX finished_delivery_age ON outbox.finished_delivery USING btree (finished_at);

CREATE INDEX finished_delivery_created ON outbox.finished_delivery USING brin (created_at) WITH (autosummarize='on');

CREATE INDEX finished_delivery_discarded ON outbox.finished_delivery USING btree (id) WHERE (discard_reason IS NOT NULL);

CREATE INDEX finished_delivery_event ON outbox.finished_delivery USING btree (event_id);

CREATE INDEX finished_delivery_key ON outbox.finished_delivery USING btree (key, id) WHERE (key <> ''::text);

CREATE UNIQUE INDEX incident_open ON outbox.incident USING btree (kind, destination) NULLS NOT DISTINCT WHERE (resolved_at IS NULL);

CREATE INDEX login_throttle_by_age ON outbox.login_throttle USING btree (next_try_at);

CREATE INDEX open_delivery_due ON outbox.open_delivery USING btree (destination_id, lane, due_at, id) WHERE (due_at IS NOT NULL);

CREATE INDEX open_delivery_event ON outbox.open_delivery USING btree (event_id);

CREATE INDEX open_delivery_failed ON outbox.open_delivery USING btree (id) WHERE (state = 'failed'::text);

CREATE INDEX open_delivery_held ON outbox.open_delivery USING btree (key, destination_id, pos) WHERE (state = ANY (ARRAY['waiting'::text, 'parked'::text, 'failed'::text]));

CREATE INDEX open_delivery_key ON outbox.open_delivery USING btree (key, id) WHERE (key <> ''::text);

CREATE INDEX open_delivery_ready ON outbox.open_delivery USING btree (destination_id, lane, pos) WHERE (state = 'ready'::text);

CREATE INDEX parked_record_to_retry ON outbox.parked_record USING btree (consumer, id) WHERE is_retrying;

CREATE INDEX receipt_awaited ON outbox.receipt USING btree (destination_id, published_at) WHERE (state = 'awaited'::text);

CREATE INDEX replay_unfinished ON outbox.replay USING btree (id) WHERE (finished_at IS NULL);

CREATE TRIGGER add_to_totals AFTER INSERT ON mileage.entry REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION mileage.add_to_totals();

CREATE TRIGGER keep BEFORE DELETE OR TRUNCATE ON mileage.account FOR EACH STATEMENT EXECUTE FUNCTION mileage.refuse('Its entries need it.');

ALTER TABLE mileage.account ENABLE ALWAYS TRIGGER keep;

CREATE TRIGGER keep BEFORE DELETE OR UPDATE OR TRUNCATE ON mileage.entry FOR EACH STATEMENT EXECUTE FUNCTION mileage.refuse('Add a reversal or an adjustment.');

ALTER TABLE mileage.entry ENABLE ALWAYS TRIGGER keep;

CREATE TRIGGER keep BEFORE DELETE OR UPDATE OR TRUNCATE ON mileage.policy FOR EACH STATEMENT EXECUTE FUNCTION mileage.refuse('Save a new version.');

ALTER TABLE mileage.policy ENABLE ALWAYS TRIGGER keep;

CREATE TRIGGER subscribe AFTER INSERT ON mileage.policy FOR EACH STATEMENT EXECUTE FUNCTION mileage.subscribe();

CREATE TRIGGER add_policy_types BEFORE INSERT OR UPDATE OF types ON outbox.destination FOR EACH ROW WHEN (((new.name = 'mileage'::text) AND (new.kind = 'handler'::text))) EXECUTE FUNCTION mileage.add_policy_types();

CREATE TRIGGER check_event BEFORE INSERT ON outbox.event FOR EACH ROW EXECUTE FUNCTION outbox.check_event();

ALTER TABLE outbox.event ENABLE ALWAYS TRIGGER check_event;

CREATE TRIGGER keep_waiver AFTER DELETE ON outbox.finished_delivery FOR EACH ROW WHEN (((old.discard_reason IS NOT NULL) AND (old.type = 'member.signed_up'::text))) EXECUTE FUNCTION mileage.keep_waiver();

CREATE CONSTRAINT TRIGGER route_event AFTER INSERT ON outbox.event DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION outbox.route_event();

ALTER TABLE outbox.event ENABLE ALWAYS TRIGGER route_event;

ALTER TABLE ONLY mileage.policy
    ADD CONSTRAINT policy_first_id_fkey FOREIGN KEY (first_id) REFERENCES mileage.policy(id);

ALTER TABLE ONLY outbox.alert
    ADD CONSTRAINT alert_incident_id_fkey FOREIGN KEY (incident_id) REFERENCES outbox.incident(id) ON DELETE CASCADE;

ALTER TABLE ONLY outbox.difference
    ADD CONSTRAINT difference_check_name_fkey FOREIGN KEY (check_name) REFERENCES outbox.reconciliation_check(name) ON DELETE CASCADE;

ALTER TABLE ONLY outbox.lane
    ADD CONSTRAINT lane_destination_id_fkey FOREIGN KEY (destination_id) REFERENCES outbox.destination(id);

ALTER TABLE ONLY outbox.session
    ADD CONSTRAINT session_user_id_fkey FOREIGN KEY (user_id) REFERENCES outbox.console_user(id) ON DELETE CASCADE;

ALTER TABLE ONLY outbox.worker
    ADD CONSTRAINT worker_destination_id_fkey FOREIGN KEY (destination_id) REFERENCES outbox.destination(id);

REVOKE ALL ON FUNCTION mileage.add_policy_types() FROM PUBLIC;

REVOKE ALL ON FUNCTION mileage.add_to_totals() FROM PUBLIC;

REVOKE ALL ON FUNCTION mileage.keep_waiver() FROM PUBLIC;

REVOKE ALL ON FUNCTION mileage.subscribe() FROM PUBLIC;

REVOKE ALL ON FUNCTION outbox.check_event() FROM PUBLIC;

REVOKE ALL ON FUNCTION outbox.route_event() FROM PUBLIC;
