//! `sendoff reconcile`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use tokio::sync::watch;

use super::output::{Output, table, time};
use super::session::With;
use crate::format::{count, number};
use crate::model::{CheckState, PageRequest, Reconciliation, Timestamp};
use crate::runtime::application::Applications;
use crate::runtime::config::Config;
use crate::service::{Apps, Service};

/// How long another process has to take up a check or a repair, and then to finish a check.
const TAKE_UP: Duration = Duration::from_secs(3);
const LONGEST_RUN: Duration = Duration::from_secs(600);
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Args)]
pub(in crate::runtime) struct Reconcile {
    /// The server's configuration. It is needed for checks in SQL while no server runs, and for an application's own service
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Check this database of the configuration, and not the first
    #[arg(long, value_name = "NAME", requires = "config")]
    database: Option<String>,
    /// Make the repairs that are listed, and check again
    #[arg(long)]
    repair: bool,
}

pub(super) async fn run(With { own, mut common }: With<Reconcile>, applications: Applications) -> Result<()> {
    let mut config =
        own.config.as_deref().map(|path| Config::load(Some(path), false, applications)).transpose()?;
    if let Some(name) = &own.database
        && let Some(first) = config.take_if(|first| first.database_name != *name)
    {
        let found = first.others.into_iter().find(|(_, other)| other.database_name == *name);
        let (url, other) =
            found.with_context(|| format!("The configuration has no database named {name}."))?;
        (common, config) = (common.at(&url), Some(other));
    }
    common.run(async |service, output| check(service, output, config, own.repair, applications).await).await
}

async fn check(
    service: &Service,
    output: Output,
    config: Option<Config>,
    repair: bool,
    applications: Applications,
) -> Result<()> {
    let (mut service, mut apps) = (service.clone(), Apps::new());
    match config {
        Some(config) => (apps, service.sql_checks) = (config.apps, watch::channel(config.checks).1),
        None => {
            for application in applications {
                apps.extend((application.find_installed)(&service.pool).await?);
            }
        }
    }
    let service = service.clone().with_apps(apps, service.pool.clone());
    let (mut found, mut not_run) = run_all(&service).await?;
    if repair && let Some(up_to) = service.preview_repairs(None).await?.up_to {
        if !output.is_json {
            output.print(&found, differences(&found).chain(["After the repairs:".to_owned()]));
        }
        service.request_repairs(None, up_to).await?;
        service.reconciler().make_requested_repairs().await?;
        await_repairs(&service).await?;
        (found, not_run) = run_all(&service).await?;
    }
    output.print(&found, differences(&found).chain(check_table(&found.checks)).chain(not_run));

    if let Some(CheckState { name, error: Some(error), .. }) =
        found.checks.iter().find(|check| check.error.is_some())
    {
        bail!("The {name} check came to no end: {error}");
    }
    let total = found.checks.iter().map(|check| check.differences).sum();
    ensure!(total == 0, "Found {}.", count(total, "difference", "differences"));
    Ok(())
}

/// Runs this process's checks, and waits for those that others take up. Also gives a line for each that nobody did.
async fn run_all(service: &Service) -> Result<(Reconciliation, Vec<String>)> {
    let began_at: Timestamp = sqlx::query_scalar("SELECT now()").fetch_one(&service.pool).await?;
    let mut found = service.reconcile().await?;
    let (asked_at, own) = (Instant::now(), service.reconciler());
    loop {
        let stale = sqlx::query_as(
            "SELECT name, due_at > now() FROM outbox.reconciliation_check
             WHERE name <> ALL ($1) AND error IS NULL AND coalesce(checked_at < $2, true) ORDER BY name",
        );
        let stale: Vec<(String, bool)> =
            stale.bind(own.names()).bind(began_at).fetch_all(&service.pool).await?;
        let patience = |&(_, is_taken_up): &(_, bool)| if is_taken_up { LONGEST_RUN } else { TAKE_UP };
        if stale.iter().all(|check| asked_at.elapsed() > patience(check)) {
            found.checks = service.checks().await?;
            found.differences =
                service.differences(None, &PageRequest::first(PageRequest::MAX_LIMIT)).await?.items;
            let note = |(name, _)| {
                format!("No process ran the {name} check now. If it is in a config file, give --config.")
            };
            return Ok((found, stale.into_iter().map(note).collect()));
        }
        tokio::time::sleep(PAUSE).await;
    }
}

/// Waits while another process works through the repairs that were requested of it.
async fn await_repairs(service: &Service) -> Result<()> {
    let (mut before, mut moved_at) = (i64::MAX, Instant::now());
    while before > 0 && moved_at.elapsed() < TAKE_UP {
        let left = sqlx::query_scalar("SELECT count(*) FROM outbox.difference WHERE state = 'requested'");
        let left = left.fetch_one(&service.pool).await?;
        if left < before {
            (before, moved_at) = (left, Instant::now());
        }
        tokio::time::sleep(PAUSE).await;
    }
    Ok(())
}

fn differences(found: &Reconciliation) -> impl Iterator<Item = String> {
    found.differences.iter().flat_map(|difference| {
        let failure = difference.error.as_ref().map(|error| format!("  The repair failed: {error}"));
        let what = format!("{} {}: {}", difference.check, difference.subject, difference.problem);
        [what, format!("  Repair: {}", difference.repair)].into_iter().chain(failure)
    })
}

fn check_table(checks: &[CheckState]) -> Vec<String> {
    let row = |check: &CheckState| {
        let differences =
            if check.error.is_some() { "unknown".to_owned() } else { number(check.differences) };
        [
            check.name.clone(),
            number(check.examined),
            number(check.in_flight),
            differences,
            time(check.checked_at),
        ]
    };
    table(["CHECK", "EXAMINED", "IN FLIGHT", "DIFFERENCES", "CHECKED"], checks.iter().map(row))
}
