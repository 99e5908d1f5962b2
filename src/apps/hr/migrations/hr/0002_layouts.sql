-- These are tables of their own because a running instance has prepared `SELECT * FROM hr.import`, which a new
-- column would break.

-- How an import's file was read. The columns of those that a person chose and applied are used again.
CREATE TABLE hr.import_layout (
    import_id bigint PRIMARY KEY REFERENCES hr.import ON DELETE CASCADE,
    layout    json NOT NULL,
    is_chosen boolean NOT NULL
);

CREATE INDEX import_layout_chosen ON hr.import_layout (import_id) WHERE is_chosen;

-- The file of a recent preview, so that it can be read again with other columns. This layout has sample values.
CREATE TABLE hr.import_file (
    import_id bigint PRIMARY KEY REFERENCES hr.import ON DELETE CASCADE,
    content   bytea NOT NULL,
    encoding  text,
    layout    json NOT NULL
);

ALTER TABLE hr.import_file ALTER content SET STORAGE EXTERNAL;

CREATE TABLE hr.import_successor (
    import_id     bigint PRIMARY KEY REFERENCES hr.import ON DELETE CASCADE,
    superseded_by bigint NOT NULL
);
