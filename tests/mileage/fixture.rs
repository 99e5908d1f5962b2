use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Answer, Api, Database, Server};

pub async fn start() -> (Database, Server) {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    (database, server)
}

/// A server whose member 1 has the signup's 1,000 points.
pub async fn start_with_member() -> (Database, Server) {
    let (database, server) = start().await;
    server.sign_up("ada@example.com").await;
    server.settled().await;
    (database, server)
}

/// One point for every 100 of an order's total, with these fields changed.
pub fn order_policy(changes: Value) -> Value {
    let mut policy = json!({
        "name": "Orders", "event_type": "order.completed", "member_field": "customer.id", "points": 1,
        "amount_field": "total", "per_amount": 100, "once_per": "event", "reference_field": "order_id",
    });
    policy.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    policy
}

/// Saves a policy or a version, and gives it.
pub async fn save(api: &Api, path: &str, policy: Value) -> Value {
    let answer = api.post(path, policy).await;
    assert_eq!(answer.status, 201, "{answer:?}");
    answer.json
}

pub async fn complete_order(database: &Database, order_id: &str, customer: Value, total: Value) {
    let payload = json!({ "order_id": order_id, "customer": { "id": customer }, "total": total });
    let enqueue = sqlx::query("SELECT outbox.enqueue('order.completed', $1, $2)");
    enqueue.bind(order_id).bind(payload.to_string()).execute(&database.pool).await.unwrap();
}

pub async fn spend(api: &Api, member: &str, points: i64, key: &str) -> Answer {
    api.post(&format!("members/{member}/mileage/spends"), json!({ "points": points, "idempotency_key": key }))
        .await
}

pub async fn adjust(api: &Api, member: &str, points: i64, key: &str, expires_at: Value) -> Answer {
    let body =
        json!({ "points": points, "idempotency_key": key, "reason": "Goodwill", "expires_at": expires_at });
    api.post(&format!("members/{member}/mileage/adjustments"), body).await
}

pub async fn reverse(api: &Api, entry: &Value, key: &str) -> Answer {
    api.post(
        &format!("mileage/entries/{entry}/reversal"),
        json!({ "idempotency_key": key, "reason": "A mistake" }),
    )
    .await
}

/// A member's entries, oldest first.
pub async fn entries(api: &Api, member: &str) -> Vec<Value> {
    api.items(&format!("members/{member}/mileage/entries?limit=1000")).await.into_iter().rev().collect()
}

/// Each of a member's entries as "kind points balance", oldest first.
pub async fn statement(api: &Api, member: &str) -> Vec<String> {
    let line = |entry: &Value| {
        format!("{} {} {}", entry["kind"].as_str().unwrap(), entry["points"], entry["balance"])
    };
    entries(api, member).await.iter().map(line).collect()
}

/// Issued, spent, expired and outstanding.
pub async fn totals(api: &Api) -> [i64; 4] {
    let totals = api.get("mileage").await.json;
    ["issued", "spent", "expired", "outstanding"].map(|name| totals[name].as_i64().unwrap())
}

pub async fn import(api: &Api, query: &str, file: impl Into<reqwest::Body>) -> Answer {
    Answer::to(api.request(Method::POST, &format!("mileage/imports?{query}")).body(file)).await
}

/// Moves a member's entries and lots a day into the past, and expires what is then due.
pub async fn pass_a_day(database: &Database, api: &Api, member: &str) {
    let age = format!(
        "ALTER TABLE mileage.entry DISABLE TRIGGER keep;
         UPDATE mileage.entry SET created_at = created_at - interval '24h', expires_at = expires_at - interval '24h'
         WHERE member_id = '{member}';
         UPDATE mileage.lot SET expires_at = expires_at - interval '24h' WHERE member_id = '{member}';
         ALTER TABLE mileage.entry ENABLE ALWAYS TRIGGER keep"
    );
    database.execute(&age).await;
    assert_eq!(api.act("mileage/expiry").await.status, 200);
}

/// What is left of each of a member's credits that expire, by its business key.
pub async fn lots(database: &Database, member: &str) -> std::collections::BTreeMap<String, i64> {
    let select = sqlx::query_as("SELECT credit, points FROM mileage.lot WHERE member_id = $1").bind(member);
    select.fetch_all(&database.pool).await.unwrap().into_iter().collect()
}
