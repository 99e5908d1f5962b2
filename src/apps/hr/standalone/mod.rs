//! `sendoff directory`: the user directory as a service of its own.

mod routes;

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use serde::Deserialize;
use tokio_util::task::AbortOnDropHandle;

use crate::alerts::stall::Probe;
use crate::apps::hr::directory::{self, Reporter, ReporterConfig, Token, Users};
use crate::inbox::{Inbox, Lag};
use crate::outbox;
use crate::runtime::database::{Database, DatabaseChoice, Purpose, Source};
use crate::runtime::http::{self, parse_address};
use crate::runtime::purge::{self, Retention};
use crate::runtime::{config, migrate, signals};
use crate::sinks::KafkaConfig;

#[derive(Args)]
pub(super) struct Directory {
    #[command(flatten)]
    database: DatabaseChoice,
    /// The address to serve on. Port 0 picks a free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:3002", value_parser = parse_address)]
    listen: SocketAddr,
    /// The TOML file that holds the token and names the Kafka topic
    #[arg(long, value_name = "FILE")]
    config: PathBuf,
    /// Do not migrate, and refuse to start if the schemas are behind
    #[arg(long)]
    no_migrate: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    token: Token,
    kafka: KafkaConfig,
    receipts: Option<ReporterConfig>,
    inbox_retention: Option<Retention>,
}

pub(super) async fn run(arguments: Directory) -> Result<()> {
    let Settings { token, kafka, receipts, inbox_retention } = config::parse(&arguments.config)?;
    let reporter = receipts.map(Reporter::new).transpose().map_err(anyhow::Error::msg);
    let reporter = reporter.context("The [receipts] table is not valid")?;
    let source = Source::choose(arguments.database, false)?;
    let listener = http::bind(arguments.listen).await?;
    let stop = signals::stop_request()?;
    signals::log_hangups()?;

    let Some(database) = stop.run_until_cancelled(Database::open(source)).await else { return Ok(()) };
    let mut database = database?;
    let outcome = async {
        let pool = database.pool(Purpose::Work { connections: 3 });
        let schemas = vec![outbox::schema(), directory::schema()];
        match arguments.no_migrate {
            true => migrate::require_current(&pool, schemas).await?,
            false => migrate::apply(&pool, schemas).await?,
        }
        let inbox = Inbox::new(pool.clone(), directory::NAME, Users);
        let inbox = if reporter.is_some() { inbox.keep_receipts() } else { inbox };
        let consumer = inbox.consume_kafka(&kafka).context("The [kafka] table is not valid")?;
        let _reports =
            reporter.map(|reporter| AbortOnDropHandle::new(tokio::spawn(reporter.run(pool.clone()))));
        let _purge = AbortOnDropHandle::new(match inbox_retention {
            Some(Retention(age)) => tokio::spawn(purge::inbox(pool, age)),
            None => tokio::spawn(directory::purge_inbox(pool)),
        });

        let request_pool = database.pool(Purpose::Requests { connections: 12 });
        database.keep_watch(Probe::Space, vec![request_pool.clone()]);
        let routes = routes::router(request_pool, token, Lag::new(&kafka, directory::NAME)?);
        database.announce("The directory", listener.local_addr()?);
        let consumer_stopped = async {
            stop.cancelled().await;
            consumer.shutdown().await;
        };
        tokio::join!(http::answer_requests(listener, routes, &stop), consumer_stopped);
        Ok(())
    }
    .await;
    database.close().await;
    outcome
}
