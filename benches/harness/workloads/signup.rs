//! What the outbox costs a producer. No relay runs.

use std::time::Instant;

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use sendoff::outbox::{self, NewEvent};
use sqlx::{Connection, PgConnection};

use crate::backlog;
use crate::bench::{Bench, System};
use crate::report::{Goal, Report, grouped};
use crate::server::{self, Sendoff};

const CLIENTS: i64 = 8;
const EVENT_TYPE: &str = "member.signed_up";
const CROWDED: &str = "Sendoff, with 1,000 destinations";
pub const PLAIN: &str = "A plain table";
pub const PLAIN_TABLE: &str = "CREATE TABLE plain_outbox (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, created_at timestamptz NOT NULL DEFAULT now(),
    type text NOT NULL, key text, payload json NOT NULL
)";

pub async fn run(bench: &mut Bench) -> Result<Report> {
    let count = bench.scaled(20_000);
    let title = format!("{} signup transactions from {CLIENTS} clients", grouped(count));
    let mut report = Report::new(title, &["Outbox", "Signups/s"]);
    let apps = "apps = ['mileage']\n";
    let webhook = |n| server::webhook(&format!("hook-{n}"), EVENT_TYPE, "http://127.0.0.1:9/");
    let crowd = apps.to_owned() + &String::from_iter((1..1000).map(webhook));
    for system in bench.turns(&[System::Sendoff, System::BareSql]) {
        if system == System::BareSql {
            report.add(PLAIN, &[measure(bench, apps, count, true).await?]);
        } else {
            report.add(system.label(), &[measure(bench, apps, count, false).await?]);
            report.add(CROWDED, &[measure(bench, &crowd, count, false).await?]);
        }
    }
    let [alone, crowded] = [System::Sendoff.label(), CROWDED].map(|name| report.ratio(name, PLAIN, 0));
    report.goal("Rate against a plain table", alone, Goal::AtLeast(0.8));
    report.goal("The same with 1,000 destinations", crowded, Goal::AtLeast(0.8));
    Ok(report)
}

async fn measure(bench: &Bench, config: &str, count: i64, is_plain: bool) -> Result<f64> {
    let database = bench.postgres.fresh().await?;
    Sendoff::new(bench, config)?.migrate(&database).await?;
    database.execute(PLAIN_TABLE).await?;
    database.execute("CHECKPOINT").await?;
    let connections = try_join_all((0..CLIENTS).map(|_| database.connect())).await?;

    let started = Instant::now();
    let clients = connections.into_iter().zip(0..).map(async |(mut connection, first)| {
        for n in (first..count).step_by(CLIENTS as usize) {
            sign_up(&mut connection, n, is_plain).await?;
        }
        anyhow::Ok(())
    });
    try_join_all(clients).await?;
    let rate = count as f64 / started.elapsed().as_secs_f64();

    let stored = "SELECT (SELECT count(*) FROM plain_outbox) + (SELECT count(*) FROM outbox.log)";
    let stored = database.count(stored).await?;
    ensure!(stored == count, "{count} signups left {stored} events.");
    Ok(rate)
}

pub async fn sign_up(connection: &mut PgConnection, n: i64, is_plain: bool) -> Result<()> {
    let mut tx = connection.begin().await?;
    let id: i64 = sqlx::query_scalar(
        "INSERT INTO members.member (email, folded_email, name) VALUES ($1, $1, 'A member')
         ON CONFLICT (folded_email) DO NOTHING
         RETURNING id",
    )
    .bind(format!("member{n}@example.com"))
    .fetch_one(&mut *tx)
    .await?;
    let (key, payload) = (format!("member-{id}"), backlog::payload("member_id", id));
    if is_plain {
        let insert = sqlx::query("INSERT INTO plain_outbox (type, key, payload) VALUES ($1, $2, $3::json)");
        insert.bind(EVENT_TYPE).bind(key).bind(payload).execute(&mut *tx).await?;
    } else {
        outbox::enqueue(&mut tx, &NewEvent::raw(EVENT_TYPE, payload).key(key)).await?;
    }
    Ok(tx.commit().await?)
}
