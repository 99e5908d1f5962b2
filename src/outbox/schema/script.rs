//! The SQL around a schema's migrations. `migrate` runs it, and `migrate --print` prints it.

use sqlx::migrate::Migration;

use super::{ENCODING_REFUSAL, ENCODING_WARNING, Routine, Schema};

/// Makes way for the outbox's migrations, one of which puts the table back.
const SET_INBOX_ASIDE: &str =
    "IF to_regclass('outbox.inbox') IS NOT NULL AND to_regclass('outbox.event') IS NULL THEN
    ALTER TABLE outbox.inbox RENAME TO inbox_alone;
    ALTER INDEX outbox.inbox_pkey RENAME TO inbox_alone_pkey;
    DROP FUNCTION outbox.receive;
END IF;";

const REFUSE_OLD_COPY: &str = "IF to_regclass('outbox.setting') IS NOT NULL AND NOT EXISTS (SELECT FROM outbox.migration) THEN
    RAISE 'The outbox schema has its tables, but outbox.migration is empty and has no comment that names their version. \
This is a copy without data, such as a structure.sql, or a test cleaner has emptied it. Run `sendoff migrate` on the \
original and copy it again, with its comments. Or drop Sendoff''s schemas here, and migrate again.';
END IF;";

impl Schema {
    /// A script that does what `migrate` does, and like it skips what the database has.
    #[cfg_attr(not(feature = "ssr"), allow(dead_code))]
    pub(crate) fn sql(&self) -> String {
        let (name, table, before) = (self.name, self.table(), self.before_migrations());
        // psql commits each statement, and goes on after an error. So a schema is one statement, which does all or nothing.
        let mut script = format!(
            "DO $guard$ DECLARE encoding text := current_setting('server_encoding'); BEGIN\n\
             IF encoding <> 'UTF8' AND to_regclass('outbox.migration') IS NULL THEN\n    \
                 RAISE 'The database''s encoding is %, {ENCODING_REFUSAL}', encoding;\n\
             ELSIF encoding <> 'UTF8' THEN\n    \
                 RAISE WARNING 'The database''s encoding is %, {ENCODING_WARNING}', encoding;\n\
             END IF;\n\
             SET LOCAL lock_timeout = '3s';\n\
             IF to_regnamespace('{name}') IS NULL THEN CREATE SCHEMA {name}; END IF;\n\
             {before}"
        );
        for migration in self.migrator.iter() {
            let (version, sql, row) = (migration.version, migration.sql.as_str(), row_of(migration));
            script += &format!(
                "\nIF NOT EXISTS (SELECT FROM {table} WHERE version = {version}) THEN\n\
                 EXECUTE $migration$\n{sql}$migration$;\n\
                 INSERT INTO {table} {COLUMNS}\nVALUES {row};\n\
                 END IF;\n"
            );
        }
        format!("{script}\n{}END $guard$;\n", self.after_migrations())
    }

    /// Statements of PL/pgSQL that make the table of migrations. In a copy of the schema without its data that table
    /// is empty, and they fill it in from its comment.
    pub(super) fn before_migrations(&self) -> String {
        let (table, rows) = (self.table(), Vec::from_iter(self.migrator.iter().map(row_of)).join(",\n    "));
        let noted = self.noted_version();
        let [first, last] = if self.name == "outbox" { [SET_INBOX_ASIDE, REFUSE_OLD_COPY] } else { [""; 2] };
        format!(
            "{first}\n\
             CREATE TABLE IF NOT EXISTS {table} (\n    \
                 version bigint PRIMARY KEY,\n    \
                 description text NOT NULL,\n    \
                 installed_on timestamptz NOT NULL DEFAULT now(),\n    \
                 success boolean NOT NULL,\n    \
                 checksum bytea NOT NULL,\n    \
                 execution_time bigint NOT NULL\n\
             );\n\
             INSERT INTO {table} {COLUMNS}\n\
             SELECT * FROM (VALUES\n    {rows}\n) AS known {COLUMNS}\n\
             WHERE version <= {noted} AND NOT EXISTS (SELECT FROM {table});\n\
             {last}\n"
        )
    }

    /// A block of PL/pgSQL that installs each routine that has changed, and all of them after a migration, which may have
    /// dropped some. It leaves the schema alone if a newer release has migrated it.
    pub(super) fn after_migrations(&self) -> String {
        let (schema, table, version, first_rows) = (self.name, self.table(), self.version(), self.first_rows);
        let install = |Routine { name, source }: &Routine| {
            format!(
                "\nwanted := $routine${source}$routine$;\n\
                 INSERT INTO {schema}.routine AS old VALUES ('{name}', {version}, wanted) ON CONFLICT (name) DO UPDATE\n\
                 SET migration = {version}, source = wanted WHERE (old.migration, old.source) <> ({version}, wanted);\n\
                 IF FOUND THEN EXECUTE wanted; END IF;\n"
            )
        };
        let noted = self.noted_version();
        let routines: String = self.routines.iter().map(install).collect();
        format!(
            "DECLARE wanted text; BEGIN\n\
             IF (SELECT max(version) FROM {table}) IS DISTINCT FROM {version} OR {noted} > {version} THEN RETURN; END IF;\n\
             COMMENT ON TABLE {table} IS 'The tables are at version {version}. A copy of the schema needs this comment.';\n\
             CREATE TABLE IF NOT EXISTS {schema}.routine (name text PRIMARY KEY, migration bigint NOT NULL, source text NOT NULL);\n\
             {routines}\n\
             {first_rows}\
             END;\n"
        )
    }

    /// The version in the comment on the table of migrations, as SQL.
    fn noted_version(&self) -> String {
        format!(
            "substring(obj_description('{}'::regclass, 'pg_class') FROM 'version ([0-9]+)')::bigint",
            self.table()
        )
    }
}

const COLUMNS: &str = "(version, description, success, checksum, execution_time)";

fn row_of(Migration { version, description, checksum, .. }: &Migration) -> String {
    let checksum: String = checksum.iter().map(|byte| format!("{byte:02x}")).collect();
    format!("({version}, '{description}', true, decode('{checksum}', 'hex'), 0)")
}
