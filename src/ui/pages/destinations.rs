//! Each destination in detail, and the relays and the database behind them.

use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use serde::{Deserialize, Serialize};

use crate::model::{DatabaseHealth, DestinationState, RelayState, Role, Status, Throughput};
use crate::ui::components::{
    Allowed, Chart, Condition, Confirmation, Empty, Export, Fact, Form, Glyph, Hidden, Measure, PageHeader,
    Panel, PauseButton, Receipts, Time,
};
use crate::ui::format;
use crate::ui::live::{Live, Snapshot, last_known};
use crate::ui::page::live_page;
use crate::ui::paths::Listing;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;
use crate::ui::steady::{Row, each_row, id_of, steady};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plant {
    destinations: Vec<(DestinationState, Vec<Throughput>)>,
    relays: Vec<RelayState>,
    database: DatabaseHealth,
}

#[server(prefix = "/console", endpoint = "destinations", input = leptos::server_fn::codec::GetUrl)]
async fn load_destinations() -> Result<Snapshot<Plant>, Problem> {
    crate::ui::server::snapshot(|service| async move {
        let mut destinations = Vec::new();
        for state in service.overview().await?.destinations {
            let history = service.history(&state.name).await?;
            destinations.push((state, history));
        }
        Ok(Plant {
            destinations,
            relays: service.relays().await?,
            database: service.database_health().await?,
        })
    })
    .await
}

#[server(prefix = "/console", endpoint = "retire")]
async fn retire_destination(destination: String) -> Result<Reply, Problem> {
    crate::ui::server::act(|service| async move {
        service.retire(&destination).await?;
        let text = format!("Retired {destination}. It gets no new events until a config names it again.");
        Ok(Reply::new(Default::default(), text))
    })
    .await
}

#[component]
pub fn DestinationsPage() -> impl IntoView {
    live_page("Destinations", load_destinations, plant)
}

fn plant(plant: Memo<Plant>) -> AnyView {
    let all = Memo::new(move |_| plant.read().destinations.clone());
    let card = move |first: (DestinationState, Vec<Throughput>)| {
        let name = first.0.name.clone();
        destination(last_known(first, move || {
            all.read().iter().find(|(state, _)| state.name == name).cloned()
        }))
    };
    view! {
        <PageHeader title="Destinations">
            <Export list="/destinations" />
        </PageHeader>
        <div class="with-side">
            <div class="column">
                <For each=move || all.get() key=|(state, _)| state.name.clone() children=card />
                <div class="panel" hidden=move || !all.read().is_empty()>
                    <Empty glyph=Glyph::Plane title="No destinations yet">
                        <p>"Add one under " <code>"[[destinations]]"</code> " in the config file."</p>
                    </Empty>
                </div>
            </div>
            <div class="column">
                <Database health=Memo::new(move |_| plant.read().database.clone()) />
                <Panel title="Relays">
                    <ul class="relays" data-steady>{each_row(steady(move || plant.get().relays), relay)}</ul>
                    <p class="hint padded" hidden=move || !plant.read().relays.is_empty()>"None has run in the last hour."</p>
                </Panel>
            </div>
        </div>
    }
    .into_any()
}

fn destination(both: Memo<(DestinationState, Vec<Throughput>)>) -> AnyView {
    let (state, steps) =
        (Memo::new(move |_| both.read().0.clone()), Memo::new(move |_| both.read().1.clone()));
    let DestinationState { name, kind, types, .. } = state.get_untracked();
    let now = Live::get().now;
    let count = move |status: Status, count: fn(&DestinationState) -> i64| {
        let count = Memo::new(move |_| count(&state.read()));
        let class = move || {
            format!("count {}{}", status.as_str().to_lowercase(), if count.get() > 0 { " some" } else { "" })
        };
        let href = Listing { destination: state.get_untracked().name, ..Listing::of_status(status) }.href();
        view! {
            <a class=class href=href>
                <span class="label">{status.as_str()}</span>
                <b>{move || format::number(count.get())}</b>
            </a>
        }
    };
    let oldest = move || state.read().oldest_pending_at.map(|at| format::span(now.get() - at));
    let breaker = move || match &state.read().outage {
        Some(outage) => {
            format!("Breaker open for {}: {}", format::span(now.get() - outage.since), outage.error)
        }
        None => format!("Breaker closed · {kind} for {}", types.join(", ")),
    };
    view! {
        <section class="panel run" aria-label=name.clone()>
            <div class="actions">
                <div>
                    <span class="first"><h2>{name.clone()}</h2> <Condition state /></span>
                    <span class="second" title=breaker.clone()>{breaker.clone()}</span>
                </div>
                <Show when=move || state.with(|state| state.relays == 0 && !state.retired && !state.awaits_upgrade)>
                    <Retire name=state.get_untracked().name />
                </Show>
                <PauseButton state />
            </div>
            <div class="counts">
                {count(Status::Pending, |state| state.pending)}
                {count(Status::Success, |state| state.success)}
                {count(Status::Failed, |state| state.failed)}
                <div class="count">
                    <span class="label">"Oldest wait"</span>
                    <b class:none=move || oldest().is_none()>{move || oldest().unwrap_or("None".into())}</b>
                </div>
            </div>
            <Receipts state />
            <div class="charts">
                <Chart steps />
                <Chart steps measure=Measure::Latency />
            </div>
        </section>
    }
    .into_any()
}

#[component]
fn Retire(name: String) -> impl IntoView {
    let (dialog, question) = (format!("retire-{name}"), format!("Retire {name}?"));
    view! {
        <Allowed role=Role::Operator>
            <button class="button" popovertarget=dialog.clone()>"Retire…"</button>
            <Confirmation id=dialog question>
                <Form action=RetireDestination::PATH class="stack">
                    <p class="hint">
                        "It stops collecting events, and will never get those that are committed while it is retired. \
                         Its waiting deliveries stay as they are."
                    </p>
                    <Hidden name="destination" value=name />
                    <button class="button primary">"Retire 1 destination"</button>
                </Form>
            </Confirmation>
        </Allowed>
    }
    .into_any()
}

impl Row for RelayState {
    fn id(&self) -> i64 {
        id_of(&[&self.relay, &self.destination])
    }
}

fn relay(state: Memo<RelayState>) -> AnyView {
    let share = move || {
        state.with(|state| {
            format!("{} of {}, seen ", format::count(state.lanes, "lane", "lanes"), state.destination)
        })
    };
    let is_live = move || state.read().live;
    view! {
        <li>
            <span class="first">
                <span class="subject">{state.get_untracked().relay}</span>
                <span class="dotted" class:success=is_live>{move || if is_live() { "Live" } else { "Gone" }}</span>
            </span>
            <span class="second">{share} <Time at=move || Some(state.read().last_seen) /></span>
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
