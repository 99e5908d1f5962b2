//! A `sql` destination, against a Rust handler that makes the same rows with one insert for each batch.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use sendoff::outbox::{Destination, Event, Failure, Handler, Relay};
use sqlx::{PgPool, PgTransaction};

use super::drain::spread;
use crate::backlog::{self, EVENT_TYPE};
use crate::bench::{Bench, System, patience};
use crate::driver::DESTINATION;
use crate::postgres::Database;
use crate::queue::Queue;
use crate::report::{Goal, Report, grouped};
use crate::server::{self, Sendoff, await_drain};

const RUST: &str = "A Rust handler";
const SQL: &str = "A `sql` destination";
const STATEMENT: &str = "INSERT INTO effect VALUES (($1 -> 'payload' ->> 'n')::bigint, $1 ->> 'key')";

struct Insert;

impl Handler for Insert {
    async fn handle(&self, tx: &mut PgTransaction<'_>, events: &[Event]) -> Result<(), Failure> {
        let (numbers, keys): (Vec<_>, Vec<_>) = events
            .iter()
            .map(|event| (backlog::number(event.payload.as_bytes()), event.key.as_deref()))
            .unzip();
        let insert = sqlx::query("INSERT INTO effect SELECT * FROM unnest($1::bigint[], $2::text[])");
        Ok(insert.bind(numbers).bind(keys).execute(&mut **tx).await.map(drop)?)
    }
}

pub async fn run(bench: &mut Bench) -> Result<Report> {
    let queue = Queue::new(System::Sendoff, spread(bench, 200_000));
    let count = queue.backlog.count;
    let mut report =
        Report::new(format!("Drain {} events into rows of a table", grouped(count)), &["Into", "Events/s"]);
    let sendoff =
        Sendoff::new(bench, &server::destination(&format!("kind = 'sql'\nstatement = \"{STATEMENT}\"")))?;
    for _ in bench.turns(&[System::Sendoff]) {
        for name in [SQL, RUST] {
            let database = queue.loaded(bench).await?;
            database.execute("CREATE TABLE effect (n bigint PRIMARY KEY, key text NOT NULL)").await?;
            let rate = match name {
                SQL => await_drain(&mut sendoff.serve(&database).await?.process, &database, count).await?,
                _ => through_handler(&database, count).await?,
            };
            ensure!(database.count("SELECT count(*) FROM effect").await? == count, "Rows are missing.");
            report.add(name, &[rate]);
        }
    }
    report.goal("Rate against the Rust handler's", report.ratio(SQL, RUST, 0), Goal::AtLeast(0.5));
    Ok(report)
}

async fn through_handler(database: &Database, count: i64) -> Result<f64> {
    let (pool, mut connection) = (PgPool::connect(&database.url).await?, database.connect().await?);
    let relay = Relay::new(pool.clone()).destination(Destination::handler(DESTINATION, [EVENT_TYPE], Insert));
    let (relay, began_at) = (relay.start().await?, Instant::now());
    let succeeded = || sqlx::query_scalar::<_, i64>("SELECT sum(succeeded)::bigint FROM outbox.lane");
    while succeeded().fetch_one(&mut connection).await? < count {
        ensure!(began_at.elapsed() < patience(count), "The handler is stuck.");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    let rate = count as f64 / began_at.elapsed().as_secs_f64();
    relay.shutdown().await;
    pool.close().await;
    Ok(rate)
}
