//! How one destination is doing.

use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use crate::model::{DestinationState, Role, Source, Status, Throughput};
use crate::ui::base::local;
use crate::ui::components::{
    Allowed, Chart, Condition, Confirmation, Form, Hidden, Measure, PauseButton, Receipts,
};
use crate::ui::format;
use crate::ui::live::Live;
use crate::ui::paths::Listing;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

#[server(prefix = "/console", endpoint = "retire")]
async fn retire_destination(destination: String) -> Result<Reply, Problem> {
    crate::ui::server::act(|service| async move {
        service.retire(&destination).await?;
        let text = format!("Retired {destination}. It gets no new events until it is defined again.");
        Ok(Reply::new(Default::default(), text))
    })
    .await
}

pub(super) fn card(state: Memo<DestinationState>, steps: Memo<Vec<Throughput>>) -> AnyView {
    let name = state.get_untracked().name;
    let now = Live::get().now;
    let count = move |status: Status, count: fn(&DestinationState) -> i64| {
        let count = Memo::new(move |_| count(&state.read()));
        let class = move || {
            format!("count {}{}", status.as_str().to_lowercase(), if count.get() > 0 { " some" } else { "" })
        };
        let href = Listing { destination: state.get_untracked().name, ..Listing::of_status(status) }.href();
        view! {
            <a class=class href=local(href)>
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
        None => state.with(|state| format!("Breaker closed · {} for {}", state.kind, state.types.join(", "))),
    };
    view! {
        <section class="panel run" aria-label=name>
            <div class="actions">
                <div>
                    <span class="first"><Condition state /></span>
                    <span class="second" title=breaker>{breaker}</span>
                </div>
                <Show when=move || state.with(can_retire)>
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

/// Whatever declares one that is served would bring it back at its next start.
fn can_retire(state: &DestinationState) -> bool {
    !state.retired && (state.source == Some(Source::Api) || state.relays == 0 && !state.awaits_upgrade)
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
