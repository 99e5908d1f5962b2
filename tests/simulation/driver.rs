//! Takes each step in the model and in the real system.

use std::collections::{BTreeMap, HashMap};
use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use chrono::{DateTime, Utc};
use futures_util::FutureExt;
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, PgConnection};
use uuid::Uuid;

use crate::check::{Finding, Kind};
use crate::model::Model;
use crate::receiver::AMENDED;
use crate::settle::replay_state;
use crate::step::{Batch, Definition, Name, Past, Remedy, Step, Type};
use crate::support::eventually;
use crate::system::{System, body};

/// The short retention, and a little more.
const AGE_TO_PURGE: Duration = Duration::from_millis(1100);
/// Longer than a transaction takes on a busy machine.
const DELAY: &str = "2 s";
/// A rejection that is still to come can make one more delivery FAILED after each repair.
const REPAIR_ROUNDS: usize = 5;

pub struct Failure {
    /// How many steps had been taken.
    pub after: usize,
    /// The worst comes first.
    pub findings: Vec<Finding>,
    pub complaints: Vec<String>,
}

/// Takes the steps, then ends every outage, pause and failure, and checks that all has arrived.
pub async fn run(steps: &[Step]) -> Result<(), Failure> {
    let (model, numbers, replays, findings) = Default::default();
    let system = System::start().await;
    let mut driver = Driver { system, model, numbers, recent: DateTime::UNIX_EPOCH, replays, findings };
    let mut after = 0;
    let play = async {
        for step in steps {
            after += 1;
            driver.take(step).await?;
            if !driver.findings.is_empty() {
                return Ok(());
            }
        }
        driver.finish().await
    };
    match AssertUnwindSafe(play).catch_unwind().await {
        Ok(Ok(())) => {}
        Ok(Err(error)) => driver.find(Kind::Broken, format!("{error:#}")),
        Err(_) => driver.find(Kind::Broken, "the driver panicked, as printed above".to_owned()),
    }
    driver.findings.sort_by_key(|finding| finding.kind);
    match driver.findings.is_empty() {
        true => Ok(()),
        false => Err(Failure { after, complaints: driver.system.complaints(), findings: driver.findings }),
    }
}

pub struct Driver {
    pub system: System,
    pub model: Model,
    /// Each event's number, by its id.
    pub numbers: HashMap<Uuid, usize>,
    /// When the latest `Enqueue` began.
    recent: DateTime<Utc>,
    pub replays: BTreeMap<Name, Vec<i64>>,
    pub findings: Vec<Finding>,
}

impl Driver {
    pub fn find(&mut self, kind: Kind, detail: String) {
        self.findings.push(Finding { kind, detail });
    }

    async fn take(&mut self, step: &Step) -> Result<()> {
        if !self.model.admits(step) {
            return Ok(());
        }
        let began_at = Instant::now();
        self.model.apply(step);
        match *step {
            Step::Enqueue(batch) => self.enqueue(None, batch).await?,
            Step::Delay(batch) => self.delay(batch).await?,
            Step::Write { row, deletes } => {
                let delete =
                    if deletes { format!("DELETE FROM thing WHERE id = {row}") } else { String::new() };
                self.write(format!("{}; {delete}", upsert(row))).await?;
            }
            Step::Overflow(row) => {
                let limit = "UPDATE outbox.setting SET max_payload_bytes =";
                self.write(format!("{limit} 20; {}; {limit} 1000000", upsert(row))).await?;
            }
            Step::Truncate => self.write("TRUNCATE thing".to_owned()).await?,
            Step::Define(ref changes) => self.define(changes).await?,
            Step::GoBack(name) => {
                let api = self.system.api().await;
                let now = body(api.get(&format!("destinations/{name:?}")).await)?;
                self.act(name, &format!("versions/{}/restore", now["version"].as_i64().unwrap() - 1)).await?;
            }
            Step::Retire(name) => self.act(name, "retire").await?,
            Step::Backfill { to, past, out_of_order } => self.backfill(to, past, out_of_order).await?,
            Step::Route { only, to, out_of_order } => self.route(only, to, out_of_order).await?,
            Step::Erase(key) => self.erase(key).await?,
            Step::Pause(name) => self.act(name, "pause").await?,
            Step::Resume(name) => self.act(name, "resume").await?,
            Step::Outage(name) => self.system.receiver.with(name, |hook| hook.is_down = true),
            Step::Recover(name) => self.system.receiver.with(name, |hook| hook.is_down = false),
            Step::Reject(name) => self.system.receiver.with(name, |hook| hook.rejects_next = true),
            Step::Repair(name, remedy) => self.repair(name, remedy).await?,
            Step::Resend(name) => self.resend(name).await?,
            Step::Retention { is_short } => self.set_retention(is_short).await,
            Step::Purge => self.purge().await?,
            Step::Start => self.system.start_relay().await,
            Step::Stop => self.system.stop_relay().await,
            Step::Kill => self.system.kill_relay(),
            Step::Settle => _ = self.settle().await?,
        }
        if std::env::var_os("SIMULATION_TRACE").is_some() {
            eprintln!("{:>8.2?} {step:?}", began_at.elapsed());
        }
        Ok(())
    }

