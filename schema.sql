-- Sendoff's tables as the migrations leave them, for reading. A test writes this file, and nothing runs it.
-- The functions and views are in the folders named `routines`.

CREATE TABLE outbox.alert (
    id bigint GENERATED ALWAYS AS IDENTITY,
    message_id uuid NOT NULL DEFAULT outbox.uuid_v7(),
    incident_id bigint NOT NULL,
    channel text NOT NULL,
    kind text NOT NULL,
    state text NOT NULL DEFAULT 'waiting'::text,
    title text NOT NULL,
    detail text NOT NULL,
    attempts integer NOT NULL DEFAULT 0,
    last_error text,
    created_at timestamp with time zone NOT NULL DEFAULT now(),
    sent_at timestamp with time zone,
    CONSTRAINT alert_pkey PRIMARY KEY (id),
    CONSTRAINT alert_incident_id_fkey FOREIGN KEY (incident_id) REFERENCES outbox.incident(id) ON DELETE CASCADE,
    CONSTRAINT alert_kind CHECK ((kind = ANY (ARRAY['opening'::text, 'reminder'::text, 'recovery'::text]))),
    CONSTRAINT alert_state CHECK ((state = ANY (ARRAY['waiting'::text, 'sent'::text, 'dropped'::text])))
);
CREATE INDEX alert_incident ON outbox.alert USING btree (incident_id);
CREATE INDEX alert_waiting ON outbox.alert USING btree (channel, id) WHERE (state = 'waiting'::text);
CREATE UNIQUE INDEX alert_once ON outbox.alert USING btree (incident_id, channel, kind) WHERE (kind <> 'reminder'::text);

CREATE TABLE outbox.alert_channel (
    name text NOT NULL,
    busy_until timestamp with time zone NOT NULL DEFAULT now(),
    turn bigint NOT NULL DEFAULT 0,
    last_sent_at timestamp with time zone,
    last_error text,
    CONSTRAINT alert_channel_pkey PRIMARY KEY (name)
);

CREATE TABLE outbox.alert_watch (
    only_row boolean NOT NULL DEFAULT true,
    read_at timestamp with time zone NOT NULL DEFAULT now(),
    CONSTRAINT alert_watch_pkey PRIMARY KEY (only_row),
    CONSTRAINT alert_watch_has_one_row CHECK (only_row)
);

CREATE TABLE outbox.amendment (
    delivery_id bigint NOT NULL,
    at timestamp with time zone NOT NULL DEFAULT clock_timestamp(),
    number integer NOT NULL,
    actor text NOT NULL,
    reason text NOT NULL,
    payload json NOT NULL,
    CONSTRAINT amendment_pkey PRIMARY KEY (delivery_id, number)
);

CREATE TABLE outbox.attempt (
    delivery_id bigint NOT NULL,
    id bigint GENERATED ALWAYS AS IDENTITY,
    at timestamp with time zone NOT NULL DEFAULT clock_timestamp(),
    duration_ms real,
    outcome text NOT NULL,
    relay text,
    error text,
    version integer,
    CONSTRAINT attempt_pkey PRIMARY KEY (delivery_id, id),
    CONSTRAINT attempt_outcome CHECK ((outcome = ANY (ARRAY['error'::text, 'rejected'::text, 'unavailable'::text, 'manual_retry'::text, 'delivered'::text]))) NOT VALID
);
CREATE TRIGGER refuse_old_purge BEFORE DELETE ON outbox.attempt FOR EACH STATEMENT WHEN ((current_setting('sendoff.is_purging'::text, true) IS DISTINCT FROM 'yes'::text)) EXECUTE FUNCTION outbox.refuse_old_purge();

CREATE TABLE outbox.audit (
    id bigint GENERATED ALWAYS AS IDENTITY,
    at timestamp with time zone NOT NULL DEFAULT clock_timestamp(),
    actor text NOT NULL,
    action text NOT NULL,
    target text NOT NULL,
    reason text,
    CONSTRAINT audit_pkey PRIMARY KEY (id)
);

CREATE TABLE outbox.backfill (
    id bigint GENERATED ALWAYS AS IDENTITY,
    destination_id integer NOT NULL,
    actor text NOT NULL,
    since timestamp with time zone NOT NULL,
    created_at timestamp with time zone NOT NULL DEFAULT now(),
    total bigint,
    last_pos bigint,
    routed bigint NOT NULL DEFAULT 0,
    reached bigint DEFAULT 0,
    first_id bigint,
    last_id bigint,
    subject text NOT NULL DEFAULT 'past'::text,
    chosen uuid[],
    out_of_order boolean NOT NULL DEFAULT false,
    is_listed boolean NOT NULL DEFAULT false,
    left_out bigint NOT NULL DEFAULT 0,
    filtered_out bigint NOT NULL DEFAULT 0,
    gone bigint NOT NULL DEFAULT 0,
    CONSTRAINT backfill_pkey PRIMARY KEY (id),
    CONSTRAINT backfill_destination_id_fkey FOREIGN KEY (destination_id) REFERENCES outbox.destination(id),
    CONSTRAINT backfill_subject CHECK ((subject = ANY (ARRAY['past'::text, 'unrouted'::text, 'left_out'::text, 'lost'::text])))
);
CREATE INDEX backfill_destination ON outbox.backfill USING btree (destination_id, id);
CREATE INDEX backfill_running ON outbox.backfill USING btree (destination_id, id) WHERE (reached IS NOT NULL);

CREATE TABLE outbox.backfill_part (
    backfill_id bigint NOT NULL,
    first_pos bigint NOT NULL,
    positions bigint[] NOT NULL,
    event_ids uuid[] NOT NULL,
    overtaken boolean[] NOT NULL,
    CONSTRAINT backfill_part_pkey PRIMARY KEY (backfill_id, first_pos)
);

CREATE TABLE outbox.capture_note (
    id bigint GENERATED ALWAYS AS IDENTITY,
    capture text NOT NULL,
    kind text NOT NULL,
    part oid,
    file oid,
    reason text,
    CONSTRAINT capture_note_pkey PRIMARY KEY (id),
    CONSTRAINT capture_note_kind CHECK ((kind = ANY (ARRAY['filled'::text, 'emptied'::text, 'gap'::text])))
);

