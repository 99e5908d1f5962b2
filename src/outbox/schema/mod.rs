mod sequences;

use sqlx::migrate::Migrator;
use sqlx::{AssertSqlSafe, PgPool, PgTransaction};

use super::Error;
use super::error::describe;

/// These two follow "The database's encoding is NAME".
const ENCODING_REFUSAL: &str = "and Sendoff needs UTF8 to store any key, payload or error text. Use a \
    database that was created with ENCODING UTF8.";
const ENCODING_WARNING: &str = "which cannot hold every key, payload or error text. Move it to UTF8 with \
    pg_dump and pg_restore.";

#[cfg(feature = "ssr")]
pub(crate) const INBOX_ALONE: &str = include_str!("inbox_alone.sql");
/// Makes way for the migrations, one of which puts the table back.
const SET_INBOX_ASIDE: &str =
    "IF to_regclass('outbox.inbox') IS NOT NULL AND to_regclass('outbox.event') IS NULL THEN
    ALTER TABLE outbox.inbox RENAME TO inbox_alone;
    ALTER INDEX outbox.inbox_pkey RENAME TO inbox_alone_pkey;
    DROP FUNCTION outbox.receive;
END IF;";

/// Creates the `outbox` schema, or brings it up to date. Any number of processes may call this at once.
///
/// A database that is not UTF8 is refused, unless it already has the outbox's tables.
pub async fn migrate(pool: &PgPool) -> Result<(), Error> {
    schema().migrate(pool).await
}

pub(crate) fn schema() -> Schema {
    Schema { name: "outbox", migrator: sqlx::migrate!("migrations/outbox") }
}

/// A schema and its migrations. Each records them in a table of its own, `NAME.migration`, so that the
/// host application's are left alone.
pub(crate) struct Schema {
    pub name: &'static str,
    pub migrator: Migrator,
}

impl Schema {
    pub(crate) async fn migrate(self, pool: &PgPool) -> Result<(), Error> {
        self.check_encoding(pool).await?;
        let name = self.name;
        if !self.is_current(pool).await? {
            self.apply(pool).await?;
        }
        Ok(sequences::catch_up(pool, name).await?)
    }

    async fn apply(mut self, pool: &PgPool) -> Result<(), Error> {
        // The advisory lock ends with the transaction, so it also holds through a transaction pooler. The
        // timeout is for table locks: while a migration waits for one, every producer waits behind it.
        // Only a table lock makes a session forget that the schema was missing before it waited.
        let mut tx = pool
            .begin_with(
                "BEGIN ISOLATION LEVEL READ COMMITTED;
                 SET LOCAL statement_timeout = 0;
                 SET LOCAL client_min_messages = warning;
                 SELECT pg_advisory_xact_lock(hashtext('sendoff migrations'));
                 SELECT FROM pg_catalog.pg_namespace LIMIT 0;
                 SET LOCAL lock_timeout = '3s'",
            )
            .await?;
        self.create(&mut tx).await?;
        let make_way = format!("DO $$ BEGIN {} END $$", self.make_way());
        sqlx::query(AssertSqlSafe(make_way)).execute(&mut *tx).await?;
        self.migrator.dangerous_set_table_name(self.table());
        // Missing ones are a newer release's, which may have migrated first in a rolling upgrade.
        self.migrator.set_locking(false).set_ignore_missing(true);
        self.migrator.run_direct(None, &mut *tx, false).await?;
        Ok(tx.commit().await?)
    }

