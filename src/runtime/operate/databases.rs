//! The commands that look at every database of a configuration.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use futures_util::future::join_all;

use super::output::{Output, or_dash, table, time};
use super::session::{Common, With, os_caller};
use crate::alerts::stall::{Board, Stall};
use crate::format::number;
use crate::model::{Page, Sighting};
use crate::outbox;
use crate::runtime::application::Applications;
use crate::runtime::config::Config;
use crate::runtime::database::{Database, Purpose, Source};
use crate::service::{DatabaseState, Identity, Service};

#[derive(Args)]
pub(in crate::runtime) struct All {
    /// The server's configuration, which names the databases beside the first
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Args)]
pub(in crate::runtime) struct Search {
    /// A key or an event id
    text: String,
    #[command(flatten)]
    all: All,
}

pub(super) async fn list(With { own, common }: With<All>, applications: Applications) -> Result<()> {
    let work = async |service: &Service, output: Output| {
        let mut items = service.database_states().await;
        while items.iter().any(|state| state.health == "starting") {
            tokio::time::sleep(Duration::from_millis(100)).await;
            items = service.database_states().await;
        }
        let row = |state: &DatabaseState| {
            let count = |count: fn(crate::model::Stats) -> i64| or_dash(state.stats.map(count).map(number));
            let [pending, failed, success] =
                [count(|it| it.pending), count(|it| it.failed), count(|it| it.success)];
            [
                state.name.clone(),
                state.health.to_owned(),
                pending,
                failed,
                success,
                state.problem.clone().unwrap_or_default(),
            ]
        };
        let lines =
            table(["DATABASE", "HEALTH", "PENDING", "FAILED", "SUCCESS", "PROBLEM"], items.iter().map(row));
        output.print(&Page { items, next_cursor: None }, lines);
        Ok(())
    };
    own.run(common, applications, work).await
}

pub(super) async fn search(With { own, common }: With<Search>, applications: Applications) -> Result<()> {
    let work = async |service: &Service, output: Output| {
        let findings = service.search_everywhere(&own.text).await?;
        let row = |(way, event): (usize, &Sighting)| {
            let legs =
                event.deliveries.iter().map(|leg| format!("{} {} {}", leg.id, leg.destination, leg.status));
            let [way, id, at] = [(way + 1).to_string(), event.event_id.to_string(), time(event.created_at)];
            [
                way,
                at,
                event.database.clone(),
                id,
                event.event_type.clone(),
                or_dash(event.key.as_ref()),
                Vec::from_iter(legs).join(", "),
            ]
        };
        let events = findings
            .ways
            .iter()
            .enumerate()
            .flat_map(|(number, way)| way.iter().map(move |event| (number, event)));
        output.print(
            &findings,
            table(["WAY", "CREATED", "DATABASE", "EVENT", "TYPE", "KEY", "DELIVERIES"], events.map(row)),
        );
        ensure!(findings.unsearched.is_empty(), "These did not answer: {}.", findings.unsearched.join(", "));
        Ok(())
    };
    own.all.run(common, applications, work).await
}

impl All {
    async fn run(
        self,
        common: Common,
        applications: Applications,
        work: impl AsyncFnOnce(&Service, Output) -> Result<()>,
    ) -> Result<()> {
        let config = Config::load(self.config.as_deref(), false, applications)?;
        let (source, output) = common.into_parts()?;
        let others = config
            .others
            .into_iter()
            .map(|(url, other)| (Source::Url(url.expose().to_owned()), other.database_name));
        let opened = join_all([(source, config.database_name)].into_iter().chain(others).map(open)).await;
        let (databases, services): (Vec<_>, Vec<_>) = opened.into_iter().collect::<Result<_>>()?;
        let services: Arc<[Service]> = services.into();
        let outcome = work(&services[0].among(&services, os_caller()), output).await;
        join_all(databases.into_iter().map(Database::close)).await;
        outcome
    }
}

/// A database that cannot be used is noted as such on its board.
async fn open((source, name): (Source, String)) -> Result<(Database, Service)> {
    let mut database = Database::unvisited(source, true).await?;
    let mut service = Service::new(database.pool(Purpose::Requests { connections: 2 }));
    service.database = Arc::new(Identity::new(name, Board::default()));
    let stall = match database.visit().await {
        Err(fault) => Some(fault.stall),
        Ok(()) => match outbox::schema().is_current(&service.pool).await {
            Ok(is_current) => (!is_current).then_some(Stall::Behind),
            Err(error) => Some(Stall::behind(&error).unwrap_or(Stall::Refusing)),
        },
    };
    service.database.board.close_for(stall);
    Ok((database, service))
}