CREATE TABLE outbox.captured_table (
    source regclass,
    name text NOT NULL,
    is_outbox boolean NOT NULL,
    columns text[],
    created_at timestamp with time zone NOT NULL DEFAULT now(),
    snapshot_began_at timestamp with time zone,
    snapshot_ended_at timestamp with time zone,
    snapshot_rows bigint NOT NULL DEFAULT 0,
    snapshot_reached jsonb,
    table_name text NOT NULL,
    earlier_names text[] NOT NULL DEFAULT '{}'::text[],
    without text[] NOT NULL DEFAULT '{}'::text[],
    operations text[] NOT NULL DEFAULT '{insert,update,delete}'::text[],
    sent text[],
    unsent text[],
    without_numbers integer[] NOT NULL DEFAULT '{}'::integer[],
    origin oid,
    dropped_columns text[] NOT NULL DEFAULT '{}'::text[],
    baseline jsonb,
    fault text,
    lacks_deletes boolean NOT NULL DEFAULT false,
    is_mending boolean NOT NULL DEFAULT false,
    problem text,
    CONSTRAINT captured_table_pkey PRIMARY KEY (name),
    CONSTRAINT captured_table_source_key UNIQUE (source)
);

CREATE TABLE outbox.complaint (
    relay text NOT NULL,
    texts text[] NOT NULL,
    seen_at timestamp with time zone NOT NULL DEFAULT now(),
    CONSTRAINT complaint_pkey PRIMARY KEY (relay)
);

CREATE TABLE outbox.console_user (
    id bigint GENERATED ALWAYS AS IDENTITY,
    name text NOT NULL,
    role text NOT NULL,
    sees_data boolean NOT NULL,
    password_hash text NOT NULL,
    created_at timestamp with time zone NOT NULL DEFAULT now(),
    last_login_at timestamp with time zone,
    tenant text,
    destinations text[],
    issuer text,
    subject text,
    databases text[],
    group_limit jsonb,
    CONSTRAINT console_user_pkey PRIMARY KEY (id),
    CONSTRAINT console_user_issuer_subject_key UNIQUE (issuer, subject),
    CONSTRAINT console_user_name_key UNIQUE (name),
    CONSTRAINT user_role_is_known CHECK ((role = ANY (ARRAY['viewer'::text, 'operator'::text, 'admin'::text])))
);

CREATE TABLE outbox.consumer_stall (
    consumer text COLLATE "C" NOT NULL,
    place text COLLATE "C" NOT NULL,
    cause text NOT NULL,
    seen_at timestamp with time zone NOT NULL DEFAULT now(),
    CONSTRAINT consumer_stall_pkey PRIMARY KEY (consumer, place)
);

CREATE TABLE outbox.definition (
    destination_id integer NOT NULL,
    version integer NOT NULL,
    created_at timestamp with time zone NOT NULL DEFAULT now(),
    actor text NOT NULL,
    source text NOT NULL,
    content jsonb NOT NULL,
    secrets bytea,
    CONSTRAINT definition_pkey PRIMARY KEY (destination_id, version),
    CONSTRAINT definition_destination_id_fkey FOREIGN KEY (destination_id) REFERENCES outbox.destination(id),
    CONSTRAINT definition_source CHECK ((source = ANY (ARRAY['file'::text, 'api'::text])))
);

CREATE TABLE outbox.delay (
    event_id uuid NOT NULL,
    due_at timestamp with time zone NOT NULL,
    commit_pos bigint NOT NULL,
    pos bigint,
    CONSTRAINT delay_pkey PRIMARY KEY (event_id)
);
CREATE INDEX delay_due ON outbox.delay USING btree (due_at, commit_pos) WHERE (pos IS NULL);

CREATE TABLE outbox.destination (
    id integer GENERATED ALWAYS AS IDENTITY,
    name text NOT NULL,
    kind text NOT NULL,
    types text[] NOT NULL,
    patterns text[] NOT NULL,
    lanes smallint NOT NULL DEFAULT 0,
    paused boolean NOT NULL DEFAULT false,
    retired boolean NOT NULL DEFAULT false,
    outage_since timestamp with time zone,
    outage_error text,
    created_at timestamp with time zone NOT NULL DEFAULT now(),
    receipt_grace interval,
    declared_types text[],
    declared_grace interval,
    tenant text COLLATE "C",
    version integer,
    is_filtered boolean NOT NULL DEFAULT false,
    ignores_order boolean NOT NULL DEFAULT false,
    CONSTRAINT destination_pkey PRIMARY KEY (id),
    CONSTRAINT destination_name_key UNIQUE (name)
);
CREATE INDEX destination_tenant ON outbox.destination USING btree (tenant);
CREATE TRIGGER add_policy_types BEFORE INSERT OR UPDATE OF types ON outbox.destination FOR EACH ROW WHEN (((new.name = 'mileage'::text) AND (new.kind = 'handler'::text))) EXECUTE FUNCTION mileage.add_policy_types();
CREATE TRIGGER join_declarations BEFORE INSERT OR UPDATE OF types ON outbox.destination FOR EACH ROW EXECUTE FUNCTION outbox.join_declarations();
CREATE TRIGGER route_before_change BEFORE UPDATE ON outbox.destination FOR EACH ROW WHEN ((((new.patterns IS DISTINCT FROM old.patterns) OR (new.retired IS DISTINCT FROM old.retired)) OR (new.version IS DISTINCT FROM old.version))) EXECUTE FUNCTION outbox.route_before_change();
CREATE TRIGGER route_before_coming_or_going BEFORE INSERT OR DELETE ON outbox.destination FOR EACH ROW EXECUTE FUNCTION outbox.route_before_change();

CREATE TABLE outbox.difference (
    id bigint GENERATED ALWAYS AS IDENTITY,
    check_name text NOT NULL,
    subject text COLLATE "C" NOT NULL,
    problem text NOT NULL,
    repair text NOT NULL,
    state text NOT NULL DEFAULT 'open'::text,
    found_at timestamp with time zone NOT NULL DEFAULT now(),
    requested_by text,
    repaired_at timestamp with time zone,
    error text,
    CONSTRAINT difference_pkey PRIMARY KEY (id),
    CONSTRAINT difference_check_name_fkey FOREIGN KEY (check_name) REFERENCES outbox.reconciliation_check(name) ON DELETE CASCADE,
    CONSTRAINT difference_is_listed_once UNIQUE (check_name, subject),
    CONSTRAINT difference_state CHECK ((state = ANY (ARRAY['open'::text, 'requested'::text, 'repaired'::text])))
);
CREATE INDEX difference_requested ON outbox.difference USING btree (id) WHERE (state = 'requested'::text);

CREATE TABLE outbox.epoch (
    number bigint NOT NULL,
    positions int8multirange NOT NULL,
    CONSTRAINT epoch_pkey PRIMARY KEY (number)
);

