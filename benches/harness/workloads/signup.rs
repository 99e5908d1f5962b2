//! What the outbox costs a producer. No relay runs.

use std::time::Instant;

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use sendoff::outbox::{self, NewEvent};
use sqlx::{Connection, PgConnection};

use crate::backlog;
use crate::bench::{Bench, System};
use crate::report::{Goal, Report, grouped};
use crate::server::Sendoff;

const CLIENTS: i64 = 8;
const EVENT_TYPE: &str = "member.signed_up";
const PLAIN: &str = "A plain table";
const PLAIN_TABLE: &str = "CREATE TABLE plain_outbox (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, created_at timestamptz NOT NULL DEFAULT now(),
    type text NOT NULL, key text, payload json NOT NULL
)";

pub async fn run(bench: &mut Bench) -> Result<Report> {
    let count = bench.scaled(20_000);
    let title = format!("{} signup transactions from {CLIENTS} clients", grouped(count));
    let mut report = Report::new(title, &["Outbox", "Signups/s"]);
    let sendoff = Sendoff::new(bench, "apps = ['mileage']")?;
    for system in bench.turns(&[System::Sendoff, System::BareSql]) {
        let is_plain = system == System::BareSql;
        let database = bench.postgres.fresh().await?;
        sendoff.migrate(&database).await?;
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
        report.add(if is_plain { PLAIN } else { system.label() }, &[rate]);
    }
    report.goal(
        "Rate against a plain table",
        report.ratio(System::Sendoff.label(), PLAIN, 0),
        Goal::AtLeast(0.75),
    );
    Ok(report)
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
