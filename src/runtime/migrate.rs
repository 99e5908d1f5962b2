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
}

pub(super) async fn run(arguments: Migrate, applications: Applications) -> Result<()> {
    let config = Config::load(arguments.config.as_deref(), false, applications)?;
    let schemas = schemas(&config.apps);
    if arguments.print {
        let scripts: Vec<String> = schemas.iter().map(Schema::sql).collect();
        return std::io::stdout().write_all(scripts.join("\n").as_bytes()).context("Cannot print the SQL");
    }

    let names: Vec<&str> = schemas.iter().map(|schema| schema.name).collect();
    let mut database = Database::open_or_join(Source::choose(arguments.database, false)?).await?;
    let pool = database.pool(Purpose::Work { connections: 1 });
    let outcome = prepare(&pool, config).await;
    database.close().await;
    outcome?;
    say(format_args!("Up to date: {}.", names.join(", ")));
    Ok(())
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
