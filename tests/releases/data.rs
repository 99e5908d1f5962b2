use std::collections::BTreeMap;

use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::{losses, recorded};
use crate::access::fixture::Browser;
use crate::support::{Api, Database, Hook, Received, Sendoff, Server, eventually};

/// What time, a restore and a running server change by themselves.
const VOLATILE: [&str; 6] =
    ["estimated_rows", "relays", "last_used_at", "oldest_pending_at", "wait", "outage"];

/// Stands for the receiver's address in stored destinations.
const RECEIVER: &str = "http://receiver.invalid";

/// A recorded database under the current build. `api` sends the token that the database holds.
pub struct Opened {
    pub api: Api,
    pub server: Server,
    pub database: Database,
    pub hook: Hook,
    pub logins: Value,
}

impl Opened {
    pub async fn new(format: u32, flags: &[&str]) -> Self {
        Self::after(format, &[], flags).await
    }

    /// Runs each of these statements under the recorded release's schema first.
    pub async fn after(format: u32, statements: &[&'static str], flags: &[&str]) -> Self {
        let (database, hook) = (Database::empty().await, Hook::start(200).await);
        let dump = recorded(format, "database.sql").replace(RECEIVER, &hook.url);
        let mut connection = PgConnection::connect(&database.url).await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(dump)).execute(&mut connection).await.unwrap();
        for &statement in statements {
            sqlx::raw_sql(statement).execute(&mut connection).await.unwrap();
        }
        let logins: Value = serde_json::from_str(&recorded(format, "logins.json")).unwrap();
        let mut sendoff = Sendoff::on(&database).env("ORDERS_URL", &hook.url);
        if let Some(key) = logins["secret_key"].as_str() {
            sendoff = sendoff.env("SENDOFF_SECRET_KEY", key);
        }
        let sendoff = sendoff.config(&recorded(format, "sendoff.toml"));
        let server = sendoff.start(&[&["serve"], flags].concat()).await;
        Self { api: server.with_token(logins["token"].as_str()), server, database, hook, logins }
    }

    pub async fn resume(&self, names: &[&str]) {
        for name in names {
            assert_eq!(self.api.act(&format!("destinations/{name}/resume")).await.status, 204);
        }
    }

    /// Waits until these destinations have this many PENDING and FAILED deliveries in all.
    pub async fn rests_at(&self, names: &[&str], pending: i64, failed: i64) {
        eventually(&format!("{names:?} have {pending} pending and {failed} failed"), async || {
            let mut states = self.api.items("destinations").await;
            states.retain(|state| names.iter().any(|name| state["name"] == *name));
            let sum = |count| states.iter().map(|state| state[count].as_i64().unwrap()).sum::<i64>();
            (sum("pending"), sum("failed")) == (pending, failed)
        })
        .await;
    }

    /// What the receiver has accepted at `path`.
    pub fn sent(&self, path: &str) -> Vec<Received> {
        self.hook.accepted().into_iter().filter(|request| request.uri.path() == path).collect()
    }

    /// The `n` of each event that arrived at `path`, by key.
    pub fn arrivals(&self, path: &str) -> BTreeMap<String, Vec<i64>> {
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        for request in self.sent(path) {
            let key = request.headers["ce-subject"].to_str().unwrap().to_owned();
            by_key.entry(key).or_default().push(request.json()["n"].as_i64().unwrap());
        }
        by_key
    }
}

