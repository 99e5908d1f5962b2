//! Waits until the system is at rest, and has what it shows then checked.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tokio::time::sleep;
use uuid::Uuid;

use crate::check::{Kind, check};
use crate::driver::Driver;
use crate::receiver::{AMENDED, ERASED};
use crate::seen::{Arrival, Seen, Status};
use crate::step::Name;
use crate::support::Api;
use crate::system::{body, list};

/// How long anything may stand still before it counts as stalled.
const PATIENCE: Duration = Duration::from_secs(40);
const POLL: Duration = Duration::from_millis(50);

#[derive(PartialEq)]
enum State {
    Idle,
    /// Its work waits for a later step: it is paused or down, or a delivery is FAILED.
    Held,
    /// With a summary that changes while it makes progress.
    Working(String),
}

impl Driver {
    /// Gives the destinations that still have work.
    pub async fn settle(&mut self) -> Result<Vec<Name>> {
        let (api, mut held) = (self.system.api().await, Vec::new());
        for name in Vec::from_iter(self.model.destinations.keys().copied()) {
            let state = self.come_to_rest(&api, name).await?;
            let seen = self.look(&api, name, state == State::Idle).await?;
            self.model.learn(name, &seen);
            self.findings.extend(check(&self.model, name, &seen));
            match state {
                State::Idle => {
                    self.model.close(name, &seen);
                    self.check_counts(&api, name, seen).await?;
                }
                State::Held => held.push(name),
                State::Working(how) => self.find(Kind::Stalled, format!("{name:?} stands still: {how}")),
            }
        }
        let said = body(api.get("stats").await)?["unrouted"].as_u64().unwrap() as usize;
        let least = self.model.unrouted.len();
        let expected = least..=least + self.model.maybe_unrouted.len();
        if !expected.contains(&said) {
            self.find(Kind::WrongCount, format!("{said} events count as unrouted, not {expected:?}"));
        }
        Ok(held)
    }

    async fn come_to_rest(&self, api: &Api, name: Name) -> Result<State> {
        let (mut state, mut moved_at) = (self.state(api, name).await?, Instant::now());
        while matches!(state, State::Working(_)) && moved_at.elapsed() < PATIENCE {
            sleep(POLL).await;
            let now = self.state(api, name).await?;
            if now != state {
                (state, moved_at) = (now, Instant::now());
            }
        }
        Ok(state)
    }

    /// Replays and backfills make deliveries, and so are read before the deliveries are.
    async fn state(&self, api: &Api, name: Name) -> Result<State> {
        let mut replays = Vec::new();
        for &id in self.replays.get(&name).into_iter().flatten() {
            replays.push(replay_state(api, id).await?);
        }
        let backfills = backfills(api, name).await?;
        let [pending, _, failed, _] = counts(api, name).await?;
        let are_listed = backfills.iter().all(|it| !it["total"].is_null() || it["is_done"] == true);
        let are_done = backfills.iter().all(|it| it["is_done"] == true);
        if pending + failed == 0 && are_done && replays.iter().all(|state| state == "done") {
            return Ok(State::Idle);
        }
        let destination = &self.model.destinations[&name];
        let is_held = match (destination.is_paused || destination.is_down, failed) {
            (true, _) => true,
            (false, 0) => pending == 0 && replays.iter().any(|state| state == "stopped"),
            (false, _) => {
                let path = format!("deliveries?destination={name:?}&status=PENDING&limit=200");
                let page = body(api.get(&path).await)?;
                page["items"].as_array().unwrap().iter().all(|it| it["wait"]["reason"] == "blocked")
            }
        };
        if is_held && are_listed {
            return Ok(State::Held);
        }
        let backfills = Value::from(backfills);
        Ok(State::Working(format!("{pending} pending, {failed} failed, replays {replays:?}, {backfills}")))
    }

