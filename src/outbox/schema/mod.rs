mod script;
mod sequences;

use sqlx::migrate::Migrator;
use sqlx::{AssertSqlSafe, PgPool, PgTransaction};

use super::Error;
use super::error::describe;
use super::error::has_code;

/// These two follow "The database's encoding is NAME".
const ENCODING_REFUSAL: &str = "and Sendoff needs UTF8 to store any key, payload or error text. Use a \
    database that was created with ENCODING UTF8.";
const ENCODING_WARNING: &str = "which cannot hold every key, payload or error text. Move it to UTF8 with \
    pg_dump and pg_restore.";

#[cfg(feature = "ssr")]
pub(crate) const INBOX_ALONE: &str = concat!(
    include_str!("inbox_alone.sql"),
    "\n",
    include_str!("../routines/inbox/receive.sql"),
    "\n",
    include_str!("../routines/inbox/purge_inbox.sql")
);

/// Creates the `outbox` schema, or brings it up to date. Any number of processes may call this at once.
///
/// A database that is not UTF8 is refused, unless it already has the outbox's tables.
pub async fn migrate(pool: &PgPool) -> Result<(), Error> {
    schema().migrate(pool).await
}

pub(crate) fn schema() -> Schema {
    let tables = Schema::new("outbox", sqlx::migrate!("migrations/outbox"));
    Schema { routines: super::routines::ALL, first_rows: include_str!("first_rows.sql"), ..tables }
}

/// A schema. Migrations make its tables, and are recorded in `NAME.migration`, so that the host application's are
/// left alone. Its routines are recorded in `NAME.routine`.
pub(crate) struct Schema {
    pub name: &'static str,
    pub migrator: Migrator,
    pub routines: &'static [Routine],
    /// Statements that put in the rows which it needs, where they are missing.
    pub first_rows: &'static str,
}

/// A function or a view, as the `CREATE OR REPLACE` statements of its file.
pub(crate) struct Routine {
    pub name: &'static str,
    pub source: &'static str,
}

/// The routines with these names, from the files of a folder.
macro_rules! routines {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$($crate::outbox::Routine {
            name: $name,
            source: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $folder, "/", $name, ".sql")),
        }),*]
    };
}
pub(crate) use routines;

impl Schema {
    pub(crate) fn new(name: &'static str, migrator: Migrator) -> Self {
        Self { name, migrator, routines: &[], first_rows: "" }
    }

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
        let before = format!("DO $guard$ BEGIN {} END $guard$", self.before_migrations());
        sqlx::raw_sql(AssertSqlSafe(before)).execute(&mut *tx).await?;
        self.migrator.dangerous_set_table_name(self.table());
        // Missing ones are a newer release's, which may have migrated first in a rolling upgrade.
        self.migrator.set_locking(false).set_ignore_missing(true);
        self.migrator.run_direct(None, &mut *tx, false).await?;
        let after = format!("DO $guard$ {} $guard$", self.after_migrations());
        sqlx::raw_sql(AssertSqlSafe(after)).execute(&mut *tx).await?;
        Ok(tx.commit().await?)
    }

    /// `CREATE SCHEMA IF NOT EXISTS` needs a right on the database even when the schema is there.
    async fn create(&self, tx: &mut PgTransaction<'_>) -> Result<(), Error> {
        let name = self.name;
        let exists = sqlx::query_scalar("SELECT to_regnamespace($1) IS NOT NULL").bind(name);
        if exists.fetch_one(&mut **tx).await? {
            return Ok(());
        }
        match sqlx::query(AssertSqlSafe(format!("CREATE SCHEMA {name}"))).execute(&mut **tx).await {
            Err(error) if has_code(&error, &["42501"]) => Err(Error::Forbidden(format!(
                "{}. Have its owner run CREATE SCHEMA {name} AUTHORIZATION with this role's name.",
                describe(&error)
            ))),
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

    /// Whether the database has all of its migrations and routines, or a newer release's.
    pub(crate) async fn is_current(&self, pool: &PgPool) -> Result<bool, Error> {
        let (name, table) = (self.name, self.table());
        let exists = sqlx::query_scalar(
            "SELECT to_regclass($1) IS NOT NULL AND to_regclass($2 || '.routine') IS NOT NULL",
        );
        if !exists.bind(&table).bind(name).fetch_one(pool).await? {
            return Ok(false);
        }
        let applied: Vec<i64> =
            sqlx::query_scalar(AssertSqlSafe(format!("SELECT version FROM {table}"))).fetch_all(pool).await?;
        if name == "outbox" && !self.has_first_rows(pool).await? {
            return Ok(false);
        }
        let installed = format!("SELECT source FROM {name}.routine WHERE migration = $1");
        let installed: Vec<String> =
            sqlx::query_scalar(AssertSqlSafe(installed)).bind(self.version()).fetch_all(pool).await?;
        let is_newer = applied.iter().any(|&version| version > self.version());
        let has_routines =
            self.routines.iter().all(|routine| installed.iter().any(|own| own == routine.source));
        Ok(self.migrator.iter().all(|migration| applied.contains(&migration.version))
            && (is_newer || has_routines))
    }

    /// A test cleaner may have spared the tables of migrations and routines.
    async fn has_first_rows(&self, pool: &PgPool) -> sqlx::Result<bool> {
        sqlx::query_scalar("SELECT EXISTS (SELECT FROM outbox.setting) AND EXISTS (SELECT FROM outbox.round)")
            .fetch_one(pool)
            .await
    }

    /// That of its latest migration.
    fn version(&self) -> i64 {
        self.migrator.iter().map(|migration| migration.version).max().unwrap_or_default()
    }

    fn table(&self) -> String {
        format!("{}.migration", self.name)
    }
}
