use std::collections::BTreeMap;

use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::{losses, recorded};
use crate::access::fixture::Browser;
use crate::support::{Api, Database, Hook, Sendoff, Server, eventually};

/// What time and a running server change by themselves.
const VOLATILE: [&str; 5] = ["relays", "last_used_at", "oldest_pending_at", "wait", "outage"];

/// Serves the recorded database, and gives a client with the token that it holds.
async fn open(database: &Database, hook: &Hook) -> (Server, Api) {
    let mut connection = PgConnection::connect(&database.url).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(recorded(1, "database.sql"))).execute(&mut connection).await.unwrap();
    let sendoff = Sendoff::on(database).env("ORDERS_URL", &hook.url).config(&recorded(1, "sendoff.toml"));
    let server = sendoff.start(&["serve"]).await;
    let api = server.with_token(logins()["token"].as_str());
    (server, api)
}

fn logins() -> Value {
    serde_json::from_str(&recorded(1, "logins.json")).unwrap()
}

#[tokio::test]
async fn format_1_gives_every_answer_that_it_gave() {
    let (database, hook) = (Database::empty().await, Hook::start(200).await);
    let (server, api) = open(&database, &hook).await;
    let mut lost = Vec::new();
    for line in recorded(1, "answers.jsonl").lines() {
        let (path, old): (String, Value) = serde_json::from_str(line).unwrap();
        lost.extend(losses(&old, &api.get(&path).await.json, &VOLATILE, true, &path));
    }
    assert_eq!(lost, [""; 0]);

    let (mut browser, logins) = (Browser::new(&server), logins());
    browser.log_in(logins["name"].as_str().unwrap(), logins["password"].as_str().unwrap()).await;
    assert!(browser.is_logged_in().await);
}

/// The `n` of each event that arrived, by key.
fn arrivals(hook: &Hook) -> BTreeMap<String, Vec<i64>> {
    let mut by_key = BTreeMap::<_, Vec<_>>::new();
    for request in hook.accepted() {
        let key = request.headers["ce-subject"].to_str().unwrap().to_owned();
        by_key.entry(key).or_default().push(request.json()["n"].as_i64().unwrap());
    }
    by_key
}

async fn rests_at(api: &Api, pending: i64, failed: i64) {
    eventually(&format!("{pending} are pending and {failed} failed"), async || {
        let stats = api.get("stats").await.json;
        stats["pending"] == pending && stats["failed"] == failed
    })
    .await;
}

#[tokio::test]
async fn format_1_finishes_its_open_work_in_order() {
    let (database, hook) = (Database::empty().await, Hook::start(200).await);
    let (_server, api) = open(&database, &hook).await;
    let enqueue = |key, n| {
        format!(
            "SELECT outbox.enqueue('order.placed', '{key}', '{{\"n\": {n}}}', idempotency_key => '{key}/{}');",
            n - 1
        )
    };
    database.execute(&[enqueue("ready", 3), enqueue("ready", 4), enqueue("backoff", 4)].concat()).await;
    for name in ["orders", "mileage", "directory"] {
        assert_eq!(api.act(&format!("destinations/{name}/resume")).await.status, 204);
    }
    rests_at(&api, 3, 1).await;
    eventually("the replay is done", async || api.get("replays/2").await.json["state"] == "done").await;
    assert_eq!(api.get("replays/2").await.json["succeeded"], 8);

    let failed = &api.items("deliveries?status=FAILED").await[0]["id"];
    assert_eq!(api.act(&format!("deliveries/{failed}/retry")).await.status, 204);
    let resend = json!({ "action": "resend", "filter": { "key": "done", "from": "2000-01-01T00:00:00Z" } });
    assert_eq!(api.post("replays", resend).await.json["total"], 3);
    let lines = [("backoff", 4), ("done", 3), ("failed", 3), ("outage", 2), ("ready", 4), ("soon", 1)];
    let lines = lines.map(|(key, count)| (key.to_owned(), count)).into_iter();
    let lines = lines.chain((1..=8).map(|n| (format!("replayed-{n}"), 2)));
    let expected: BTreeMap<_, _> = lines.map(|(key, count)| (key, Vec::from_iter(1..=count))).collect();
    hook.accepts(expected.values().map(Vec::len).sum()).await;
    rests_at(&api, 1, 0).await;
    assert_eq!(arrivals(&hook), expected);
    let first = hook.accepted().into_iter().find(|request| request.headers["ce-subject"] == "ready").unwrap();
    assert_eq!(first.body, r#"{"n": 1,  "answer": 200, "note": "주문 1.10"}"#);

    assert_eq!([api.balance(1).await, api.balance(2).await, api.balance(3).await], [1050, 900, 1000]);
    assert_eq!(api.sign_up("new@example.com").await, 4);
    assert_eq!(api.get("directory").await.json["is_equal"], true);
    assert_eq!(api.act("reconciliations").await.json["differences"], json!([]));
}
