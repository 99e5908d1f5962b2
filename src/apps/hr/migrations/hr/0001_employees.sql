CREATE TABLE hr.import (
    id                bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    status            text NOT NULL CONSTRAINT import_status_is_known
                      CHECK (status IN ('previewed', 'held', 'applied', 'failed', 'cancelled', 'superseded')),
    source            text NOT NULL CONSTRAINT import_source_is_known
                      CHECK (source IN ('console', 'api', 'cli', 'schedule')),
    is_preview        boolean NOT NULL,
    scheduled_for     timestamptz CONSTRAINT import_runs_once_for_its_time UNIQUE,
    file_name         text,
    listed            integer NOT NULL DEFAULT 0,
    employed_before   integer NOT NULL DEFAULT 0,
    registered        integer NOT NULL DEFAULT 0,
    modified          integer NOT NULL DEFAULT 0,
    re_registered     integer NOT NULL DEFAULT 0,
    transferred       integer NOT NULL DEFAULT 0,
    transferred_admin integer NOT NULL DEFAULT 0,
    removed           integer NOT NULL DEFAULT 0,
    is_mass_removal   boolean NOT NULL GENERATED ALWAYS AS (removed > 5 AND removed * 5 > employed_before) STORED,
    error             text,
    created_by        text NOT NULL,
    created_at        timestamptz NOT NULL DEFAULT clock_timestamp(),
    decided_by        text,
    updated_at        timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE INDEX import_by_update ON hr.import (updated_at);
CREATE INDEX import_open ON hr.import (status) WHERE status IN ('previewed', 'held');

-- A removed employee keeps their row, so that their version goes on rising if they come back.
CREATE TABLE hr.employee (
    employee_no text COLLATE "C" PRIMARY KEY,
    name        text NOT NULL,
    email       text NOT NULL,
    department  text NOT NULL,
    is_admin    boolean NOT NULL,
    is_removed  boolean NOT NULL,
    version     bigint NOT NULL,
    updated_at  timestamptz NOT NULL DEFAULT now()
);

-- What an import changed, or will when it is confirmed. A removal repeats the last record.
CREATE TABLE hr.change (
    import_id   bigint NOT NULL,
    employee_no text COLLATE "C" NOT NULL,
    kind        text NOT NULL,
    name        text NOT NULL,
    email       text NOT NULL,
    department  text NOT NULL,
    is_admin    boolean NOT NULL,
    version     bigint NOT NULL,
    before      json,
    PRIMARY KEY (import_id, employee_no)
);

CREATE TABLE hr.schedule (
    only_row      boolean PRIMARY KEY DEFAULT true CONSTRAINT schedule_has_one_row CHECK (only_row),
    cron          text NOT NULL,
    time_zone     text NOT NULL,
    due_at        timestamptz NOT NULL,
    -- Until then, the run that is due belongs to the instance that set this.
    claimed_until timestamptz NOT NULL DEFAULT '-infinity'
);
