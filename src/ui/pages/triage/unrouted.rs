use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::Triage;
use crate::model::{Page, Role, UnroutedGroup};
use crate::ui::components::{Allowed, Empty, Form, Glyph, Hidden, Time};
use crate::ui::live::{Live, Snapshot, live_page};
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;
use crate::ui::steady::{Row, each_row, id_of, steady};
use crate::ui::{format, paths};

#[server(prefix = "/console", endpoint = "unrouted", input = leptos::server_fn::codec::GetUrl)]
async fn load_unrouted(cursor: String) -> Result<Snapshot<Page<UnroutedGroup>>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move { Ok(service.unrouted(&server::page_request(cursor)).await?) })
        .await
}

#[server(prefix = "/console", endpoint = "route")]
async fn route_events(event_type: Option<String>, destination: Option<String>) -> Result<Reply, Problem> {
    crate::ui::server::act(|service| async move {
        let destination = destination.filter(|name| !name.is_empty());
        let count = service.route(event_type.as_deref(), destination.as_deref()).await?;
        let text = format!("{} on the way.", format::count(count as i64, "event is", "events are"));
        Ok(Reply::new(Default::default(), text))
    })
    .await
}

#[server(prefix = "/console", endpoint = "discard-unrouted")]
async fn discard_events(event_type: String, reason: String) -> Result<Reply, Problem> {
    crate::ui::server::act(|service| async move {
        let count = service.discard_unrouted(&event_type, &reason).await?;
        let text = format!("{} deleted.", format::count(count as i64, "event was", "events were"));
        Ok(Reply::new(crate::ui::reply::Tone::Neutral, text))
    })
    .await
}

impl Row for UnroutedGroup {
    fn id(&self) -> i64 {
        id_of(&[&self.event_type])
    }
}

#[component]
pub fn UnroutedPage() -> impl IntoView {
    let cursor = paths::use_parameter("cursor");
    live_page("Unrouted events", move || load_unrouted(cursor.get()), unrouted)
}

fn unrouted(page: Memo<Page<UnroutedGroup>>) -> AnyView {
    let rows = steady(move || page.get().items);
    let nothing = || {
        view! {
            <Empty glyph=Glyph::Check title="Every event found a destination">
                <p>"An event whose type no destination takes is kept here until you route it."</p>
            </Empty>
        }
    };
    let matching = move || rows.read().iter().filter(|group| !group.matches.is_empty()).count();
    view! {
        <Triage
            title="Unrouted events"
            about="No destination took these types when they were committed. They are kept until you act."
            list="/unrouted"
            next_cursor=Signal::derive(move || page.read().next_cursor.clone())
        >
            <Show when=move || !rows.read().is_empty() fallback=nothing>
                <ul class="cases" data-steady>{each_row(rows, group)}</ul>
            </Show>
            <Show when=move || { matching() > 1 }>
                <Form action=RouteEvents::PATH class="bulk">
                    <p class="hint">"Routing several types together keeps each key's order across them."</p>
                    <button class="button primary">"Route all that match now"</button>
                </Form>
            </Show>
        </Triage>
    }
    .into_any()
}

fn group(group: Memo<UnroutedGroup>) -> AnyView {
    let UnroutedGroup { event_type, matches, .. } = group.get_untracked();
    let event_type = Signal::stored(event_type);
    let advice = match matches.as_slice() {
        [] => "No destination takes this type. Add it to one in the config, or choose one here.".to_owned(),
        names => format!("Now taken by {}.", names.join(", ")),
    };
    let site = Live::get().site.get_untracked();
    let open = site.overview.into_iter().flat_map(|all| all.destinations).filter(|state| !state.retired);
    let options: Vec<_> =
        open.map(|state| view! { <option value=state.name.clone()>{state.name.clone()}</option> }).collect();
    let events = move || format::count(group.read().count, "event", "events");
    view! {
        <li class="failed">
            <b class="figure">{move || format::number(group.read().count)}</b>
            <div>
                <span class="first subject">{event_type}</span>
                <span class="second">{advice}</span>
                <span class="second">
                    "First seen " <Time at=move || Some(group.read().first_seen) />
                    ", last seen " <Time at=move || Some(group.read().last_seen) />
                </span>
            </div>
            <Form action=RouteEvents::PATH class="actions">
                <Hidden name="event_type" value=move || event_type.get() />
                <select name="destination" aria-label="Destination">
                    <option value="">{if matches.is_empty() { "Choose a destination" } else { "As configured now" }}</option>
                    {options}
                </select>
                <button class="button primary">"Route"</button>
            </Form>
            <Allowed role=Role::Operator>
                <details>
                    <summary class="more">"Nobody needs these"</summary>
                    <Form action=DiscardEvents::PATH class="actions">
                        <Hidden name="event_type" value=move || event_type.get() />
                        <input name="reason" aria-label="Reason" placeholder="Why they can go" autocomplete="off" />
                        <button class="button">"Delete " {events}</button>
                    </Form>
                </details>
            </Allowed>
        </li>
    }
    .into_any()
}