async fn gives_every_answer(format: u32, flags: &[&str]) {
    let Opened { api, server, hook, logins, database: _database } = Opened::new(format, flags).await;
    // The recorded answers came after a list, which routes the tail.
    api.items("deliveries").await;
    let mut lost = Vec::new();
    for line in recorded(format, "answers.jsonl").replace(RECEIVER, &hook.url).lines() {
        let (path, old): (String, Value) = serde_json::from_str(line).unwrap();
        lost.extend(losses(&old, &api.get(&path).await.json, &VOLATILE, true, &path));
    }
    // Format 2 named a destination here that takes the type, but only from another tenant.
    lost.retain(|loss| {
        !loss.ends_with(r#"matches was ["archive","mirror","shop"], and is ["archive","mirror"]"#)
    });
    // It also left a rotated secret out of a version's difference.
    let rotated = r#",{"after":"\"[hidden]\"","before":"\"[hidden]\"","path":"secret"}"#;
    lost.retain(|loss| {
        let changes = loss.split_once("/changes was ").and_then(|(_, both)| both.split_once(", and is "));
        changes.is_none_or(|(was, is)| was != is.replace(rotated, ""))
    });
    assert_eq!(lost, [""; 0]);

    let mut browser = Browser::new(&server);
    browser.log_in(logins["name"].as_str().unwrap(), logins["password"].as_str().unwrap()).await;
    assert!(browser.is_logged_in().await);
}

#[tokio::test]
async fn format_1_gives_every_answer_that_it_gave() {
    gives_every_answer(1, &[]).await;
}

#[tokio::test]
async fn format_2_gives_every_answer_that_it_gave() {
    // A relay would go on with the filter and the backfills, though their destinations are paused.
    gives_every_answer(2, &["--only", "console"]).await;
}

#[tokio::test]
async fn format_1_finishes_its_open_work_in_order() {
    finishes_open_work(1).await;
}

#[tokio::test]
async fn format_2_finishes_its_open_work_in_order() {
    finishes_open_work(2).await;
}

async fn finishes_open_work(format: u32) {
    let opened = Opened::new(format, &[]).await;
    let Opened { api, database, .. } = &opened;
    let names = ["orders", "mileage", "directory"];
    let enqueue = |key, n| {
        format!(
            "SELECT outbox.enqueue('order.placed', '{key}', '{{\"n\": {n}}}', idempotency_key => '{key}/{}');",
            n - 1
        )
    };
    database.execute(&[enqueue("ready", 3), enqueue("ready", 4), enqueue("backoff", 4)].concat()).await;
    opened.resume(&names).await;
    opened.rests_at(&names, 3, 1).await;
    eventually("the replay is done", async || api.get("replays/2").await.json["state"] == "done").await;
    assert_eq!(api.get("replays/2").await.json["succeeded"], 8);

    let failed = &api.items("deliveries?destination=orders&status=FAILED").await[0]["id"];
    assert_eq!(api.act(&format!("deliveries/{failed}/retry")).await.status, 204);
    let resend = json!({ "action": "resend", "filter": { "key": "done", "from": "2000-01-01T00:00:00Z" } });
    assert_eq!(api.post("replays", resend).await.json["total"], 3);
    let lines = [("backoff", 4), ("done", 3), ("failed", 3), ("outage", 2), ("ready", 4), ("soon", 1)];
    let lines = lines.map(|(key, count)| (key.to_owned(), count)).into_iter();
    let lines = lines.chain((1..=8).map(|n| (format!("replayed-{n}"), 2)));
    let expected: BTreeMap<_, _> = lines.map(|(key, count)| (key, Vec::from_iter(1..=count))).collect();
    let count: usize = expected.values().map(Vec::len).sum();
    eventually("all have arrived", async || opened.sent("/").len() >= count).await;
    opened.rests_at(&names, 1, 0).await;
    assert_eq!(opened.arrivals("/"), expected);
    let first =
        opened.sent("/").into_iter().find(|request| request.headers["ce-subject"] == "ready").unwrap();
    assert_eq!(first.body, r#"{"n": 1,  "answer": 200, "note": "주문 1.10"}"#);

    assert_eq!([api.balance(1).await, api.balance(2).await, api.balance(3).await], [1050, 900, 1000]);
    assert_eq!(api.sign_up("new@example.com").await, 4);
    assert_eq!(api.get("directory").await.json["is_equal"], true);
    assert_eq!(api.act("reconciliations").await.json["differences"], json!([]));
}
