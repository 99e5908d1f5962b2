//! An admin who keeps changing a destination, backfilling and resending, while the faults go on.
//!
//! The events of `changing` are unrouted while it is narrow, and so are never purged. Each widening backfills them,
//! and ends before the next change. All that pass its filter must therefore arrive, in order.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::event::{Destination, FILTER, number_in};
use super::operator::Operator;
use super::settings::Settings;

const RESENDS: usize = 20;
const PAUSE: Duration = Duration::from_millis(250);
/// Longer than any storm and its backlog.
const PATIENCE: Duration = Duration::from_secs(600);

#[derive(Default)]
pub struct Done {
    pub operations: BTreeMap<&'static str, usize>,
    /// The events that a replay says it has sent again.
    pub resent: Vec<i64>,
}

pub struct Admin {
    operator: Arc<Operator>,
    /// The definition of `changing` but for its types, if the run has it.
    changing: Option<Value>,
    has_captured: bool,
    lease: Duration,
    done: Done,
}

impl Admin {
    pub async fn new(settings: &Settings, operator: Arc<Operator>, url: Option<&str>) -> Result<Self> {
        let (lease, has_captured) = (settings.lease(), settings.has(Destination::Captured));
        let timeout = format!("{}ms", lease.as_millis() * 3 / 2);
        let changing =
            url.map(|url| json!({ "kind": "webhook", "url": url, "filter": FILTER, "timeout": timeout }));
        let mut admin = Self { operator, changing, has_captured, lease, done: Done::default() };
        if admin.changing.is_some() {
            admin.define("nothing", "now").await?;
        }
        Ok(admin)
    }

    /// Ends after a whole round, with `changing` wide and its past routed.
    pub async fn work_until(mut self, stop: CancellationToken) -> Result<Done> {
        loop {
            sleep(self.lease / 2).await;
            if self.changing.is_some() {
                self.define(Destination::Changing.event_type(), "earliest").await?;
                self.await_backfills(Destination::Changing).await?;
                self.resend().await?;
            }
            if self.has_captured {
                // It has had every event, also those that are purged by now, so this must send none.
                let request = json!({ "from": "earliest" });
                self.insist(Method::POST, "destinations/captured/backfills", Some(request)).await?;
                self.await_backfills(Destination::Captured).await?;
            }
            sleep(self.lease / 2).await;
            if stop.is_cancelled() {
                return Ok(self.done);
            }
            if self.changing.is_some() {
                self.define("nothing", "now").await?;
            }
        }
    }

    /// Repeats a request until it is answered. A 409 gives null.
    async fn insist(&self, method: Method, path: &str, body: Option<Value>) -> Result<Value> {
        let began_at = Instant::now();
        loop {
            let answer =
                async { self.operator.send(method.clone(), path, body.as_ref()).await?.json().await };
            match answer.await {
                Ok(answer) => return Ok(answer),
                Err(error) if error.status() == Some(StatusCode::CONFLICT) => return Ok(Value::Null),
                Err(error) => {
                    let is_refused = error.status().is_some_and(|status| status.is_client_error());
                    ensure!(!is_refused && began_at.elapsed() < PATIENCE, "{method} {path} failed: {error}");
                }
            }
            sleep(PAUSE).await;
        }
    }

    async fn wait_for(&self, path: &str, is_over: impl Fn(&Value) -> bool) -> Result<Value> {
        let began_at = Instant::now();
        loop {
            let answer = self.insist(Method::GET, path, None).await?;
            if is_over(&answer) {
                return Ok(answer);
            }
            ensure!(began_at.elapsed() < PATIENCE, "{path} did not end within {PATIENCE:?}: {answer}");
            sleep(PAUSE).await;
        }
    }

    fn count(&mut self, operation: &'static str) {
        *self.done.operations.entry(operation).or_default() += 1;
    }

    async fn define(&mut self, event_type: &str, start_from: &str) -> Result<()> {
        let mut definition = self.changing.clone().unwrap();
        (definition["types"], definition["start_from"]) = (json!([event_type]), json!(start_from));
        let saved = self.insist(Method::PUT, "destinations/changing", Some(definition)).await?;
        ensure!(!saved.is_null(), "a change of definition was refused");
        self.count("definition changes");
        Ok(())
    }

    async fn await_backfills(&mut self, destination: Destination) -> Result<()> {
        let are_done =
            |page: &Value| page["items"].as_array().unwrap().iter().all(|it| it["is_done"] == true);
        self.wait_for(&format!("destinations/{}/backfills", destination.name()), are_done).await?;
        self.count("backfills");
        Ok(())
    }

    async fn resend(&mut self) -> Result<()> {
        let path = format!("deliveries?destination=changing&status=SUCCESS&limit={RESENDS}");
        let page = self.insist(Method::GET, &path, None).await?;
        let sent = page["items"].as_array().unwrap();
        if sent.is_empty() {
            return Ok(());
        }
        let ids = Vec::from_iter(sent.iter().map(|it| &it["id"]));
        let request = json!({ "action": "resend", "ids": ids, "trial": 0 });
        let Some(id) = self.insist(Method::POST, "replays", Some(request)).await?["id"].as_i64() else {
            return Ok(());
        };
        // The purge removes finished replays too, so it is looked for in the list.
        let find = |page: &Value| page["items"].as_array().unwrap().iter().find(|it| it["id"] == id).cloned();
        let page =
            self.wait_for("replays", |page| find(page).is_none_or(|it| it["state"] != "running")).await?;
        let numbers = sent.iter().filter_map(|it| number_in(it["payload_preview"].as_str()?));
        let numbers = BTreeSet::from_iter(numbers);
        // It skips what the purge took first.
        if find(&page).is_some_and(|it| it["succeeded"] == numbers.len()) {
            self.done.resent.extend(numbers);
            self.count("resends");
        }
        Ok(())
    }
}
