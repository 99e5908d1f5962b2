//! Events from tables whose writers know nothing of Sendoff.

mod changes;
mod follow;
mod snapshot;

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
