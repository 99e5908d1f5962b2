//! The databases that people really have: ones that fail over, fill up, ask for TLS, or grant little.

mod budget;
mod cluster;
mod encoding;
mod failover;
mod prepared;
mod privileges;
mod replication;
mod stalls;
mod tls;
mod url;

use sqlx::{AssertSqlSafe, PgPool};

use crate::alerts::QUICK;
use crate::support::{Api, Database, Hook, Sendoff, Server, eventually};

fn at(url: &str) -> Sendoff {
    Sendoff::new().env("DATABASE_URL", url)
}

/// Starts a server with an admin's token, on a URL that only Sendoff itself may be able to read.
async fn serve(url: &str, config: &str) -> Server {
    let mut server = at(url).config(config).start(&["serve"]).await;
    log_in(&mut server, url).await;
    server
}

async fn log_in(server: &mut Server, url: &str) {
    let token = at(url).output(&["tokens", "create", "tests", "--role", "admin"]).await;
    server.api = server.with_token(Some(token.trim()));
}

/// Quick timings, and a channel.
fn alerts_to(hook: &Hook) -> String {
    format!("{QUICK}[[alerts]]\nkind = 'webhook'\nurl = '{}'\n", hook.url)
}

/// Waits for a message of this type and title.
async fn alerted(hook: &Hook, kind: &str, title: &str) {
    let is_it = |message: serde_json::Value| message["type"] == kind && message["title"] == title;
    eventually(title, async || hook.accepted().iter().any(|request| is_it(request.json()))).await;
}

async fn unready(api: &Api, cause: &str) {
    eventually(cause, async || {
        let answer = api.get("/readyz").await;
        answer.status != 200 && answer.problem(503) == cause
    })
    .await;
}

async fn ready(api: &Api) {
    eventually("it is ready", async || api.get("/readyz").await.status == 200).await;
}

async fn execute(pool: &PgPool, sql: &str) {
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(pool).await.unwrap();
}

/// Enqueues orders with these numbers for their keys and payloads.
async fn place_orders(pool: &PgPool, numbers: std::ops::RangeInclusive<u32>) {
    let (first, last) = numbers.into_inner();
    let enqueue = "outbox.enqueue('order.placed', n::text, n::text)";
    execute(pool, &format!("SELECT {enqueue} FROM generate_series({first}, {last}) AS n")).await;
}

/// Waits until each of the orders from 1 to `last` has arrived.
async fn delivered(hook: &Hook, last: u64) {
    eventually("every order has arrived", async || {
        let arrived = Vec::from_iter(hook.accepted().iter().map(|request| request.json().as_u64().unwrap()));
        (1..=last).all(|number| arrived.contains(&number))
    })
    .await;
}

/// Makes a role with no privilege, and gives its name and its URL.
async fn role(database: &Database, purpose: &str) -> (String, String) {
    let (name, password) = (format!("{}_{purpose}", database.name), format!("{:x}", rand::random::<u128>()));
    database.execute(&format!("CREATE ROLE {name} LOGIN PASSWORD '{password}'")).await;
    let url = format!("postgres://{name}:{password}@127.0.0.1:{}/{}", database.port, database.name);
    (name, url)
}
