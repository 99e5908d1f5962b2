use std::collections::BTreeMap;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::{Database, Hook, Received, SECRET_KEY, Sendoff, Server, eventually};

pub const LOOPBACK: &str = "[egress]\nallow = ['127.0.0.0/8']\n";

/// A server that has a key and may reach loopback, and a receiver for it.
pub struct Site {
    pub server: Server,
    pub sendoff: Sendoff,
    pub database: Database,
    pub hook: Hook,
}

impl std::ops::Deref for Site {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

impl Site {
    pub async fn new() -> Self {
        Self::with(|_| LOOPBACK.to_owned()).await
    }

    pub async fn with(config: impl FnOnce(&Hook) -> String) -> Self {
        let (database, hook) = (Database::empty().await, Hook::start(200).await);
        let sendoff = Sendoff::on(&database).env("SENDOFF_SECRET_KEY", SECRET_KEY).config(&config(&hook));
        Self { server: sendoff.serve(&[]).await, sendoff, database, hook }
    }

    /// A webhook for `order.*` at the receiver's `/name`, with more keys.
    pub fn webhook(&self, name: &str, more: Value) -> Value {
        let url = format!("{}/{name}", self.hook.url);
        let mut definition = json!({ "kind": "webhook", "types": ["order.*"], "url": url, "retry": { "first_delay": "10ms", "max_delay": "200ms" } });
        definition.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        definition
    }

    pub async fn define(&self, name: &str, more: Value) -> Value {
        let answer = self.put(&format!("destinations/{name}"), self.webhook(name, more)).await;
        assert!(matches!(answer.status, 200 | 201), "{answer:?}");
        answer.json
    }

    /// Gives the event's id.
    pub async fn enqueue(&self, event_type: &str, key: &str, payload: &str) -> String {
        self.enqueue_for(None, event_type, key, payload).await
    }

    pub async fn enqueue_for(
        &self,
        tenant: Option<&str>,
        event_type: &str,
        key: &str,
        payload: &str,
    ) -> String {
        let insert = sqlx::query_scalar(
            "INSERT INTO outbox.event (type, key, payload, headers) VALUES ($1, $2, $3::json, $4) RETURNING id::text",
        );
        let insert = insert
            .bind(event_type)
            .bind(key)
            .bind(payload)
            .bind(tenant.map(|tenant| json!({ "tenant": tenant })));
        insert.fetch_one(&self.database.pool).await.unwrap()
    }

    /// Enqueues `{"n": N, "key": N % keys}` for each number.
    pub async fn place(&self, numbers: std::ops::Range<u64>, keys: u64) {
        let enqueue = format!(
            "outbox.enqueue('order.placed', 'k' || n % {keys}, json_build_object('n', n, 'key', n % {keys}))"
        );
        let series = format!("generate_series({}, {}) AS n", numbers.start, numbers.end - 1);
        self.database.execute(&format!("SELECT {enqueue} FROM {series}")).await;
    }

    /// What the receiver has accepted at `/name`.
    pub fn sent(&self, name: &str) -> Vec<Received> {
        self.hook.accepted().into_iter().filter(|request| request.uri.path()[1..] == *name).collect()
    }

    pub fn bodies(&self, name: &str) -> Vec<String> {
        self.sent(name).iter().map(|request| String::from_utf8(request.body.to_vec()).unwrap()).collect()
    }

    /// Sends events until one arrives that `is_new`, and gives it. A change takes a moment to reach the relay.
    pub async fn probe(&self, is_new: impl Fn(&Received) -> bool) -> Received {
        let before = self.hook.accepted().len();
        let found = || self.hook.accepted().into_iter().skip(before).find(&is_new);
        eventually("the change holds", async || {
            self.enqueue("order.placed", "probe", "{}").await;
            self.settled().await;
            found().is_some()
        })
        .await;
        found().unwrap()
    }

    /// Waits until a destination's latest backfill is done, and nothing is pending.
    pub async fn backfilled(&self, name: &str) -> Value {
        let path = format!("destinations/{name}/backfills");
        eventually("the backfill is done", async || self.items(&path).await[0]["is_done"] == true).await;
        self.settled().await;
        self.items(&path).await.remove(0)
    }

    /// Waits for this many FAILED deliveries, and gives them oldest first.
    pub async fn failures(&self, count: usize) -> Vec<Value> {
        let list = async || self.items("deliveries?status=FAILED").await;
        eventually("they have failed", async || list().await.len() == count).await;
        list().await.into_iter().rev().collect()
    }

    pub async fn reload(&self, config: &str) {
        let before = self.log().matches("SIGHUP").count();
        std::fs::write(self.sendoff.path("sendoff.toml"), config).unwrap();
        self.signal(Signal::SIGHUP);
        eventually("it has read the file", async || self.log().matches("SIGHUP").count() > before).await;
    }

    /// Whether `[egress]` keeps every destination from connecting.
    pub async fn all_are_refused(&self) -> bool {
        let is_refused =
            |state: &Value| state["outage"]["error"].as_str().is_some_and(|why| why.contains("[egress]"));
        self.items("destinations").await.iter().all(is_refused)
    }

    /// Empties `[egress]`, and places events from number `next` on until every destination is refused. Gives the
    /// number after the last.
    pub async fn forbid_loopback(&self, mut next: u64) -> u64 {
        self.reload("").await;
        eventually("all are refused", async || {
            self.place(next..next + 1, 1).await;
            next += 1;
            self.all_are_refused().await
        })
        .await;
        next
    }

    /// Kills the server, and starts another.
    pub async fn crash(&mut self) {
        self.signal(Signal::SIGKILL);
        self.server = self.sendoff.serve(&[]).await;
    }
}

pub async fn text_of(api: &crate::support::Api, path: &str) -> String {
    api.request(reqwest::Method::GET, path).send().await.unwrap().text().await.unwrap()
}

/// The numbers of events from [`Site::place`] under each key, in the order of their arrival.
pub fn lines(requests: &[Received]) -> BTreeMap<u64, Vec<u64>> {
    let mut lines = BTreeMap::<_, Vec<_>>::new();
    for body in requests.iter().map(Received::json) {
        lines.entry(body["key"].as_u64().unwrap()).or_default().push(body["n"].as_u64().unwrap());
    }
    lines
}

/// What [`lines`] must give for these numbers.
pub fn in_order(numbers: impl Iterator<Item = u64>, keys: u64) -> BTreeMap<u64, Vec<u64>> {
    let mut lines = BTreeMap::<_, Vec<_>>::new();
    numbers.for_each(|n| lines.entry(n % keys).or_default().push(n));
    lines
}

pub fn is_signed_by(request: &Received, secret: &Value) -> bool {
    standardwebhooks::Webhook::new(secret.as_str().unwrap())
        .unwrap()
        .verify(&request.body, &request.headers)
        .is_ok()
}