    /// The deliveries are read before the arrivals, so that each SUCCESS among them has its arrival.
    async fn look(&self, api: &Api, name: Name, is_idle: bool) -> Result<Seen> {
        let left_out = |it: &Value| Some((it["id"].as_i64()?, it["left_out"].as_u64()? as usize));
        let left_out = backfills(api, name).await?.iter().filter_map(left_out).collect();
        let limited = api.with_token(Some(&self.system.limited_token));
        let shown_to_limited = self.deliveries(&limited, name).await?.into_iter().map(|it| it.0).collect();
        let deliveries = self.deliveries(api, name).await?;
        Ok(Seen { deliveries, shown_to_limited, left_out, is_idle, ..self.receipts(name).await? })
    }

    async fn deliveries(&self, api: &Api, name: Name) -> Result<Vec<(usize, Status)>> {
        let describe = |mut it: Value| {
            Ok((self.number_of(&it["event_id"])?, serde_json::from_value(it["status"].take())?))
        };
        list(api, &format!("deliveries?destination={name:?}")).await?.into_iter().map(describe).collect()
    }

    /// What the destination's far end has seen.
    pub async fn receipts(&self, name: Name) -> Result<Seen> {
        let (mut accepted, rejected) =
            self.system.receiver.with(name, |hook| (hook.accepted.clone(), hook.rejected.clone()));
        let effects = sqlx::query_as(
            "SELECT (event ->> 'id')::uuid, tenant,
                    (event #>> '{headers, sendoff-out-of-order}' = 'true') IS TRUE,
                    (event #>> '{headers, sendoff-amended}' = 'true') IS TRUE, event -> 'payload' = $2::jsonb,
                    event -> 'payload' = $3::jsonb
             FROM effect WHERE destination = $1 ORDER BY place",
        );
        let effects = effects.bind(format!("{name:?}")).bind(AMENDED).bind(ERASED);
        for effect in effects.fetch_all(&self.system.database.pool).await? {
            let (id, tenant, is_marked, has_amended_header, has_amended_payload, is_erased) = effect;
            accepted.push((
                id,
                Arrival { number: 0, tenant, is_marked, has_amended_header, has_amended_payload, is_erased },
            ));
        }
        let arrivals = accepted.into_iter().map(|(id, it)| Ok(Arrival { number: self.number(id)?, ..it }));
        Ok(Seen {
            arrivals: arrivals.collect::<Result<_>>()?,
            rejected: rejected.into_iter().map(|id| self.number(id)).collect::<Result<_>>()?,
            ..Seen::default()
        })
    }

    fn number(&self, id: Uuid) -> Result<usize> {
        self.numbers.get(&id).copied().with_context(|| format!("nobody committed the event {id}"))
    }

    pub fn number_of(&self, id: &Value) -> Result<usize> {
        self.number(serde_json::from_value(id.clone())?)
    }

    /// The purge may run between a list and a count. Where the count then stands still, the two must agree.
    async fn check_counts(&mut self, api: &Api, name: Name, seen: Seen) -> Result<()> {
        let (mut deliveries, mut before) = (seen.deliveries, None);
        loop {
            let said = counts(api, name).await?;
            let listed = [Status::Pending, Status::Success, Status::Failed, Status::Discarded]
                .map(|status| deliveries.iter().filter(|it| it.1 == status).count() as i64);
            if said == listed {
                return Ok(());
            }
            if before.replace(said) == Some(said) {
                self.find(Kind::WrongCount, format!("{name:?} counts {said:?}, but lists {listed:?}"));
                return Ok(());
            }
            deliveries = self.deliveries(api, name).await?;
        }
    }
}

/// The purge removes a replay that has ended.
pub async fn replay_state(api: &Api, id: i64) -> Result<Value> {
    let answer = api.get(&format!("replays/{id}")).await;
    Ok(if answer.status == 404 { json!("done") } else { body(answer)?["state"].take() })
}

async fn backfills(api: &Api, name: Name) -> Result<Vec<Value>> {
    let mut page = body(api.get(&format!("destinations/{name:?}/backfills")).await)?;
    Ok(serde_json::from_value(page["items"].take())?)
}

async fn counts(api: &Api, name: Name) -> Result<[i64; 4]> {
    let state = body(api.get(&format!("destinations/{name:?}")).await)?;
    Ok(["pending", "success", "failed", "discarded"].map(|status| state[status].as_i64().unwrap()))
}
