//! The relays and the database behind the destinations.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::model::{DatabaseHealth, RelayState, Timestamp};
use crate::ui::components::{Fact, Panel, Time};
use crate::ui::format;
use crate::ui::live::Live;
use crate::ui::steady::{Row, each_row, id_of, steady};

/// One relay, over all of its destinations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Relay {
    name: String,
    is_live: bool,
    destinations: i64,
    lanes: i64,
    last_seen: Timestamp,
}

#[cfg_attr(not(feature = "ssr"), allow(dead_code))]
pub(super) fn by_relay(mut shares: Vec<RelayState>) -> Vec<Relay> {
    shares.sort_by(|one, other| (&one.relay, other.live).cmp(&(&other.relay, one.live)));
    let relay = |shares: &[RelayState]| {
        let current = || shares.iter().filter(|share| share.live == shares[0].live);
        Relay {
            name: shares[0].relay.clone(),
            is_live: shares[0].live,
            destinations: current().count() as i64,
            lanes: current().map(|share| share.lanes).sum(),
            last_seen: current().map(|share| share.last_seen).max().unwrap_or_default(),
        }
    };
    let mut relays: Vec<_> = shares.chunk_by(|one, other| one.relay == other.relay).map(relay).collect();
    relays.sort_by_key(|relay| !relay.is_live);
    relays
}

impl Row for Relay {
    fn id(&self) -> i64 {
        id_of(&[&self.name])
    }
}

pub(super) fn plant(plant: Memo<(Vec<Relay>, DatabaseHealth)>) -> AnyView {
    view! {
        <div class="column">
            <Database health=Memo::new(move |_| plant.read().1.clone()) />
            <Panel title="Relays">
                <ul class="relays" data-steady>{each_row(steady(move || plant.get().0), relay)}</ul>
                <p class="hint padded" hidden=move || !plant.read().0.is_empty()>"None has run in the last hour."</p>
            </Panel>
        </div>
    }
    .into_any()
}

fn relay(relay: Memo<Relay>) -> AnyView {
    let share = move || {
        let Relay { lanes, destinations, .. } = *relay.read();
        format!(
            "{} of {}, seen ",
            format::count(lanes, "lane", "lanes"),
            format::count(destinations, "destination", "destinations")
        )
    };
    let is_live = move || relay.read().is_live;
    view! {
        <li>
            <span class="first">
                <span class="subject">{relay.get_untracked().name}</span>
                <span class="dotted" class:success=is_live>{move || if is_live() { "Live" } else { "Gone" }}</span>
            </span>
            <span class="second">{share} <Time at=move || Some(relay.read().last_seen) /></span>
        </li>
    }
    .into_any()
}

#[component]
fn Database(health: Memo<DatabaseHealth>) -> impl IntoView {
    let now = Live::get().now;
    let oldest = move || {
        let Some(old) = health.get().oldest_transaction else { return "None open".to_owned() };
        let age = match old.since {
            Some(since) => format::span(now.get() - since),
            None => format::count(old.age_in_transactions, "transaction", "transactions"),
        };
        let who = [old.pid.map(|pid| format!("backend {pid}")), Some(old.name), old.state];
        format!("{age} old: {}", who.into_iter().flatten().collect::<Vec<_>>().join(", "))
    };
    view! {
        <Panel title="Database" class="health">
            <dl class="facts">
                <Fact label="Oldest transaction">{oldest}</Fact>
                <Fact label="Dead rows">{move || format::number(health.read().dead_rows)}</Fact>
                <Fact label="Last vacuum"><Time at=move || health.read().last_vacuum /></Fact>
            </dl>
            <p class="callout" class:retried=move || health.read().advice.is_some()>
                {move || health.get().advice.unwrap_or_else(|| "Nothing is holding vacuum back.".into())}
            </p>
        </Panel>
    }
    .into_any()
}
