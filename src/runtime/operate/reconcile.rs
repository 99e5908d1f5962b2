//! `sendoff reconcile`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;

use super::output::{Output, table, time};
use crate::format::{count, number};
use crate::model::{CheckState, Reconciliation};
use crate::runtime::application::Applications;
use crate::runtime::config::Config;
use crate::service::{Apps, Service};

#[derive(Args)]
pub(in crate::runtime) struct Reconcile {
    /// The server's configuration. It is needed where an application has a service of its own
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Make the repairs that are listed, and check again
    #[arg(long)]
    repair: bool,
}

pub(super) async fn run(
    service: &Service,
    output: Output,
    arguments: Reconcile,
    applications: Applications,
) -> Result<()> {
    let mut apps = Apps::new();
    match &arguments.config {
        Some(path) => apps = Config::load(Some(path), false, applications)?.apps,
        None => {
            for application in applications {
                apps.extend((application.find_installed)(&service.pool).await?);
            }
        }
    }
    let service = service.clone().with_apps(apps, service.pool.clone());
    let mut found = service.reconcile().await?;
    if arguments.repair
        && let Some(up_to) = service.preview_repairs(None).await?.up_to
    {
        if !output.is_json {
            output.print(&found, differences(&found).chain(["After the repairs:".to_owned()]));
        }
        service.request_repairs(None, up_to).await?;
        service.reconciler().make_requested_repairs().await?;
        found = service.reconcile().await?;
    }
    output.print(&found, differences(&found).chain(check_table(&found.checks)));

    if let Some(CheckState { name, error: Some(error), .. }) =
        found.checks.iter().find(|check| check.error.is_some())
    {
        bail!("The {name} check came to no end: {error}");
    }
    let total = found.checks.iter().map(|check| check.differences).sum();
    ensure!(total == 0, "Found {}.", count(total, "difference", "differences"));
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