CREATE TABLE outbox.event (
    id uuid NOT NULL DEFAULT outbox.uuid_v7(),
    created_at timestamp with time zone NOT NULL DEFAULT CASE WHEN (current_setting('session_replication_role'::text) <> 'replica'::text) THEN clock_timestamp() ELSE NULL::timestamp with time zone END,
    deliver_at timestamp with time zone,
    erased_at timestamp with time zone,
    type text COLLATE "C" NOT NULL,
    key text COLLATE "C",
    payload json NOT NULL,
    headers jsonb,
    idempotency_key text COLLATE "C",
    aggregatetype text,
    aggregateid text,
    payload_start text,
    CONSTRAINT event_pkey PRIMARY KEY (id)
);
CREATE CONSTRAINT TRIGGER replica_route_event AFTER INSERT ON outbox.event DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN (((new.id)::text = current_setting('sendoff.new_event'::text, true))) EXECUTE FUNCTION outbox.route_event();
CREATE CONSTRAINT TRIGGER route_event AFTER INSERT ON outbox.event DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION outbox.route_event();
CREATE TRIGGER check_event BEFORE INSERT ON outbox.event FOR EACH ROW EXECUTE FUNCTION outbox.check_event();
CREATE TRIGGER note_payload_start BEFORE INSERT ON outbox.event FOR EACH ROW WHEN ((pg_column_size(new.payload) > 2000)) EXECUTE FUNCTION outbox.note_payload_start();
CREATE TRIGGER renew_payload_start BEFORE UPDATE OF payload ON outbox.event FOR EACH ROW EXECUTE FUNCTION outbox.note_payload_start();
CREATE TRIGGER replica_admit_event BEFORE INSERT ON outbox.event FOR EACH ROW WHEN (((new.created_at IS NULL) AND (current_setting('session_replication_role'::text) = 'replica'::text))) EXECUTE FUNCTION outbox.admit_event();
CREATE TRIGGER replica_check_event BEFORE INSERT ON outbox.event FOR EACH ROW WHEN (((new.id)::text = current_setting('sendoff.new_event'::text, true))) EXECUTE FUNCTION outbox.check_event();
CREATE UNIQUE INDEX event_idempotency ON outbox.event USING btree (type, idempotency_key) WHERE (idempotency_key IS NOT NULL);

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
    type text COLLATE "C" NOT NULL,
    key text COLLATE "C",
    last_error text,
    cause text COLLATE "C",
    discard_reason text,
    broker_topic text,
    broker_partition integer,
    broker_offset bigint,
    first_at timestamp with time zone,
    first_pos bigint,
    version integer,
    CONSTRAINT finished_delivery_pkey PRIMARY KEY (id)
);
CREATE INDEX finished_delivery_age ON outbox.finished_delivery USING btree (finished_at);
CREATE INDEX finished_delivery_created ON outbox.finished_delivery USING brin (created_at) WITH (autosummarize='on');
CREATE INDEX finished_delivery_discarded ON outbox.finished_delivery USING btree (id) WHERE (discard_reason IS NOT NULL);
CREATE INDEX finished_delivery_event ON outbox.finished_delivery USING btree (event_id);
CREATE INDEX finished_delivery_key ON outbox.finished_delivery USING btree (key, id) WHERE (key <> ''::text);
CREATE TRIGGER keep_waiver AFTER DELETE ON outbox.finished_delivery FOR EACH ROW WHEN (((old.discard_reason IS NOT NULL) AND (old.type = 'member.signed_up'::text))) EXECUTE FUNCTION mileage.keep_waiver();

CREATE TABLE outbox.former_subscription (
    epoch bigint NOT NULL,
    destination_id integer NOT NULL,
    version integer,
    is_filtered boolean NOT NULL,
    patterns text[] NOT NULL,
    tenant text COLLATE "C",
    CONSTRAINT former_subscription_pkey PRIMARY KEY (epoch, destination_id),
    CONSTRAINT former_subscription_epoch_fkey FOREIGN KEY (epoch) REFERENCES outbox.epoch(number) ON DELETE CASCADE
);
CREATE INDEX former_subscription_tenant ON outbox.former_subscription USING btree (tenant);

CREATE TABLE outbox.horizon (
    only_row boolean NOT NULL DEFAULT true,
    closed bigint NOT NULL DEFAULT 0,
    candidate bigint NOT NULL DEFAULT 0,
    holders text[] NOT NULL DEFAULT '{}'::text[],
    CONSTRAINT horizon_pkey PRIMARY KEY (only_row),
    CONSTRAINT horizon_has_one_row CHECK (only_row)
);

CREATE TABLE outbox.inbox (
    consumer text COLLATE "C" NOT NULL,
    event_id uuid NOT NULL,
    received_at timestamp with time zone NOT NULL DEFAULT now(),
    CONSTRAINT inbox_pkey PRIMARY KEY (consumer, event_id)
);

CREATE TABLE outbox.incident (
    id bigint GENERATED ALWAYS AS IDENTITY,
    kind text NOT NULL,
    destination text,
    title text NOT NULL,
    detail text NOT NULL,
    count bigint NOT NULL DEFAULT 0,
    peak bigint NOT NULL DEFAULT 0,
    reminders integer NOT NULL DEFAULT 0,
    opened_at timestamp with time zone NOT NULL DEFAULT now(),
    told_at timestamp with time zone NOT NULL DEFAULT now(),
    improved_at timestamp with time zone,
    calm_since timestamp with time zone,
    resolved_at timestamp with time zone,
    CONSTRAINT incident_pkey PRIMARY KEY (id)
);
CREATE UNIQUE INDEX incident_open ON outbox.incident USING btree (kind, destination) NULLS NOT DISTINCT WHERE (resolved_at IS NULL);

CREATE TABLE outbox.kept_limit (
    issuer text NOT NULL,
    subject text NOT NULL,
    tenant text,
    destinations text[],
    databases text[],
    CONSTRAINT kept_limit_pkey PRIMARY KEY (issuer, subject)
);

CREATE TABLE outbox.known_browser (
    digest bytea NOT NULL,
    user_id bigint NOT NULL,
    known_at timestamp with time zone NOT NULL DEFAULT now(),
    CONSTRAINT known_browser_pkey PRIMARY KEY (digest),
    CONSTRAINT known_browser_user_id_fkey FOREIGN KEY (user_id) REFERENCES outbox.console_user(id) ON DELETE CASCADE
);

CREATE TABLE outbox.known_route (
    route text COLLATE "C" NOT NULL,
    destinations integer[] NOT NULL,
    has_filter boolean NOT NULL,
    CONSTRAINT known_route_pkey PRIMARY KEY (route)
);

