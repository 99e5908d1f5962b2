use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::{Form, Glyph, Hidden, Icon, Panel};
use crate::model::{DestinationState, Overview};
use crate::ui::format;
use crate::ui::live::last_known;
use crate::ui::paths::Listing;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

#[server(prefix = "/console", endpoint = "set-paused")]
async fn set_paused(destination: String, paused: bool) -> Result<Reply, Problem> {
    use crate::ui::reply::Tone;

    crate::ui::server::act(|service| async move {
        let text = if paused {
            service.pause(&destination).await?;
            format!("Paused {destination}. Its deliveries stay PENDING until you resume it.")
        } else {
            service.resume(&destination).await?;
            format!("Resumed {destination}.")
        };
        Ok(Reply::new(Tone::Done, text))
    })
    .await
}

#[component]
pub fn Destinations(overview: Memo<Overview>) -> impl IntoView {
    let all = Memo::new(move |_| overview.read().destinations.clone());
    let row = move |first: DestinationState| {
        let name = first.name.clone();
        let state = last_known(first, move || all.get().into_iter().find(|state| state.name == name));
        view! { <Destination state /> }
    };
    view! {
        <Panel title="Destinations">
            <ul class="destinations">
                <For each=move || all.get() key=|state| state.name.clone() children=row />
            </ul>
            <p class="hint padded" hidden=move || !all.read().is_empty()>
                "There are none yet. Add one under " <code>"[[destinations]]"</code> " in the config file."
            </p>
        </Panel>
    }
    .into_any()
}

#[component]
fn Destination(state: Memo<DestinationState>) -> impl IntoView {
    let DestinationState { name, kind, types, .. } = state.get_untracked();
    let href = Listing { destination: name.clone(), ..Listing::default() }.href();
    view! {
        <li>
            <span class="first">
                <a class="subject" href=href title=format!("A {kind} for {}", types.join(", "))>{name.clone()}</a>
                <Condition state />
            </span>
            <span class="second" title=move || workload(&state.read())>{move || workload(&state.read())}</span>
            <PauseButton state />
        </li>
    }
    .into_any()
}

#[component]
pub fn Condition(state: Memo<DestinationState>) -> impl IntoView {
    let condition = move || condition(&state.read());
    view! { <span class=move || format!("dotted {}", condition().0)>{move || condition().1}</span> }
        .into_any()
}

#[component]
pub fn PauseButton(state: Memo<DestinationState>) -> impl IntoView {
    let paused = move || state.read().paused;
    let verb = move || if paused() { "Resume" } else { "Pause" };
    view! {
        <Form action=SetPaused::PATH>
            <Hidden name="destination" value=move || state.get().name />
            <Hidden name="paused" value=move || (!paused()).to_string() />
            <button class="button" aria-label=move || format!("{} {}", verb(), state.read().name)>
                <Icon glyph=Signal::derive(move || if paused() { Glyph::Play } else { Glyph::Pause }) />
                {verb}
            </button>
        </Form>
    }
    .into_any()
}

fn condition(state: &DestinationState) -> (&'static str, &'static str) {
    match state {
        DestinationState { paused: true, .. } => ("retried", "Paused"),
        DestinationState { retired: true, .. } => ("discarded", "Retired"),
        DestinationState { awaits_upgrade: true, .. } => ("retried", "Old relay"),
        DestinationState { relays: 0, .. } => ("retried", "No relay"),
        DestinationState { outage: Some(_), .. } => ("retried", "Down"),
        DestinationState { unapplied: 1.., .. } => ("failed", "Not applied"),
        _ => ("success", "Running"),
    }
}

fn workload(state: &DestinationState) -> String {
    let [pending, failed, success] = [state.pending, state.failed, state.success].map(format::number);
    match &state.outage {
        Some(outage) => format!("{pending} pending · {}", outage.error),
        None if state.failed > 0 => format!("{pending} pending · {failed} failed"),
        None if state.unapplied > 0 => {
            format!("{pending} pending · {} not applied", format::number(state.unapplied))
        }
        None => format!("{pending} pending · {success} delivered"),
    }
}
