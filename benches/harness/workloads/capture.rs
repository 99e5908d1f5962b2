//! A captured table: what that costs its writers, and its rows into Kafka against Debezium.

use std::time::Instant;

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;

use super::kafka::{await_stored, rate_after_warm_up};
use crate::arrivals;
use crate::bench::{Bench, System};
use crate::debezium::{self, Debezium};
use crate::kafka::{Kafka, TOPIC};
use crate::postgres::Database;
use crate::report::{Report, grouped};
use crate::server::{Sendoff, await_drain};

const TABLE: &str = "CREATE TABLE orders (n bigint PRIMARY KEY, pad text NOT NULL DEFAULT repeat('x', 200))";
const CLIENTS: i64 = 8;
const CAPTURED: &str = "Captured";
const PLAIN: &str = "Plain";

/// Debezium's own change events, as JSON with no schemas.
const CONNECTOR: &str = "table.include.list=public.orders
transforms=route
transforms.route.type=org.apache.kafka.connect.transforms.RegexRouter
transforms.route.regex=.*
key.converter=org.apache.kafka.connect.json.JsonConverter
key.converter.schemas.enable=false
value.converter=org.apache.kafka.connect.json.JsonConverter
value.converter.schemas.enable=false";

pub async fn cost(bench: &mut Bench) -> Result<Report> {
    let count = bench.scaled(20_000);
    let title = format!("Insert {} rows", grouped(count));
    let mut report =
        Report::new(title, &["Table", "Rows/s, one to a transaction from 8 clients", "µs a row, in bulk"]);
    for _ in bench.turns(&[System::Sendoff]) {
        for name in [CAPTURED, PLAIN] {
            let database = bench.postgres.fresh().await?;
            Sendoff::new(bench, "")?.migrate(&database).await?;
            database.execute(TABLE).await?;
            if name == CAPTURED {
                database.execute("SELECT outbox.capture('orders')").await?;
            }
            let began_at = Instant::now();
            load(&database, count).await?;
            let in_bulk = began_at.elapsed();
            try_join_all((0..CLIENTS).map(|client| insert_singly(&database, count + client..2 * count)))
                .await?;
            let singly = began_at.elapsed() - in_bulk;
            let events = database.count("SELECT count(*) FROM outbox.event").await?;
            ensure!(events == if name == CAPTURED { 2 * count } else { 0 }, "There are {events} events.");
            report.add(
                name,
                &[count as f64 / singly.as_secs_f64(), in_bulk.as_secs_f64() * 1e6 / count as f64],
            );
        }
    }
    Ok(report)
}

async fn insert_singly(database: &Database, numbers: std::ops::Range<i64>) -> Result<()> {
    let mut connection = database.connect().await?;
    for n in numbers.step_by(CLIENTS as usize) {
        sqlx::query("INSERT INTO orders (n) VALUES ($1)").bind(n).execute(&mut connection).await?;
    }
    Ok(())
}

/// In transactions of 1,000.
async fn load(database: &Database, count: i64) -> Result<()> {
    let last = count - 1;
    let load = format!(
        "DO $$ BEGIN
             FOR start IN 0..{last} BY 1000 LOOP
                 INSERT INTO orders (n) SELECT generate_series(start, least(start + 999, {last}));
                 COMMIT;
             END LOOP;
         END $$"
    );
    database.execute(&load).await
}

pub async fn drain(bench: &mut Bench) -> Result<Report> {
    let count = bench.scaled(500_000);
    let title = format!("Drain {} inserted rows into Kafka", grouped(count));
    let mut report = Report::new(title, &["System", "Rows/s", "Peak MB"]);
    let mut kafka = Kafka::start(bench).await?;
    let config = format!(
        "[[destinations]]\nname = 'rows'\nkind = 'kafka'\ntypes = ['orders.*']\nbrokers = '{}'\ntopic = '{TOPIC}'",
        kafka.brokers
    );
    let sendoff = Sendoff::new(bench, &config)?;
    for system in bench.turns(&[System::Sendoff, System::Debezium]) {
        let topic = kafka.fresh_topic().await?;
        let (rate, megabytes) = if system == System::Debezium {
            let database = debezium::database(bench).await?;
            database.execute(&format!("{TABLE}; ALTER PUBLICATION debezium ADD TABLE orders")).await?;
            load(&database, count).await?;
            database.settle().await?;
            let connector = format!("{CONNECTOR}\ntransforms.route.replacement={TOPIC}");
            let mut connect = Debezium::start_with(bench, &kafka, "", &connector)?;
            await_stored(&mut connect.process, &topic, count).await?;
            (None, connect.process.peak_megabytes()?)
        } else {
            bench.postgres.set_wal_level("replica").await?;
            let fill = async |database: &Database| {
                sendoff.migrate(database).await?;
                database.execute(&format!("{TABLE}; SELECT outbox.capture('orders')")).await?;
                load(database, count).await
            };
            let database = bench.postgres.copy("captured", fill).await?;
            let mut server = sendoff.serve(&database).await?;
            (
                Some(await_drain(&mut server.process, &database, count).await?),
                server.process.peak_megabytes()?,
            )
        };
        let number =
            |record: &[u8]| serde_json::from_slice::<serde_json::Value>(record).ok()?["after"]["n"].as_i64();
        let stored_at = arrivals::check(&topic.read(number)?, count, None)?;
        report.add(system.label(), &[rate.unwrap_or_else(|| rate_after_warm_up(stored_at)), megabytes]);
    }
    Ok(report)
}