CREATE TABLE outbox.lane (
    destination_id integer NOT NULL,
    lane smallint NOT NULL,
    worker_id uuid,
    token bigint NOT NULL DEFAULT 0,
    floor bigint NOT NULL DEFAULT 0,
    succeeded bigint NOT NULL DEFAULT 0,
    discarded bigint NOT NULL DEFAULT 0,
    drained_for bigint NOT NULL DEFAULT 0,
    CONSTRAINT lane_pkey PRIMARY KEY (destination_id, lane),
    CONSTRAINT lane_destination_id_fkey FOREIGN KEY (destination_id) REFERENCES outbox.destination(id)
) WITH (fillfactor=20);

CREATE TABLE outbox.last_sent (
    key text COLLATE "C" NOT NULL,
    destination_id integer NOT NULL,
    tenant text NOT NULL,
    pos bigint NOT NULL,
    CONSTRAINT last_sent_pkey PRIMARY KEY (key, destination_id, tenant)
);

CREATE TABLE outbox.log (
    id bigint NOT NULL,
    event_id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    waiting_since timestamp with time zone,
    due_at timestamp with time zone,
    pos bigint,
    destination_id integer,
    payload_bytes integer NOT NULL,
    event_address tid,
    type text COLLATE "C" NOT NULL,
    key text COLLATE "C",
    tenant text COLLATE "C",
    CONSTRAINT log_pkey PRIMARY KEY (id)
) WITH (autovacuum_vacuum_scale_factor=0.05, vacuum_truncate=false);
CREATE INDEX log_event ON outbox.log USING btree (event_id);
CREATE INDEX log_key ON outbox.log USING btree (key, id) WHERE (key <> ''::text);

CREATE TABLE outbox.login_throttle (
    name_digest bytea NOT NULL,
    tries integer NOT NULL,
    next_try_at timestamp with time zone NOT NULL,
    CONSTRAINT login_throttle_pkey PRIMARY KEY (name_digest)
);
CREATE INDEX login_throttle_by_age ON outbox.login_throttle USING btree (next_try_at);

CREATE TABLE outbox.migration (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone NOT NULL DEFAULT now(),
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL,
    CONSTRAINT migration_pkey PRIMARY KEY (version)
);

CREATE TABLE outbox.nudge (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    destination_id integer NOT NULL,
    CONSTRAINT nudge_pkey PRIMARY KEY (id)
);

CREATE TABLE outbox.open_row (
    id bigint NOT NULL,
    pos bigint NOT NULL,
    event_id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    waiting_since timestamp with time zone NOT NULL,
    destination_id integer NOT NULL,
    payload_bytes integer NOT NULL,
    lane smallint NOT NULL,
    suspicion smallint NOT NULL DEFAULT 0,
    retry_count integer NOT NULL DEFAULT 0,
    outage_count integer NOT NULL DEFAULT 0,
    due_at timestamp with time zone,
    last_attempt_at timestamp with time zone,
    state text COLLATE "C" NOT NULL,
    type text COLLATE "C" NOT NULL,
    key text COLLATE "C",
    last_error text,
    cause text COLLATE "C",
    first_at timestamp with time zone,
    first_pos bigint,
    awaits_filter boolean NOT NULL DEFAULT false,
    CONSTRAINT open_delivery_pkey PRIMARY KEY (id),
    CONSTRAINT open_delivery_state CHECK ((state = ANY (ARRAY['ready'::text, 'scheduled'::text, 'waiting'::text, 'parked'::text, 'failed'::text])))
) WITH (autovacuum_vacuum_scale_factor=0.05, vacuum_truncate=false);
CREATE INDEX open_delivery_due ON outbox.open_row USING btree (destination_id, lane, outage_count DESC, due_at, id) WHERE (due_at IS NOT NULL);
CREATE INDEX open_delivery_event ON outbox.open_row USING btree (event_id);
CREATE INDEX open_delivery_failed ON outbox.open_row USING btree (id) WHERE (state = 'failed'::text);
CREATE INDEX open_delivery_held ON outbox.open_row USING btree (key, destination_id, pos) WHERE (state = ANY (ARRAY['waiting'::text, 'parked'::text, 'failed'::text]));
CREATE INDEX open_delivery_key ON outbox.open_row USING btree (key, id) WHERE (key <> ''::text);
CREATE INDEX open_delivery_ready ON outbox.open_row USING btree (destination_id, lane, pos) WHERE (state = 'ready'::text);
CREATE TRIGGER sift_again AFTER UPDATE OF state ON outbox.open_row FOR EACH ROW WHEN ((new.awaits_filter AND (new.state = 'ready'::text) AND (old.state = ANY (ARRAY['failed'::text, 'scheduled'::text])))) EXECUTE FUNCTION outbox.sift_again();

CREATE TABLE outbox.out_of_order (
    event_id uuid NOT NULL,
    delivery_id bigint NOT NULL,
    CONSTRAINT out_of_order_pkey PRIMARY KEY (event_id, delivery_id)
);

CREATE TABLE outbox.parked_record (
    id bigint GENERATED ALWAYS AS IDENTITY,
    consumer text COLLATE "C" NOT NULL,
    fingerprint bytea NOT NULL,
    origin text NOT NULL,
    event_id uuid,
    event_type text,
    key bytea,
    header_names bytea[] NOT NULL,
    header_values bytea[] NOT NULL,
    value bytea NOT NULL,
    error text NOT NULL,
    retry_count integer NOT NULL DEFAULT 0,
    is_retrying boolean NOT NULL DEFAULT false,
    parked_at timestamp with time zone NOT NULL DEFAULT now(),
    last_attempt_at timestamp with time zone NOT NULL DEFAULT now(),
    discarded_at timestamp with time zone,
    CONSTRAINT parked_record_pkey PRIMARY KEY (id)
);
CREATE INDEX parked_record_event ON outbox.parked_record USING btree (consumer, event_id);
CREATE INDEX parked_record_to_retry ON outbox.parked_record USING btree (consumer, id) WHERE is_retrying;
CREATE UNIQUE INDEX parked_record_is_parked_once ON outbox.parked_record USING btree (consumer, fingerprint) WHERE (discarded_at IS NULL);
CREATE UNIQUE INDEX parked_record_is_read_once ON outbox.parked_record USING btree (consumer, fingerprint, "left"(origin, 255));

CREATE TABLE outbox.purged (
    event_id uuid NOT NULL,
    destination_id integer NOT NULL,
    is_assumed boolean NOT NULL DEFAULT false,
    CONSTRAINT purged_pkey PRIMARY KEY (event_id, destination_id)
);