    fn make_way(&self) -> &'static str {
        if self.name == "outbox" { SET_INBOX_ASIDE } else { "" }
    }

    /// `CREATE SCHEMA IF NOT EXISTS` needs a right on the database even when the schema is there.
    async fn create(&self, tx: &mut PgTransaction<'_>) -> Result<(), Error> {
        let name = self.name;
        let exists = sqlx::query_scalar("SELECT to_regnamespace($1) IS NOT NULL").bind(name);
        if exists.fetch_one(&mut **tx).await? {
            return Ok(());
        }
        match sqlx::query(AssertSqlSafe(format!("CREATE SCHEMA {name}"))).execute(&mut **tx).await {
            Err(error) if error.as_database_error().is_some_and(|e| e.code().as_deref() == Some("42501")) => {
                Err(Error::Forbidden(format!(
                    "{}. Have its owner run CREATE SCHEMA {name} AUTHORIZATION with this role's name.",
                    describe(&error)
                )))
            }
            created => Ok(created.map(drop)?),
        }
    }

    /// Refuses a database that is not UTF8, or only warns if the outbox is already in it. That check
    /// stands for the other schemas too, since they come after the outbox's.
    pub(crate) async fn check_encoding(&self, pool: &PgPool) -> Result<(), Error> {
        if self.name != "outbox" {
            return Ok(());
        }
        let facts = "SELECT current_setting('server_encoding'), to_regclass('outbox.migration') IS NULL";
        let (encoding, is_new): (String, bool) = sqlx::query_as(facts).fetch_one(pool).await?;
        if encoding != "UTF8" {
            if is_new {
                return Err(Error::Conflict(format!(
                    "The database's encoding is {encoding}, {ENCODING_REFUSAL}"
                )));
            }
            tracing::warn!("the database's encoding is {encoding}, {ENCODING_WARNING}");
        }
        Ok(())
    }

    pub(crate) async fn is_current(&self, pool: &PgPool) -> Result<bool, Error> {
        let table = self.table();
        let exists = sqlx::query_scalar("SELECT to_regclass($1) IS NOT NULL").bind(&table).fetch_one(pool);
        let exists: bool = exists.await?;
        if !exists {
            return Ok(false);
        }
        let applied: Vec<i64> =
            sqlx::query_scalar(AssertSqlSafe(format!("SELECT version FROM {table}"))).fetch_all(pool).await?;
        Ok(self.migrator.iter().all(|migration| applied.contains(&migration.version)))
    }

    /// A script that does what `migrate` does, and like it skips the migrations that the database has.
    #[cfg_attr(not(feature = "ssr"), allow(dead_code))]
    pub(crate) fn sql(&self) -> String {
        let (name, table, make_way) = (self.name, self.table(), self.make_way());
        // psql goes on after an error. The refusal shares a statement with the table that all the later
        // ones need, so that nothing is made even then.
        let mut script = format!(
            "DO $guard$ DECLARE encoding text := current_setting('server_encoding'); BEGIN\n\
             IF encoding <> 'UTF8' AND to_regclass('outbox.migration') IS NULL THEN\n    \
                 RAISE 'The database''s encoding is %, {ENCODING_REFUSAL}', encoding;\n\
             ELSIF encoding <> 'UTF8' THEN\n    \
                 RAISE WARNING 'The database''s encoding is %, {ENCODING_WARNING}', encoding;\n\
             END IF;\n\
             IF to_regnamespace('{name}') IS NULL THEN CREATE SCHEMA {name}; END IF;\n\
             {make_way}\n\
             CREATE TABLE IF NOT EXISTS {table} (\n    \
                 version bigint PRIMARY KEY,\n    \
                 description text NOT NULL,\n    \
                 installed_on timestamptz NOT NULL DEFAULT now(),\n    \
                 success boolean NOT NULL,\n    \
                 checksum bytea NOT NULL,\n    \
                 execution_time bigint NOT NULL\n\
             );\n\
             END $guard$;\n"
        );
        for migration in self.migrator.iter() {
            let (version, description, sql) =
                (migration.version, &migration.description, migration.sql.as_str());
            let checksum: String = migration.checksum.iter().map(|byte| format!("{byte:02x}")).collect();
            script += &format!(
                "\nDO $guard$ BEGIN\n\
                 IF EXISTS (SELECT FROM {table} WHERE version = {version}) THEN RETURN; END IF;\n\
                 SET LOCAL lock_timeout = '3s';\n\
                 EXECUTE $migration$\n{sql}$migration$;\n\
                 INSERT INTO {table} (version, description, success, checksum, execution_time)\n\
                 VALUES ({version}, '{description}', true, decode('{checksum}', 'hex'), 0);\n\
                 END $guard$;\n"
            );
        }
        script
    }

    fn table(&self) -> String {
        format!("{}.migration", self.name)
    }
}
