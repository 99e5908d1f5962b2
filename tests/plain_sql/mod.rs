//! What a team gets from SQL and a config file alone.

mod checks;
mod comparisons;
mod in_flight;
mod producers;
mod statement;
mod tutorial;

use serde_json::Value;

use crate::support::{Database, Sendoff};

const TABLES: &str =
    "CREATE TABLE orders (id bigint PRIMARY KEY); CREATE TABLE shipments (order_id bigint NOT NULL)";
const SHIPPING: &str = r#"
    [[destinations]]
    name = "shipping"
    kind = "sql"
    types = ["order.paid"]
    statement = "INSERT INTO shipments VALUES (($1 -> 'payload' ->> 'id')::bigint)"
    retry = { first_delay = "10ms", max_delay = "200ms" }
"#;
const CHECK: &str = r#"
    [[checks]]
    name = "shipments"
    claim = "Every paid order has a shipment"
    find = "SELECT id, 'It has no shipment.' FROM orders WHERE NOT EXISTS (SELECT FROM shipments WHERE order_id = id);"
    repair = "SELECT outbox.enqueue('order.paid', 'order-' || id, to_json(orders)) FROM orders WHERE id = $1::bigint"
    grace = "50ms"
"#;

async fn shop() -> Database {
    let database = Database::new().await;
    database.execute(TABLES).await;
    database
}

/// Makes these orders, each with its event. `key` is SQL.
async fn pay(database: &Database, ids: std::ops::RangeInclusive<i64>, key: &str) {
    let (first, last) = ids.into_inner();
    database
        .execute(&format!(
            "WITH paid AS (INSERT INTO orders SELECT generate_series({first}, {last}) RETURNING id)
             SELECT outbox.enqueue('order.paid', {key}, to_json(paid)) FROM paid"
        ))
        .await;
}

/// Runs `sendoff reconcile`, and gives its exit code and its answer.
async fn reconcile(sendoff: &Sendoff) -> (i32, Value) {
    let finished = sendoff.run(&["reconcile", "--json"]).await;
    (
        finished.status.code().unwrap(),
        serde_json::from_str(&finished.stdout).unwrap_or_else(|_| panic!("{finished:?}")),
    )
}

fn check<'a>(found: &'a Value, name: &str) -> &'a Value {
    found["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap()
}

/// Each as "SUBJECT: PROBLEM", sorted.
fn differences(found: &Value) -> Vec<String> {
    let line =
        |one: &Value| format!("{}: {}", one["subject"].as_str().unwrap(), one["problem"].as_str().unwrap());
    let mut lines = Vec::from_iter(found["differences"].as_array().unwrap().iter().map(line));
    lines.sort();
    lines
}