CREATE TABLE outbox.ready_batch (
    block bigint NOT NULL,
    pos_block bigint NOT NULL,
    last_pos bigint NOT NULL,
    type_bits bigint NOT NULL,
    first_created timestamp with time zone NOT NULL,
    last_created timestamp with time zone NOT NULL,
    waiting_since timestamp with time zone NOT NULL,
    destination_id integer NOT NULL,
    lane smallint NOT NULL,
    ids bigint[] NOT NULL,
    positions bigint[] NOT NULL,
    waits timestamp with time zone[] NOT NULL,
    CONSTRAINT ready_batch_pkey PRIMARY KEY (destination_id, lane, pos_block, last_pos)
) WITH (autovacuum_vacuum_scale_factor=0.05, vacuum_truncate=false, toast_tuple_target=8160);
CREATE INDEX ready_batch_block ON outbox.ready_batch USING btree (block);

CREATE TABLE outbox.receipt (
    event_id uuid NOT NULL,
    destination_id integer NOT NULL,
    delivery_id bigint,
    published_at timestamp with time zone,
    closed_at timestamp with time zone,
    applied_at timestamp with time zone,
    state text NOT NULL DEFAULT 'awaited'::text,
    closed_by text,
    reason text,
    CONSTRAINT receipt_pkey PRIMARY KEY (event_id, destination_id),
    CONSTRAINT receipt_state CHECK ((state = ANY (ARRAY['awaited'::text, 'applied'::text, 'superseded'::text, 'given_up'::text])))
);
CREATE INDEX receipt_awaited ON outbox.receipt USING btree (destination_id, published_at) WHERE (state = 'awaited'::text);

CREATE TABLE outbox.reconciliation_check (
    name text NOT NULL,
    claim text NOT NULL,
    due_at timestamp with time zone NOT NULL,
    checked_at timestamp with time zone,
    duration_ms bigint,
    examined bigint NOT NULL DEFAULT 0,
    in_flight bigint NOT NULL DEFAULT 0,
    differences bigint NOT NULL DEFAULT 0,
    error text,
    CONSTRAINT reconciliation_check_pkey PRIMARY KEY (name)
);

CREATE TABLE outbox.replay (
    id bigint GENERATED ALWAYS AS IDENTITY,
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
    strikes double precision NOT NULL DEFAULT 0,
    total bigint NOT NULL DEFAULT 0,
    released bigint NOT NULL DEFAULT 0,
    succeeded bigint NOT NULL DEFAULT 0,
    failed bigint NOT NULL DEFAULT 0,
    skipped bigint NOT NULL DEFAULT 0,
    failed_id bigint,
    created_at timestamp with time zone NOT NULL DEFAULT now(),
    released_at timestamp with time zone NOT NULL DEFAULT (now() - '00:00:01'::interval),
    finished_at timestamp with time zone,
    CONSTRAINT replay_pkey PRIMARY KEY (id),
    CONSTRAINT replay_action CHECK ((action = ANY (ARRAY['retry'::text, 'discard'::text, 'resend'::text]))),
    CONSTRAINT replay_fingerprint_key UNIQUE (fingerprint),
    CONSTRAINT replay_state CHECK ((state = ANY (ARRAY['trial'::text, 'running'::text, 'stopped'::text, 'cancelled'::text, 'done'::text])))
);
CREATE INDEX replay_unfinished ON outbox.replay USING btree (id) WHERE (finished_at IS NULL);

CREATE TABLE outbox.replay_blockage (
    replay_id bigint NOT NULL,
    blocked bigint NOT NULL,
    CONSTRAINT replay_blockage_pkey PRIMARY KEY (replay_id),
    CONSTRAINT replay_blockage_replay_id_fkey FOREIGN KEY (replay_id) REFERENCES outbox.replay(id) ON DELETE CASCADE
);

CREATE TABLE outbox.replay_item (
    replay_id bigint NOT NULL,
    turn bigint NOT NULL,
    delivery_id bigint NOT NULL,
    CONSTRAINT replay_item_pkey PRIMARY KEY (replay_id, turn)
);

CREATE TABLE outbox.round (
    number bigint NOT NULL,
    ahead int8multirange NOT NULL,
    destinations integer[] NOT NULL,
    CONSTRAINT round_pkey PRIMARY KEY (number)
) WITH (vacuum_truncate=false);

CREATE TABLE outbox.routine (
    name text NOT NULL,
    migration bigint NOT NULL,
    source text NOT NULL,
    CONSTRAINT routine_pkey PRIMARY KEY (name)
);

CREATE TABLE outbox.sent_batch (
    block bigint NOT NULL,
    first_id bigint NOT NULL,
    last_id bigint NOT NULL,
    type_bits bigint NOT NULL,
    first_created timestamp with time zone NOT NULL,
    last_created timestamp with time zone NOT NULL,
    finished_at timestamp with time zone NOT NULL,
    destination_id integer NOT NULL,
    version integer,
    relay text NOT NULL,
    ids bigint[] NOT NULL,
    lanes smallint[] NOT NULL,
    durations_ms real[] NOT NULL,
    topics text[],
    topic_numbers smallint[],
    partitions integer[],
    offsets bigint[],
    CONSTRAINT sent_batch_pkey PRIMARY KEY (block, first_id, last_id)
) WITH (toast_tuple_target=8160);
CREATE INDEX sent_batch_age ON outbox.sent_batch USING btree (finished_at);
CREATE INDEX sent_batch_created ON outbox.sent_batch USING brin (first_created, last_created) WITH (autosummarize='on');

CREATE TABLE outbox.session (
    digest bytea NOT NULL,
    user_id bigint NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    CONSTRAINT session_pkey PRIMARY KEY (digest),
    CONSTRAINT session_user_id_fkey FOREIGN KEY (user_id) REFERENCES outbox.console_user(id) ON DELETE CASCADE
);

CREATE TABLE outbox.setback (
    noticed_at bigint NOT NULL,
    set_to bigint NOT NULL,
    CONSTRAINT setback_pkey PRIMARY KEY (noticed_at)
);

CREATE TABLE outbox.setting (
    only_row boolean NOT NULL DEFAULT true,
    max_payload_bytes integer NOT NULL,
    retention_secs bigint NOT NULL DEFAULT ((7 * 24) * 3600),
    CONSTRAINT setting_pkey PRIMARY KEY (only_row),
    CONSTRAINT setting_has_one_row CHECK (only_row),
    CONSTRAINT setting_limit_is_positive CHECK ((max_payload_bytes > 0))
);

