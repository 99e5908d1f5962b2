//! Alerts, through the real binary.

mod applications;
mod channels;
mod database_down;
mod email;
mod incidents;
mod stalls;
mod storm;

use serde_json::Value;

use crate::support::{Api, Database, Hook, Received, eventually};

/// Timings for a test. More keys of the table may follow.
pub const QUICK: &str = "[alerting]\ncheck_every = '100ms'\ndown_after = '500ms'\nrecover_after = '300ms'\n";
/// The secret part of every channel's address.
const TOKEN: &str = "T0hunter2hunter2";

fn channel(kind: &str, hook: &Hook) -> String {
    format!("[[alerts]]\nkind = '{kind}'\nurl = '{}/services/{TOKEN}'\n", hook.url)
}

/// Enqueues orders whose keys and payloads no alert may hold.
async fn place_orders(database: &Database, count: u32) {
    let enqueue = r#"outbox.enqueue('order.placed', 'private-' || n, '{"name": "private"}')"#;
    database.execute(&format!("SELECT {enqueue} FROM generate_series(1, {count}) AS n")).await;
}

fn texts(requests: &[Received], field: &str) -> Vec<String> {
    requests.iter().map(|request| request.json()[field].as_str().unwrap().to_owned()).collect()
}

/// Waits until there is an incident, all are resolved and every message is sent, and gives them.
async fn all_over(api: &Api) -> Vec<Value> {
    let mut incidents = Vec::new();
    let is_over = |incident: &Value| {
        let mut alerts = incident["alerts"].as_array().unwrap().iter();
        incident["resolved_at"].is_string() && alerts.all(|alert| alert["state"] == "sent")
    };
    eventually("the incidents are over", async || {
        incidents = api.items("incidents").await;
        !incidents.is_empty() && incidents.iter().all(is_over)
    })
    .await;
    incidents
}

/// Waits until the watch has changed the incidents this many more times.
async fn checks(database: &Database, count: u32) {
    let read_at = "SELECT (date_part('epoch', read_at) * 1e6)::bigint FROM outbox.alert_watch";
    for _ in 0..count {
        let before = database.count(read_at).await;
        eventually("another check", async || database.count(read_at).await > before).await;
    }
}
