//! Sendoff's driver: the library with its default settings, and the commands of [`crate::queue`].

mod log;

use std::env;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::future::try_join_all;
use sendoff::outbox::{self, Destination, Event, Failure, Handler, Relay};
use sqlx::{PgPool, PgTransaction};
use tokio::io::AsyncReadExt;
use tokio::time::Instant;

use crate::backlog::{self, EVENT_TYPE};
use crate::postgres::Database;

const PRODUCERS: i64 = 8;
pub const DESTINATION: &str = "bench";

struct Empty;

impl Handler for Empty {
    async fn handle(&self, _: &mut PgTransaction<'_>, events: &[Event]) -> Result<(), Failure> {
        log::handled(events.iter().map(|event| event.payload.as_str()));
        Ok(())
    }
}

fn handler() -> Destination {
    Destination::handler(DESTINATION, [EVENT_TYPE], Empty)
}

/// Creates the schema and the destination.
pub async fn prepare(database: &Database) -> Result<()> {
    let pool = PgPool::connect(&database.url).await?;
    outbox::migrate(&pool).await?;
    outbox::declare(&pool, &[handler()]).await?;
    pool.close().await;
    Ok(())
}

pub async fn run(command: &str) -> Result<()> {
    let database = Database { url: env::var("DATABASE_URL")? };
    match command {
        "produce" => produce(&database).await?,
        _ => relay(&database).await?,
    }
    log::flush()
}

async fn relay(database: &Database) -> Result<()> {
    let relay = Relay::new(PgPool::connect(&database.url).await?).destination(handler()).start().await?;
    println!("ready");
    input_closes().await?;
    relay.shutdown().await;
    Ok(())
}

async fn input_closes() -> std::io::Result<usize> {
    tokio::io::stdin().read_to_end(&mut Vec::new()).await
}

/// Each event is one statement in a transaction of its own, as with the peers.
async fn produce(database: &Database) -> Result<()> {
    let (count, keys, rate) = (setting("BENCH_COUNT")?, setting("BENCH_KEYS")?, setting("BENCH_RATE")?);
    let connections = try_join_all((0..PRODUCERS).map(|_| database.connect())).await?;
    let start = Instant::now();
    let producers = connections.into_iter().zip(0..).map(async |(mut connection, first)| {
        for n in (first..count).step_by(PRODUCERS as usize) {
            if rate > 0 {
                tokio::time::sleep_until(start + Duration::from_secs_f64(n as f64 / rate as f64)).await;
            }
            let enqueue = sqlx::query("SELECT outbox.enqueue($1, $2, $3)").bind(EVENT_TYPE);
            let enqueue = enqueue.bind(format!("key-{}", n % keys)).bind(backlog::payload("n", n));
            log::note([n]);
            enqueue.execute(&mut connection).await?;
        }
        anyhow::Ok(())
    });
    try_join_all(producers).await.map(drop)
}

fn setting(name: &str) -> Result<i64> {
    env::var(name)?.parse().with_context(|| format!("{name} is not a number"))
}