CREATE TABLE outbox.setup_link (
    digest bytea NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    CONSTRAINT setup_link_pkey PRIMARY KEY (digest)
);

CREATE TABLE outbox.skipped (
    event_id uuid NOT NULL,
    pos bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    at timestamp with time zone NOT NULL DEFAULT now(),
    destination_id integer NOT NULL,
    version integer,
    type text COLLATE "C" NOT NULL,
    key text COLLATE "C",
    left_out_by bigint,
    CONSTRAINT skipped_pkey PRIMARY KEY (event_id, destination_id),
    CONSTRAINT skipped_has_one_cause CHECK (((version IS NULL) <> (left_out_by IS NULL))) NOT VALID
);
CREATE INDEX skipped_age ON outbox.skipped USING btree (destination_id, at);
CREATE INDEX skipped_key ON outbox.skipped USING btree (key) WHERE (key <> ''::text);
CREATE INDEX skipped_left_out ON outbox.skipped USING btree (destination_id, pos) WHERE (left_out_by IS NOT NULL);

CREATE TABLE outbox.staged_change (
    xact xid8 NOT NULL DEFAULT pg_current_xact_id(),
    id bigint GENERATED ALWAYS AS IDENTITY,
    capture text NOT NULL,
    keys text[] NOT NULL,
    operations text[] NOT NULL,
    key text NOT NULL,
    part oid NOT NULL,
    file oid NOT NULL,
    version tid NOT NULL,
    is_added boolean NOT NULL,
    image jsonb NOT NULL,
    previous tid,
    CONSTRAINT staged_change_pkey PRIMARY KEY (xact, id)
);
CREATE CONSTRAINT TRIGGER capture_commit AFTER INSERT ON outbox.staged_change DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION outbox.capture_commit();

CREATE TABLE outbox.tally (
    at timestamp with time zone NOT NULL,
    destination_id integer NOT NULL,
    lane smallint NOT NULL,
    delivered bigint NOT NULL,
    retried bigint NOT NULL,
    failed bigint NOT NULL,
    latency_ms double precision NOT NULL,
    probed bigint NOT NULL DEFAULT 0,
    CONSTRAINT tally_pkey PRIMARY KEY (at, destination_id, lane)
) WITH (fillfactor=50);

CREATE TABLE outbox.token (
    id bigint GENERATED ALWAYS AS IDENTITY,
    name text NOT NULL,
    role text NOT NULL,
    sees_data boolean NOT NULL,
    digest bytea NOT NULL,
    created_by text NOT NULL,
    created_at timestamp with time zone NOT NULL DEFAULT now(),
    last_used_at timestamp with time zone,
    tenant text,
    destinations text[],
    expires_at timestamp with time zone,
    databases text[],
    CONSTRAINT token_pkey PRIMARY KEY (id),
    CONSTRAINT token_digest_key UNIQUE (digest),
    CONSTRAINT token_name_key UNIQUE (name),
    CONSTRAINT token_role_is_known CHECK ((role = ANY (ARRAY['consumer'::text, 'viewer'::text, 'operator'::text, 'admin'::text])))
);

CREATE TABLE outbox.unrecorded_purge (
    destination_id integer NOT NULL,
    up_to timestamp with time zone NOT NULL,
    last_pos bigint NOT NULL,
    CONSTRAINT unrecorded_purge_pkey PRIMARY KEY (destination_id)
);

CREATE TABLE outbox.unredacted_destination (
    destination_id integer NOT NULL,
    CONSTRAINT unredacted_destination_pkey PRIMARY KEY (destination_id)
);

CREATE TABLE outbox.unrouted (
    event_id uuid NOT NULL,
    pos bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    type text COLLATE "C" NOT NULL,
    key text COLLATE "C",
    tenant text COLLATE "C",
    CONSTRAINT unrouted_pkey PRIMARY KEY (event_id)
);
CREATE INDEX unrouted_key ON outbox.unrouted USING btree (key) WHERE (key <> ''::text);

CREATE TABLE outbox.unsent_receipt (
    consumer text COLLATE "C" NOT NULL,
    id bigint GENERATED ALWAYS AS IDENTITY,
    event_id uuid NOT NULL,
    applied_at timestamp with time zone NOT NULL,
    CONSTRAINT unsent_receipt_pkey PRIMARY KEY (consumer, id)
);

CREATE TABLE outbox.unsifted (
    id bigint NOT NULL,
    pos bigint NOT NULL,
    event_id uuid NOT NULL,
    destination_id integer NOT NULL,
    version integer NOT NULL,
    payload_bytes integer NOT NULL,
    lane smallint NOT NULL,
    left_out_by bigint,
    CONSTRAINT unsifted_pkey PRIMARY KEY (id)
) WITH (autovacuum_vacuum_scale_factor=0.05, vacuum_truncate=false);
CREATE INDEX unsifted_line ON outbox.unsifted USING btree (destination_id, lane, pos);

CREATE TABLE outbox.withheld (
    event_id uuid NOT NULL,
    destination_id integer NOT NULL,
    CONSTRAINT withheld_pkey PRIMARY KEY (event_id, destination_id)
);

CREATE TABLE outbox.worker (
    id uuid NOT NULL,
    destination_id integer NOT NULL,
    relay text NOT NULL,
    seen_at timestamp with time zone NOT NULL,
    leased_until timestamp with time zone NOT NULL,
    types text[],
    receipt_grace interval,
    reads_log boolean NOT NULL DEFAULT false,
    CONSTRAINT worker_pkey PRIMARY KEY (id),
    CONSTRAINT worker_destination_id_fkey FOREIGN KEY (destination_id) REFERENCES outbox.destination(id)
);
CREATE INDEX worker_destination ON outbox.worker USING btree (destination_id);
CREATE TRIGGER assume_declaration BEFORE INSERT ON outbox.worker FOR EACH ROW WHEN ((new.types IS NULL)) EXECUTE FUNCTION outbox.assume_declaration();
CREATE TRIGGER end_old_lease BEFORE INSERT OR UPDATE ON outbox.worker FOR EACH ROW WHEN ((NOT new.reads_log)) EXECUTE FUNCTION outbox.end_lease();

CREATE TABLE directory."user" (
    employee_no text COLLATE "C" NOT NULL,
    name text NOT NULL,
    email text NOT NULL,
    department text NOT NULL,
    is_admin boolean NOT NULL,
    is_removed boolean NOT NULL,
    version bigint NOT NULL,
    event_id uuid NOT NULL,
    updated_at timestamp with time zone NOT NULL DEFAULT now(),
    CONSTRAINT user_pkey PRIMARY KEY (employee_no)
);

