//! `sendoff destinations`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::output::{Output, Paging, or_dash, table, time, word};
use super::session::{Common, With};
use super::zone;
use crate::definitions::{Saved, from_toml, to_toml};
use crate::format::{count, past_events};
use crate::model::{BackfillRequest, Page, PageRequest, PastEvents, TimeZone};
use crate::runtime::application::Applications;
use crate::runtime::config::Config;
use crate::service::Service;
use crate::sinks::egress;

const MAX_BYTES: u64 = 64 * 1024;

#[derive(Subcommand)]
pub(in crate::runtime) enum Destinations {
    /// List the destinations
    List(Common),
    /// Print a definition, without its secrets
    Show(With<Named>),
    /// Add a destination, or replace its definition
    Put(With<Draft>),
    /// Try a definition's connection, and save nothing
    Test(With<Draft>),
    /// Show what a definition would make of recent events, and save nothing
    Preview(With<Draft>),
    /// List a definition's versions with their differences
    Versions(With<Named>),
    /// Go back to a version, as a new one
    Restore(With<Restore>),
    /// Give a webhook a new signing secret, and print it this once
    RotateSecret(With<Rotation>),
    /// Send a destination the past events that it takes and has not had
    Backfill(With<Backfill>),
    /// List the past events that were left out to keep the order, newest first
    LeftOut(With<LeftOut>),
    /// Encrypt all stored secrets under SENDOFF_SECRET_KEY, so that earlier keys can go
    Reencrypt(Common),
}

#[derive(Args)]
pub(in crate::runtime) struct Named {
    /// The destination's name
    name: String,
}

#[derive(Args)]
pub(in crate::runtime) struct Draft {
    /// The destination's name
    name: String,
    /// Its definition, in TOML if the file's name ends in .toml, and otherwise in JSON
    file: PathBuf,
    /// The server's configuration, whose [egress] lets the definition have a private address
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Args)]
pub(in crate::runtime) struct Restore {
    /// The destination's name
    name: String,
    /// The version's number
    #[arg(value_name = "VERSION")]
    number: i32,
}

#[derive(Args)]
pub(in crate::runtime) struct Rotation {
    /// The destination's name
    name: String,
    /// For how long the earlier secret signs as well [default: 24h]
    #[arg(long, value_parser = humantime_serde::re::humantime::parse_duration)]
    overlap: Option<Duration>,
}

#[derive(Args)]
pub(in crate::runtime) struct Backfill {
    /// The destination's name
    name: String,
    /// earliest, or a time such as "2026-03-01 09:30". It is local unless it has an offset
    #[arg(long, value_name = "TIME")]
    from: String,
    /// Also send events after a newer one of their key. They are otherwise left out
    #[arg(long)]
    out_of_order: bool,
    /// Send just the events that were left out before
    #[arg(long, requires = "out_of_order")]
    only_left_out: bool,
    /// Start it. Without this the events are only counted
    #[arg(long)]
    yes: bool,
}

#[derive(Args)]
pub(in crate::runtime) struct LeftOut {
    /// The destination's name
    name: String,
    #[command(flatten)]
    paging: Paging,
}

impl Destinations {
    pub(super) async fn run(self, applications: Applications) -> Result<()> {
        match self {
            Self::List(common) => common.run(list).await,
            Self::Show(command) => command.run(show).await,
            Self::Put(command) => with_draft(command, applications, put).await,
            Self::Test(command) => with_draft(command, applications, test).await,
            Self::Preview(command) => with_draft(command, applications, preview).await,
            Self::Versions(command) => command.run(versions).await,
            Self::Restore(command) => command.run(restore).await,
            Self::RotateSecret(command) => command.run(rotate).await,
            Self::Backfill(command) => command.run(backfill).await,
            Self::LeftOut(command) => command.run(left_out).await,
            Self::Reencrypt(common) => common.run(reencrypt).await,
        }
    }
}

async fn with_draft(
    With { own: Draft { name, file, config }, common }: With<Draft>,
    applications: Applications,
    work: impl AsyncFnOnce(&Service, Output, &str, Value) -> Result<()>,
) -> Result<()> {
    egress::allow(Config::load(config.as_deref(), false, applications)?.egress);
    let text = super::read_text(&file, MAX_BYTES)?;
    let content = match file.extension().is_some_and(|extension| extension == "toml") {
        true => from_toml(&text)?,
        false => serde_json::from_str(&text).with_context(|| format!("{} is not JSON", file.display()))?,
    };
    common.run(async |service, output| work(service, output, &name, content).await).await.map_err(|error| {
        let needs_config = config.is_none() && error.to_string().contains("[egress]");
        if needs_config { anyhow!("{error} Name that file with --config.") } else { error }
    })
}

async fn list(service: &Service, output: Output) -> Result<()> {
    let items = service.current_overview().await?.destinations;
    let rows = items.iter().map(|state| {
        let (source, tenant) = (word(&json!(state.source)), or_dash(state.tenant.as_ref()));
        [
            state.name.clone(),
            state.kind.clone(),
            source,
            or_dash(state.version),
            tenant,
            state.types.join(", "),
        ]
    });
    let lines = table(["NAME", "KIND", "SOURCE", "VERSION", "TENANT", "TYPES"], rows);
    output.print(&Page { items, next_cursor: None }, lines);
    Ok(())
}