    async fn finish(&mut self) -> Result<()> {
        let mut busy = self.settle().await?;
        for _ in 0..REPAIR_ROUNDS {
            if busy.is_empty() || !self.findings.is_empty() {
                break;
            }
            for &name in &busy {
                self.clear_the_way(name).await?;
            }
            busy = self.settle().await?;
        }
        if self.findings.is_empty() {
            ensure!(busy.is_empty(), "{busy:?} still had work after every repair");
            let reconciled = self.system.sendoff.run(&["reconcile"]).await;
            if !reconciled.status.success() {
                self.find(Kind::NotReconciled, reconciled.stdout + &reconciled.stderr);
            }
        }
        Ok(())
    }

    async fn clear_the_way(&mut self, name: Name) -> Result<()> {
        let destination = &self.model.destinations[&name];
        let definition = destination.definition();
        // While it is paused or down, the events of an earlier tenant have not had their chance to go astray.
        let tenant = definition.tenant.filter(|_| destination.is_paused || destination.is_down);
        let open = Definition { tenant, is_strict: false, ..definition };
        if open != definition {
            self.take(&Step::Define(vec![(name, Definition { from_earliest: false, ..open })])).await?;
        }
        for step in [Step::Recover(name), Step::Resume(name), Step::Repair(name, Remedy::Clear)] {
            self.take(&step).await?;
        }
        let api = self.system.api().await;
        for &id in self.replays.get(&name).into_iter().flatten() {
            if replay_state(&api, id).await? == "stopped" {
                body(api.act(&format!("replays/{id}/resume")).await)?;
            }
        }
        Ok(())
    }

    async fn act(&mut self, name: Name, action: &str) -> Result<()> {
        body(self.system.api().await.act(&format!("destinations/{name:?}/{action}")).await).map(drop)
    }

    fn number_events(&mut self, ids: Vec<Uuid>) -> Result<()> {
        let first = self.numbers.len();
        self.numbers.extend(ids.into_iter().zip(first..));
        ensure!(self.numbers.len() == self.model.events.len(), "the write made another number of events");
        Ok(())
    }

    async fn enqueue(&mut self, delayed: Option<Batch>, batch: Batch) -> Result<()> {
        let mut tx = self.system.database.pool.begin().await?;
        self.recent = sqlx::query_scalar("SELECT now()").fetch_one(&mut *tx).await?;
        let later = match delayed {
            Some(delayed) => store(&mut tx, delayed, Some(DELAY)).await?,
            None => Vec::new(),
        };
        let ids = store(&mut tx, batch, None).await?;
        tx.commit().await?;
        self.number_events([ids, later].concat())
    }

