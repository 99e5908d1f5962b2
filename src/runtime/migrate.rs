use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use sqlx::PgPool;

use super::application::Applications;
use super::config::Config;
use super::database::{Database, DatabaseChoice, Purpose, Source};
use super::terminal::say;
use crate::outbox::{self, Schema};
use crate::service::Apps;

#[derive(Args)]
pub(super) struct Migrate {
    #[command(flatten)]
    database: DatabaseChoice,
    /// The TOML file that names applications and destinations
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print the SQL for a tool such as Flyway, and touch no database
    #[arg(long)]
    print: bool,
    /// Install only the inbox, for a database that just consumes events
    #[arg(long, conflicts_with = "config")]
    inbox_only: bool,
}

pub(super) async fn run(arguments: Migrate, applications: Applications) -> Result<()> {
    let mut config = Config::load(arguments.config.as_deref(), false, applications)?;
    let schemas = schemas(&config.apps);
    let Migrate { database, print, inbox_only, .. } = arguments;
    if print {
        let script = match inbox_only {
            true => outbox::INBOX_ALONE.to_owned(),
            false => Vec::from_iter(schemas.iter().map(Schema::sql)).join("\n"),
        };
        return std::io::stdout().write_all(script.as_bytes()).context("Cannot print the SQL");
    }

    let names = Vec::from_iter(schemas.iter().map(|schema| schema.name)).join(", ");
    let (source, others) = (Source::choose(database, false)?, std::mem::take(&mut config.others));
    if inbox_only {
        with_pool(source, install_inbox).await?;
        say(format_args!("Up to date: the inbox."));
    } else if others.is_empty() {
        with_pool(source, async |pool| prepare(pool, config).await).await?;
        say(format_args!("Up to date: {names}."));
    } else {
        let others = others.into_iter().map(|(url, config)| (Source::Url(url.expose().to_owned()), config));
        prepare_each([(source, config)].into_iter().chain(others)).await?;
    }
    Ok(())
}

async fn with_pool(source: Source, work: impl AsyncFnOnce(&PgPool) -> Result<()>) -> Result<()> {
    let mut database = Database::open_or_join(source).await?;
    let outcome = work(&database.pool(Purpose::Work { connections: 1 })).await;
    database.close().await;
    outcome
}

/// One that fails does not keep the others from their turn.
async fn prepare_each(databases: impl Iterator<Item = (Source, Config)>) -> Result<()> {
    let mut failures = Vec::new();
    for (source, config) in databases {
        let name = config.database_name.clone();
        match with_pool(source, async |pool| prepare(pool, config).await).await {
            Ok(()) => say(format_args!("The database {name} is up to date.")),
            Err(error) => failures.push(format!("{name}: {}", super::one_line(&error))),
        }
    }
    ensure!(failures.is_empty(), "{}", failures.join("; "));
    Ok(())
}

async fn install_inbox(pool: &PgPool) -> Result<()> {
    let install = async {
        let begin = "BEGIN; SET LOCAL client_min_messages = warning; SELECT pg_advisory_xact_lock(hashtext('sendoff migrations'));
                     SELECT FROM pg_catalog.pg_namespace LIMIT 0";
        let mut tx = pool.begin_with(begin).await?;
        sqlx::raw_sql(outbox::INBOX_ALONE).execute(&mut *tx).await?;
        tx.commit().await
    };
    install.await.map_err(outbox::Error::from).context("Cannot install the inbox")
}

/// Migrates, and records the payload limit and the destinations.
pub(crate) async fn prepare(pool: &PgPool, config: Config) -> Result<()> {
    apply(pool, schemas(&config.apps)).await?;
    record_settings(pool, config.payload_limit, config.retention).await?;
    Ok(outbox::declare(pool, &config.destinations).await?)
}

/// The schemas that these applications need, the outbox's first.
pub(super) fn schemas(apps: &Apps) -> Vec<Schema> {
    [outbox::schema()].into_iter().chain(apps.iter().flat_map(|app| app.schemas())).collect()
}

/// Whether the database has a schema. One that is behind is an error.
pub(crate) async fn is_installed(pool: &PgPool, schema: Schema) -> Result<bool> {
    let exists = sqlx::query_scalar("SELECT to_regclass($1 || '.migration') IS NOT NULL").bind(schema.name);
    let exists: bool = exists.fetch_one(pool).await?;
    ensure!(
        !exists || schema.is_current(pool).await?,
        "The {} schema is behind. Run `sendoff migrate`.",
        schema.name
    );
    Ok(exists)
}

pub(crate) async fn apply(pool: &PgPool, schemas: Vec<Schema>) -> Result<()> {
    for schema in schemas {
        let name = schema.name;
        schema.migrate(pool).await.with_context(|| format!("Cannot migrate the {name} schema"))?;
    }
    Ok(())
}

pub(crate) async fn require_current(pool: &PgPool, schemas: Vec<Schema>) -> Result<()> {
    for schema in schemas {
        let name = schema.name;
        let context = || format!("Cannot use the {name} schema");
        schema.check_encoding(pool).await.with_context(context)?;
        ensure!(
            schema.is_current(pool).await.with_context(context)?,
            "The {name} schema is missing or behind. Run `sendoff migrate` with the same configuration, or \
             leave out --no-migrate."
        );
    }
    Ok(())
}

/// A configuration that names no payload limit or retention leaves the database's as it is.
pub(super) async fn record_settings(
    pool: &PgPool,
    payload_limit: Option<u32>,
    retention: Option<Duration>,
) -> Result<()> {
    if let Some(bytes) = payload_limit {
        outbox::set_payload_limit(pool, bytes).await.context("Cannot set payload_limit")?;
    }
    if let Some(retention) = retention {
        outbox::set_retention(pool, retention).await.context("Cannot set retention")?;
    }
    Ok(())
}