CREATE TABLE directory.migration (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone NOT NULL DEFAULT now(),
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL,
    CONSTRAINT migration_pkey PRIMARY KEY (version)
);

CREATE TABLE directory.routine (
    name text NOT NULL,
    migration bigint NOT NULL,
    source text NOT NULL,
    CONSTRAINT routine_pkey PRIMARY KEY (name)
);

CREATE TABLE hr.change (
    import_id bigint NOT NULL,
    employee_no text COLLATE "C" NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    email text NOT NULL,
    department text NOT NULL,
    is_admin boolean NOT NULL,
    version bigint NOT NULL,
    before json,
    CONSTRAINT change_pkey PRIMARY KEY (import_id, employee_no)
);

CREATE TABLE hr.employee (
    employee_no text COLLATE "C" NOT NULL,
    name text NOT NULL,
    email text NOT NULL,
    department text NOT NULL,
    is_admin boolean NOT NULL,
    is_removed boolean NOT NULL,
    version bigint NOT NULL,
    updated_at timestamp with time zone NOT NULL DEFAULT now(),
    CONSTRAINT employee_pkey PRIMARY KEY (employee_no)
);

CREATE TABLE hr.import (
    id bigint GENERATED ALWAYS AS IDENTITY,
    status text NOT NULL,
    source text NOT NULL,
    is_preview boolean NOT NULL,
    scheduled_for timestamp with time zone,
    file_name text,
    listed integer NOT NULL DEFAULT 0,
    employed_before integer NOT NULL DEFAULT 0,
    registered integer NOT NULL DEFAULT 0,
    modified integer NOT NULL DEFAULT 0,
    re_registered integer NOT NULL DEFAULT 0,
    transferred integer NOT NULL DEFAULT 0,
    transferred_admin integer NOT NULL DEFAULT 0,
    removed integer NOT NULL DEFAULT 0,
    is_mass_removal boolean NOT NULL DEFAULT ((removed > 5) AND ((removed * 5) > employed_before)),
    error text,
    created_by text NOT NULL,
    created_at timestamp with time zone NOT NULL DEFAULT clock_timestamp(),
    decided_by text,
    updated_at timestamp with time zone NOT NULL DEFAULT clock_timestamp(),
    CONSTRAINT import_pkey PRIMARY KEY (id),
    CONSTRAINT import_runs_once_for_its_time UNIQUE (scheduled_for),
    CONSTRAINT import_source_is_known CHECK ((source = ANY (ARRAY['console'::text, 'api'::text, 'cli'::text, 'schedule'::text]))),
    CONSTRAINT import_status_is_known CHECK ((status = ANY (ARRAY['previewed'::text, 'held'::text, 'applied'::text, 'failed'::text, 'cancelled'::text, 'superseded'::text])))
);
CREATE INDEX import_by_update ON hr.import USING btree (updated_at);
CREATE INDEX import_open ON hr.import USING btree (status) WHERE (status = ANY (ARRAY['previewed'::text, 'held'::text]));

CREATE TABLE hr.import_file (
    import_id bigint NOT NULL,
    content bytea NOT NULL,
    encoding text,
    layout json NOT NULL,
    CONSTRAINT import_file_pkey PRIMARY KEY (import_id),
    CONSTRAINT import_file_import_id_fkey FOREIGN KEY (import_id) REFERENCES hr.import(id) ON DELETE CASCADE
);

CREATE TABLE hr.import_layout (
    import_id bigint NOT NULL,
    layout json NOT NULL,
    is_chosen boolean NOT NULL,
    CONSTRAINT import_layout_pkey PRIMARY KEY (import_id),
    CONSTRAINT import_layout_import_id_fkey FOREIGN KEY (import_id) REFERENCES hr.import(id) ON DELETE CASCADE
);
CREATE INDEX import_layout_chosen ON hr.import_layout USING btree (import_id) WHERE is_chosen;

CREATE TABLE hr.import_successor (
    import_id bigint NOT NULL,
    superseded_by bigint NOT NULL,
    CONSTRAINT import_successor_pkey PRIMARY KEY (import_id),
    CONSTRAINT import_successor_import_id_fkey FOREIGN KEY (import_id) REFERENCES hr.import(id) ON DELETE CASCADE
);

CREATE TABLE hr.migration (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone NOT NULL DEFAULT now(),
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL,
    CONSTRAINT migration_pkey PRIMARY KEY (version)
);

CREATE TABLE hr.routine (
    name text NOT NULL,
    migration bigint NOT NULL,
    source text NOT NULL,
    CONSTRAINT routine_pkey PRIMARY KEY (name)
);

CREATE TABLE hr.schedule (
    only_row boolean NOT NULL DEFAULT true,
    cron text NOT NULL,
    time_zone text NOT NULL,
    due_at timestamp with time zone NOT NULL,
    claimed_until timestamp with time zone NOT NULL DEFAULT '-infinity'::timestamp with time zone,
    CONSTRAINT schedule_pkey PRIMARY KEY (only_row),
    CONSTRAINT schedule_has_one_row CHECK (only_row)
);

CREATE TABLE members.member (
    id bigint GENERATED ALWAYS AS IDENTITY,
    email text NOT NULL,
    folded_email text COLLATE "C" NOT NULL,
    name text NOT NULL,
    signed_up_at timestamp with time zone NOT NULL DEFAULT now(),
    CONSTRAINT member_pkey PRIMARY KEY (id),
    CONSTRAINT member_email_is_unique UNIQUE (folded_email)
);
CREATE INDEX member_search ON members.member USING gin (members.trigrams(members.searched(name, email))) WITH (gin_pending_list_limit='128');

CREATE TABLE members.migration (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone NOT NULL DEFAULT now(),
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL,
    CONSTRAINT migration_pkey PRIMARY KEY (version)
);

CREATE TABLE members.routine (
    name text NOT NULL,
    migration bigint NOT NULL,
    source text NOT NULL,
    CONSTRAINT routine_pkey PRIMARY KEY (name)
);

CREATE TABLE mileage.account (
    member_id text COLLATE "C" NOT NULL,
    balance bigint NOT NULL DEFAULT 0,
    CONSTRAINT account_pkey PRIMARY KEY (member_id),
    CONSTRAINT account_balance_is_not_negative CHECK ((balance >= 0))
);
CREATE TRIGGER keep BEFORE DELETE OR TRUNCATE ON mileage.account FOR EACH STATEMENT EXECUTE FUNCTION mileage.refuse('Its entries need it.');

