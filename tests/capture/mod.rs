//! Events from tables whose writers know nothing of Sendoff.

mod broken;
mod changes;
mod choices;
mod follow;
mod limits;
mod order;
#[cfg(feature = "ssr")]
mod random;
mod restore;
#[cfg(feature = "ssr")]
mod served;
mod snapshot;
mod truncation;
mod types;

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::Database;

#[derive(Debug, sqlx::FromRow)]
struct Captured {
    event_type: String,
    key: Option<String>,
    payload: String,
    headers: Value,
}

impl Captured {
    fn json(&self) -> Value {
        serde_json::from_str(&self.payload).unwrap()
    }
}

/// In the order in which they would be delivered.
async fn events(database: &Database) -> Vec<Captured> {
    let all = "SELECT event.type AS event_type, event.key, payload::text, coalesce(headers, '{}') AS headers
               FROM outbox.log JOIN outbox.event ON event.id = event_id ORDER BY log.id";
    sqlx::query_as(all).fetch_all(&database.pool).await.unwrap()
}

/// Each event's type, key and payload on one line.
async fn lines(database: &Database) -> Vec<String> {
    let line = |Captured { event_type, key, payload, .. }| {
        format!("{event_type} {} {payload}", key.unwrap_or_default())
    };
    events(database).await.into_iter().map(line).collect()
}

async fn captured(table: &str) -> Database {
    let database = Database::new().await;
    database.execute(&format!("CREATE TABLE orders {table}; SELECT outbox.capture('orders')")).await;
    database
}

/// Each event's type and key.
async fn told(database: &Database) -> Vec<String> {
    let line = |event: Captured| format!("{} {}", event.event_type, event.key.unwrap_or_default());
    events(database).await.into_iter().map(line).collect()
}

/// Checks the captures, and gives what is wrong with them.
async fn problems(database: &Database) -> Vec<String> {
    database.execute("SELECT outbox.check_captures()").await;
    database.texts("TABLE outbox.broken_capture").await
}

/// The rows that a consumer has who applies these keys and payloads in their order, and those of the table. A copy keeps a
/// column that has been dropped, and lacks one that was added as null.
async fn copy_and_table(
    database: &Database,
    table: &str,
    events: impl IntoIterator<Item = (String, Value)>,
) -> [Vec<String>; 2] {
    let rows = database.texts(&format!("SELECT to_jsonb(own.*)::text FROM {table} AS own")).await;
    let columns = format!(
        "SELECT attname::text FROM pg_attribute WHERE attrelid = '{table}'::regclass AND attnum > 0 AND NOT attisdropped"
    );
    let columns = database.texts(&columns).await;
    let sorted = |rows: Vec<Value>| {
        let line = |row: &Value| Value::from_iter(columns.iter().map(|name| row[name].clone())).to_string();
        let mut lines = Vec::from_iter(rows.iter().filter(|row| !row.is_null()).map(line));
        lines.sort();
        lines
    };
    let own = events.into_iter().filter(|(key, _)| key.starts_with(&format!("{table}:")));
    let copy = BTreeMap::from_iter(own.map(|(key, mut payload)| (key, payload["after"].take())));
    [sorted(copy.into_values().collect()), sorted(rows.iter().map(|row| row.parse().unwrap()).collect())]
}

async fn assert_copy_is_equal(database: &Database, table: &str, context: &str) {
    let events = events(database).await.into_iter().map(|event| (event.key.clone().unwrap(), event.json()));
    let [copy, rows] = copy_and_table(database, table, events).await;
    assert_eq!(copy, rows, "{context}");
}

async fn has_virtual_columns(database: &Database) -> bool {
    database.count("SELECT current_setting('server_version_num')::bigint").await >= 180_000
}