async fn show(service: &Service, output: Output, Named { name }: Named) -> Result<()> {
    let mut detail = json!(service.current_destination(&name).await?);
    let definition = service.definition(&name).await?;
    let text = definition.as_ref().map_or(format!("# A program declares {name}."), to_toml);
    detail["definition"] = json!(definition);
    let mistake = service.definition_mistake(&name).await?;
    mistake.iter().for_each(|mistake| detail["mistake"] = json!(mistake));
    let comment = mistake.map(|mistake| format!("# Nothing is sent. {mistake}"));
    output.print(&detail, comment.into_iter().chain(text.lines().map(str::to_owned)));
    Ok(())
}

async fn put(service: &Service, output: Output, name: &str, content: Value) -> Result<()> {
    report(output, &service.define(name, content, None).await?);
    Ok(())
}

async fn test(service: &Service, output: Output, name: &str, content: Value) -> Result<()> {
    let detail = service.test_definition(name, content).await?.map_err(anyhow::Error::msg)?;
    output.print(&json!({ "connected": true, "detail": detail }), [detail.clone()]);
    Ok(())
}

async fn preview(service: &Service, output: Output, name: &str, content: Value) -> Result<()> {
    let trial = service.preview_definition(name, content).await?;
    let rows = trial.samples.iter().map(|sample| {
        let failure = sample.error.as_ref().map(|error| format!("FAILED: {error}"));
        let outcome = failure.or(sample.body.clone()).unwrap_or("Turned down".into());
        [sample.event_type.clone(), or_dash(sample.key.as_ref()), outcome]
    });
    output.print(
        &trial,
        table(["TYPE", "KEY", "BODY"], rows)
            .into_iter()
            .chain(trial.past.iter().map(describe))
            .chain(trial.warning.clone()),
    );
    Ok(())
}

async fn versions(service: &Service, output: Output, Named { name }: Named) -> Result<()> {
    let page = service.versions(&name, &PageRequest::first(PageRequest::MAX_LIMIT)).await?;
    let lines = page.items.iter().flat_map(|version| {
        let changes = version.changes.iter().map(|change| {
            format!(
                "  {}: {} -> {}",
                change.path,
                or_dash(change.before.as_ref()),
                or_dash(change.after.as_ref())
            )
        });
        [format!("Version {}, {}, by {}", version.version, time(version.created_at), version.actor)]
            .into_iter()
            .chain(changes)
    });
    output.print(&page, lines);
    Ok(())
}

async fn restore(service: &Service, output: Output, Restore { name, number }: Restore) -> Result<()> {
    report(output, &service.restore(&name, number).await?);
    Ok(())
}

async fn rotate(service: &Service, output: Output, Rotation { name, overlap }: Rotation) -> Result<()> {
    report(output, &service.rotate_secret(&name, overlap).await?);
    Ok(())
}

fn report(output: Output, saved: &Saved) {
    let secret = saved.secret.as_ref().map(|secret| format!("Signing secret: {secret}"));
    let done = format!("{} is at version {}.", saved.name, saved.version);
    output.print(saved, [done].into_iter().chain(secret).chain(saved.note.clone()));
}

async fn backfill(service: &Service, output: Output, command: Backfill) -> Result<()> {
    let Backfill { name, from, out_of_order, only_left_out, yes } = command;
    let from = zone::for_reading(&[&from])?.qualify("--from", &from).map_err(anyhow::Error::msg)?;
    let request = BackfillRequest { out_of_order, only_left_out, ..BackfillRequest::default() };
    if yes {
        let line = format!(
            "The backfill is asked for. Running relays carry it out, and /destinations/{name} shows its progress."
        );
        output.print(&service.start_backfill(&name, &from, request).await?, [line]);
        return Ok(());
    }
    let past = service.past_events(&name, &from, request).await?;
    output.print(&past, [describe(&past)]);
    ensure!(past.count == Some(0), "Nothing was changed. Add --yes to send them.");
    ensure!(
        past.left_out == Some(0),
        "Nothing was changed. Add --out-of-order and --yes to send them anyway."
    );
    Ok(())
}

fn describe(past: &PastEvents) -> String {
    zone::for_showing().localize(&past_events(past))
}

async fn left_out(service: &Service, output: Output, LeftOut { name, paging }: LeftOut) -> Result<()> {
    let page = service.left_out_events(&name, &paging.into()).await?;
    let rows = page.items.iter().map(|event| {
        [event.event_id.to_string(), event.event_type.clone(), or_dash(event.key.as_ref()), time(event.at)]
    });
    let lines = table(["EVENT", "TYPE", "KEY", "CREATED"], rows);
    output.print(&page, lines.into_iter().chain(Paging::more(page.next_cursor.as_deref())));
    Ok(())
}

async fn reencrypt(service: &Service, output: Output) -> Result<()> {
    let versions = service.reencrypt_secrets().await?;
    let line = format!("Encrypted the secrets of {} anew.", count(versions as i64, "version", "versions"));
    output.print(&json!({ "versions": versions }), [line]);
    Ok(())
}