CREATE TABLE mileage.entry (
    id bigint GENERATED ALWAYS AS IDENTITY,
    member_id text COLLATE "C" NOT NULL,
    points bigint NOT NULL,
    balance bigint NOT NULL,
    business_key text COLLATE "C" NOT NULL,
    policy_id bigint,
    event_id uuid,
    created_at timestamp with time zone NOT NULL DEFAULT now(),
    kind text NOT NULL DEFAULT 'earn'::text,
    expires_at timestamp with time zone,
    reverses bigint,
    drawn jsonb,
    reason text,
    actor text,
    CONSTRAINT entry_pkey PRIMARY KEY (id),
    CONSTRAINT entry_balance_is_not_negative CHECK ((balance >= 0)),
    CONSTRAINT entry_business_key_is_unique UNIQUE (business_key),
    CONSTRAINT entry_sign_fits_its_kind CHECK ( CASE kind WHEN 'earn'::text THEN (points >= 0) WHEN 'spend'::text THEN (points < 0) WHEN 'expiry'::text THEN (points < 0) WHEN 'adjustment'::text THEN (points <> 0) WHEN 'reversal'::text THEN (reverses IS NOT NULL) ELSE false END)
);
CREATE INDEX entry_by_member ON mileage.entry USING btree (member_id, id);
CREATE TRIGGER add_to_totals AFTER INSERT ON mileage.entry REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION mileage.add_to_totals();
CREATE TRIGGER keep BEFORE DELETE OR UPDATE OR TRUNCATE ON mileage.entry FOR EACH STATEMENT EXECUTE FUNCTION mileage.refuse('Add a reversal or an adjustment.');
CREATE UNIQUE INDEX entry_by_event ON mileage.entry USING btree (event_id) WHERE (event_id IS NOT NULL);
CREATE UNIQUE INDEX entry_is_reversed_once ON mileage.entry USING btree (reverses) WHERE (reverses IS NOT NULL);

CREATE TABLE mileage.lot (
    member_id text COLLATE "C" NOT NULL,
    credit text COLLATE "C" NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    points bigint NOT NULL,
    CONSTRAINT lot_pkey PRIMARY KEY (member_id, credit),
    CONSTRAINT lot_is_not_empty CHECK ((points > 0))
);
CREATE INDEX lot_by_expiry ON mileage.lot USING btree (expires_at);
CREATE INDEX lot_in_spending_order ON mileage.lot USING btree (member_id, expires_at, credit);

CREATE TABLE mileage.migration (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone NOT NULL DEFAULT now(),
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL,
    CONSTRAINT migration_pkey PRIMARY KEY (version)
);

CREATE TABLE mileage.policy (
    id bigint GENERATED ALWAYS AS IDENTITY,
    name text NOT NULL,
    event_type text NOT NULL,
    points bigint NOT NULL,
    in_force_from timestamp with time zone NOT NULL DEFAULT now(),
    in_force_until timestamp with time zone,
    first_id bigint,
    version integer NOT NULL DEFAULT 1,
    member_field text NOT NULL DEFAULT 'member_id'::text,
    member_prefix text NOT NULL DEFAULT ''::text,
    amount_field text,
    per_amount bigint,
    once_per text NOT NULL DEFAULT 'member'::text,
    reference_field text,
    expires_after_days integer,
    saved_at timestamp with time zone NOT NULL DEFAULT now(),
    saved_by text,
    CONSTRAINT policy_pkey PRIMARY KEY (id),
    CONSTRAINT policy_does_not_end_before_it_begins CHECK ((in_force_until >= in_force_from)),
    CONSTRAINT policy_expiry_is_in_range CHECK (((expires_after_days >= 1) AND (expires_after_days <= 36500))),
    CONSTRAINT policy_first_id_fkey FOREIGN KEY (first_id) REFERENCES mileage.policy(id),
    CONSTRAINT policy_for_signups_is_fixed CHECK (((event_type <> 'member.signed_up'::text) OR (((member_field = 'member_id'::text) AND (member_prefix = ''::text) AND (once_per = 'member'::text)) AND (amount_field IS NULL)))),
    CONSTRAINT policy_later_version_names_the_first CHECK (((first_id IS NULL) = (version = 1))),
    CONSTRAINT policy_once_per CHECK ((once_per = ANY (ARRAY['member'::text, 'event'::text]))),
    CONSTRAINT policy_points_are_not_negative CHECK ((points >= 0)),
    CONSTRAINT policy_rate_is_positive CHECK ((per_amount > 0)),
    CONSTRAINT policy_rate_is_whole CHECK (((amount_field IS NULL) = (per_amount IS NULL))),
    CONSTRAINT policy_reference_is_per_event CHECK (((reference_field IS NULL) OR (once_per = 'event'::text))),
    CONSTRAINT policy_version_is_unique UNIQUE (first_id, version)
);
CREATE INDEX policy_by_event_type ON mileage.policy USING btree (event_type, in_force_from, id);
CREATE TRIGGER keep BEFORE DELETE OR UPDATE OR TRUNCATE ON mileage.policy FOR EACH STATEMENT EXECUTE FUNCTION mileage.refuse('Save a new version.');
CREATE TRIGGER subscribe AFTER INSERT ON mileage.policy FOR EACH STATEMENT EXECUTE FUNCTION mileage.subscribe();

CREATE TABLE mileage.routine (
    name text NOT NULL,
    migration bigint NOT NULL,
    source text NOT NULL,
    CONSTRAINT routine_pkey PRIMARY KEY (name)
);

CREATE TABLE mileage.total (
    id integer GENERATED ALWAYS AS IDENTITY,
    issued numeric NOT NULL,
    spent numeric NOT NULL,
    expired numeric NOT NULL,
    CONSTRAINT total_pkey PRIMARY KEY (id)
) WITH (fillfactor=20);

CREATE TABLE mileage.unearned (
    id bigint GENERATED ALWAYS AS IDENTITY,
    event_id uuid NOT NULL,
    event_type text NOT NULL,
    reason text NOT NULL,
    noted_at timestamp with time zone NOT NULL DEFAULT now(),
    CONSTRAINT unearned_pkey PRIMARY KEY (id),
    CONSTRAINT unearned_event_id_key UNIQUE (event_id)
);

CREATE TABLE mileage.waived_signup (
    member_id text COLLATE "C" NOT NULL,
    discarded_at timestamp with time zone NOT NULL,
    CONSTRAINT waived_signup_pkey PRIMARY KEY (member_id)
);
