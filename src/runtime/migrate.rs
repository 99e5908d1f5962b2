use std::io::Write;

use anyhow::{Context, Result, ensure};
use sqlx::PgPool;

use super::cli::Migrate;
use super::config::Config;
use super::database::{Database, Purpose, Source};
use super::say;
use crate::apps::{Apps, directory, hr, members, mileage};
use crate::outbox::{self, Schema};

pub(super) async fn run(arguments: Migrate) -> Result<()> {
    let config = Config::load(arguments.config.as_deref(), false)?;
    let schemas = schemas(config.apps);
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
pub(super) async fn prepare(pool: &PgPool, config: Config) -> Result<()> {
    apply(pool, schemas(config.apps)).await?;
    record_settings(pool, &config).await?;
    let destinations: Vec<_> = config.destinations.into_iter().map(|wired| wired.destination).collect();
    Ok(outbox::declare(pool, &destinations).await?)
}

/// The schemas that these applications need, the outbox's first.
pub(super) fn schemas(apps: Apps) -> Vec<Schema> {
    let mut schemas = vec![outbox::schema()];
    if apps.mileage {
        schemas.extend([members::schema(), mileage::schema()]);
    }
    schemas.extend(apps.hr.then(hr::schema));
    schemas.extend(apps.directory.then(directory::schema));
    schemas
}

pub(super) async fn apply(pool: &PgPool, schemas: Vec<Schema>) -> Result<()> {
    for schema in schemas {
        let name = schema.name;
        schema.migrate(pool).await.with_context(|| format!("Cannot migrate the {name} schema"))?;
    }
    Ok(())
}

pub(super) async fn require_current(pool: &PgPool, schemas: Vec<Schema>) -> Result<()> {
    for schema in schemas {
        let name = schema.name;
        ensure!(
            schema.is_current(pool).await.with_context(|| format!("Cannot read the {name} schema"))?,
            "The {name} schema is missing or behind. Run `sendoff migrate` with the same configuration, or \
             leave out --no-migrate."
        );
    }
    Ok(())
}

/// A configuration that names no payload limit or retention leaves the database's as it is.
pub(super) async fn record_settings(pool: &PgPool, config: &Config) -> Result<()> {
    if let Some(bytes) = config.payload_limit {
        outbox::set_payload_limit(pool, bytes).await.context("Cannot set payload_limit")?;
    }
    if let Some(retention) = config.retention {
        outbox::set_retention(pool, retention).await.context("Cannot set retention")?;
    }
    Ok(())
}
