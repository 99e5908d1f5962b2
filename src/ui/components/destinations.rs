use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::{Form, Glyph, Hidden, Icon, has_role};
use crate::model::{DestinationState, Overview, Role};
use crate::ui::base::local;
use crate::ui::format;
use crate::ui::live::Live;
use crate::ui::paths;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;
use crate::ui::steady::{Row, each_row, id_of, steady};

const SHOWN: usize = 8;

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

impl Row for DestinationState {
    fn id(&self) -> i64 {
        id_of(&[&self.name])
    }
}

/// The first few, with those in trouble first.
#[component]
pub fn Destinations(overview: Memo<Overview>) -> impl IntoView {
    let site = Live::get().site;
    let rows = steady(move || {
        let mut all = overview.read().destinations.clone();
        all.sort_by_key(DestinationState::rank);
        all.truncate(SHOWN);
        all
    });
    let count = Memo::new(move |_| site.read().destination_count);
    let more =
        has_role(Role::Admin).then(|| view! { <a class="more" href=local("/add-destination")>"Add one"</a> });
    view! {
        <section class="panel" aria-label="Destinations">
            <header><h2>"Destinations"</h2> {more}</header>
            <ul class="destinations" data-steady>{each_row(rows, destination)}</ul>
            <p class="hint padded" hidden=move || !rows.read().is_empty()>"There are none yet."</p>
            <div class="pager" hidden=move || { count.get() <= SHOWN }>
                <a class="more" href=local("/destinations")>{move || format!("All {}", format::number(count.get() as i64))}</a>
            </div>
        </section>
    }
    .into_any()
}

fn destination(state: Memo<DestinationState>) -> AnyView {
    let name = state.get_untracked().name;
    let purpose = move || state.with(|state| format!("A {} for {}", state.kind, state.types.join(", ")));
    view! {
        <li>
            <span class="first">
                <a class="subject" href=local(paths::destination(&name)) title=purpose>{name.clone()}</a>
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