    /// No route of the API tells when an event that nobody takes has come due.
    async fn delay(&mut self, batch: Batch) -> Result<()> {
        self.system.api().await;
        self.enqueue(Some(batch.one_of_each()), batch).await?;
        let waiting = "SELECT count(*) FROM (
            SELECT FROM outbox.tail UNION ALL SELECT FROM outbox.delay WHERE pos IS NULL
            UNION ALL SELECT FROM outbox.open_row WHERE state = 'scheduled'
        ) AS waiting";
        eventually("they have come due", async || self.system.database.count(waiting).await == 0).await;
        Ok(())
    }

    async fn erase(&mut self, key: &str) -> Result<()> {
        let answer =
            self.system.api().await.post("erasures", json!({ "key": key, "reason": "simulated" })).await;
        if answer.status != 409 {
            body(answer)?;
            self.model.erase(key);
        }
        Ok(())
    }

    async fn write(&mut self, statements: String) -> Result<()> {
        let mut tx = self.system.database.pool.begin().await?;
        sqlx::raw_sql(AssertSqlSafe(statements)).execute(&mut *tx).await?;
        let in_order = "SELECT id FROM outbox.enqueued() WITH ORDINALITY ORDER BY key, ordinality";
        let ids = sqlx::query_scalar(in_order).fetch_all(&mut *tx).await?;
        tx.commit().await?;
        self.number_events(ids)
    }

    async fn define(&mut self, changes: &[(Name, Definition)]) -> Result<()> {
        for &(name, definition) in changes.iter().filter(|(name, _)| !name.is_in_file()) {
            let settings = self.system.settings(name, definition);
            body(self.system.api().await.put(&format!("destinations/{name:?}"), settings).await)?;
        }
        if changes.iter().any(|(name, _)| name.is_in_file()) {
            self.system.file.extend(changes.iter().copied().filter(|(name, _)| name.is_in_file()));
            self.system.reload().await;
        }
        Ok(())
    }

    async fn backfill(&mut self, to: Name, past: Past, out_of_order: bool) -> Result<()> {
        let mut request = match past {
            Past::All => json!({ "from": "earliest" }),
            Past::Recent => json!({ "from": self.recent }),
            Past::LeftOut => json!({ "from": "earliest", "only_left_out": true, "out_of_order": true }),
        };
        if out_of_order {
            request["out_of_order"] = json!(true);
        }
        let answer = self.system.api().await.post(&format!("destinations/{to:?}/backfills"), request).await;
        self.model.at(to).backfills.last_mut().unwrap().id = body(answer)?["id"].as_i64();
        Ok(())
    }

    async fn route(&mut self, only: Option<Type>, to: Option<Name>, out_of_order: bool) -> Result<()> {
        let destination = to.map(|name| format!("{name:?}"));
        let mut request = json!({ "type": only.map(Type::pattern), "destination": destination });
        if out_of_order {
            request["out_of_order"] = json!(true);
        }
        let answer = self.system.api().await.post("unrouted/route", request).await;
        // A 409 says that there was nothing to route. If there was, those events are found missing.
        let said = if answer.status == 409 { Some(0) } else { body(answer)?["left_out"].as_u64() };
        let (mut least, mut most) = (0, 0);
        for name in self.model.routed_to(to) {
            let bounds = &self.model.at(name).backfills.last().unwrap().left_out;
            (least, most) = (least.max(*bounds.start()), most + bounds.end());
        }
        if let Some(said) = said.filter(|&said| !(least..=most).contains(&(said as usize))) {
            self.find(Kind::WrongCount, format!("Route says that it left out {said}, not {least}..={most}"));
        }
        Ok(())
    }

    /// The latest few deliveries with a status: each one's id and event, and how often that has arrived.
    async fn latest(&mut self, name: Name, status: &str) -> Result<Vec<(Value, usize, usize)>> {
        let path = format!("deliveries?destination={name:?}&status={status}&limit=50");
        let page = body(self.system.api().await.get(&path).await)?;
        let seen = self.receipts(name).await?;
        let describe = |delivery: &Value| {
            let number = self.number_of(&delivery["event_id"])?;
            Ok((delivery["id"].clone(), number, seen.times_arrived(number)))
        };
        page["items"].as_array().unwrap().iter().map(describe).collect()
    }

    async fn repair(&mut self, name: Name, remedy: Remedy) -> Result<()> {
        let (api, failed) = (self.system.api().await, self.latest(name, "FAILED").await?);
        if remedy == Remedy::Replay {
            return self.replay(name, "retry", failed.iter().map(|(id, ..)| id).collect()).await;
        }
        for (id, number, times) in failed {
            let discard = ("discard", json!({ "reason": "simulated" }));
            let (action, request) = match remedy {
                Remedy::Amend if times == 0 => {
                    ("amend", json!({ "payload": AMENDED, "reason": "simulated" }))
                }
                Remedy::Discard => discard,
                Remedy::Clear if self.model.events[number].lacks_data => discard,
                _ => ("retry", json!({})),
            };
            let answer = api.post(&format!("deliveries/{id}/{action}"), request).await;
            // A replay may have retried it since it was listed.
            if answer.status == 409 && self.replays.contains_key(&name) {
                continue;
            }
            body(answer)?;
            match action {
                "amend" => _ = self.model.at(name).amended.insert(number),
                "discard" => _ = self.model.at(name).discarded.insert(number, times),
                _ => {}
            }
        }
        Ok(())
    }

    async fn resend(&mut self, name: Name) -> Result<()> {
        let sent = self.latest(name, "SUCCESS").await?;
        self.model.at(name).resent.extend(sent.iter().map(|&(_, number, times)| (number, times)));
        self.replay(name, "resend", sent.iter().map(|(id, ..)| id).collect()).await?;
        if !self.model.collecting().contains(&name) {
            self.model.at(name).resent.clear();
        }
        Ok(())
    }

    async fn replay(&mut self, name: Name, action: &str, ids: Vec<&Value>) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let request = json!({ "action": action, "ids": ids, "trial": 0 });
        let answer = self.system.api().await.post("replays", request).await;
        // A 409 says that nothing matches, as when the purge or another replay came first.
        if answer.status != 409 {
            self.replays.entry(name).or_default().extend(body(answer)?["id"].as_i64());
        }
        Ok(())
    }

    async fn set_retention(&mut self, is_short: bool) {
        if std::mem::replace(&mut self.system.has_short_retention, is_short) != is_short {
            self.system.reload().await;
        }
    }

    async fn purge(&mut self) -> Result<()> {
        self.settle().await?;
        self.set_retention(true).await;
        // The purge goes by age, so here time itself is the condition. A relay purges as it starts.
        tokio::time::sleep(AGE_TO_PURGE).await;
        self.system.stop_relay().await;
        self.system.start_relay().await;
        let api = self.system.api().await;
        eventually("the finished deliveries are purged", async || {
            let stats = api.get("stats").await.json;
            stats["success"] == 0 && stats["discarded"] == 0
        })
        .await;
        self.set_retention(self.model.has_short_retention).await;
        // Settling has cleared the events that were open then, and those may have finished since.
        self.model.apply(&Step::Purge);
        Ok(())
    }
}

fn upsert(row: usize) -> String {
    format!("INSERT INTO thing VALUES ({row}) ON CONFLICT (id) DO UPDATE SET version = thing.version + 1")
}

async fn store(connection: &mut PgConnection, batch: Batch, delay: Option<&str>) -> sqlx::Result<Vec<Uuid>> {
    let events = Vec::from_iter(batch.events());
    sqlx::query_scalar(
        "SELECT outbox.enqueue(type, key, json_build_object('value', value), headers => $4, delay => $5::interval)
         FROM unnest($1, $2, $3) AS event (type, key, value)",
    )
    .bind(Vec::from_iter(events.iter().map(|event| event.event_type.pattern())))
    .bind(Vec::from_iter(events.iter().map(|event| event.key.as_deref())))
    .bind(Vec::from_iter(events.iter().map(|event| event.value as i64)))
    .bind(batch.tenant.map(|tenant| json!({ "tenant": tenant })))
    .bind(delay)
    .fetch_all(connection)
    .await
}
