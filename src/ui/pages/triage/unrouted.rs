use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::Triage;
use crate::model::{Page, Role, Timestamp, UnroutedGroup};
use crate::ui::components::{
    Allowed, Confirmation, Empty, Form, Glyph, Hidden, RoutingBacklog, Time, fixed_while,
};
use crate::ui::live::{Live, Snapshot};
use crate::ui::page::live_page;
use crate::ui::problem::Problem;
use crate::ui::reply::{Replies, Reply};
use crate::ui::steady::{Row, each_row, id_of, steady};
use crate::ui::{format, paths};

#[server(prefix = "/console", endpoint = "unrouted", input = leptos::server_fn::codec::GetUrl)]
async fn load_unrouted(cursor: String) -> Result<Snapshot<Page<UnroutedGroup>>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move { Ok(service.unrouted(&server::page_request(cursor)).await?) })
        .await
}

/// Where in a reply the type is that would overtake others, and where it was to go.
const ASKED: [&str; 2] = ["overtaking", "destination"];

/// `order` is a person's answer once they have been warned: `together` or `alone`.
#[server(prefix = "/console", endpoint = "route")]
async fn route_events(
    event_type: Option<String>,
    destination: Option<String>,
    order: Option<String>,
) -> Result<Reply, Problem> {
    use crate::service::{Order, Routing};
    use crate::ui::reply::Tone;

    crate::ui::server::act(|service| async move {
        let destination = destination.filter(|name| !name.is_empty());
        let order = match order.as_deref() {
            Some("together") => Order::Together,
            Some("alone") => Order::Alone,
            _ => Order::Ask,
        };
        let routed = service
            .route(Routing {
                event_type: event_type.as_deref(),
                destination: destination.as_deref(),
                order,
                out_of_order: false,
            })
            .await?;
        if order == Order::Ask && !routed.earlier_types.is_empty() {
            let warning = format!(
                "Nothing was routed yet. Some of these would overtake earlier {} events with the same keys. Those would then be left out.",
                routed.earlier_types.join(" or ")
            );
            return Ok(crate::ui::server::field_errors([
                (ASKED[0], event_type.unwrap_or_default(), Some(warning)),
                (ASKED[1], destination.unwrap_or_default(), None),
            ]));
        }
        let whither = if routed.meets_filter { " to a filter, which may turn some down" } else { "" };
        let text = format!("{} on the way{whither}.", format::count(routed.events, "event is", "events are"));
        let Some(first) = routed.left_out_for.first() else { return Ok(Reply::new(Tone::Done, text)) };
        let text = format!(
            "{text} {} left out for {}, which may have newer events of the same keys. Send them anyway on its page, or delete them here.",
            format::count(routed.left_out, "was", "were"),
            routed.left_out_for.join(" and ")
        );
        Ok(Reply { link: Some(paths::destination(first)), ..Reply::new(Tone::Waiting, text) })
    })
    .await
}

#[server(prefix = "/console", endpoint = "discard-unrouted")]
async fn discard_events(
    event_type: String,
    last_seen: Option<Timestamp>,
    reason: String,
) -> Result<Reply, Problem> {
    crate::ui::server::act(|service| async move {
        let count = service.discard_unrouted(&event_type, last_seen, &reason).await?;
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
            <RoutingBacklog />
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
        [] => "No destination takes this type, or none from these events' tenant. Add it to one, or choose one here.".to_owned(),
        names => format!("Now taken by {}.", names.join(", ")),
    };
    let site = Live::get().site.get_untracked();
    let open = site.overview.into_iter().flat_map(|all| all.destinations).filter(|state| !state.retired);
    let options: Vec<_> =
        open.map(|state| view! { <option value=state.name.clone()>{state.name.clone()}</option> }).collect();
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
            <Overtaking event_type />
            <Allowed role=Role::Operator>
                <Deletion group />
            </Allowed>
        </li>
    }
    .into_any()
}

/// The question that follows a Route which would change a key's order.
#[component]
fn Overtaking(event_type: Signal<String>) -> impl IntoView {
    let latest = Replies::get().latest;
    let asked = Memo::new(move |_| {
        let mut reply = latest.get()?;
        let [own, destination] = ASKED.map(|field| reply.fields.remove(field));
        Some((own.filter(|own| own.value == event_type.get())?.error?, destination?.value))
    });
    move || {
        let (warning, destination) = asked.get()?;
        Some(view! {
            <Form action=RouteEvents::PATH class="callout retried actions aside">
                <p role="alert">{warning}</p>
                <Hidden name="event_type" value=move || event_type.get() />
                <Hidden name="destination" value=destination />
                <button class="button primary" name="order" value="together">"Route them together, in order"</button>
                <button class="button" name="order" value="alone">"Route this type alone"</button>
            </Form>
        })
    }
}

#[component]
fn Deletion(group: Memo<UnroutedGroup>) -> impl IntoView {
    let is_open = RwSignal::new(false);
    let asked = fixed_while(is_open, move || group.get());
    let (first, event_type) = (group.get_untracked(), move || asked.get().event_type);
    let dialog = move || format!("delete-{}", paths::escaped(&group.read_untracked().event_type));
    view! {
        <button class="more aside" popovertarget=dialog()>"Nobody needs these…"</button>
        <Confirmation id=dialog() question=format!("Delete the events of {}?", first.event_type) is_open>
            <Form action=DiscardEvents::PATH class="stack">
                <p class="hint">"They are never delivered, and cannot be brought back."</p>
                <Hidden name="event_type" value=event_type />
                <Hidden name="last_seen" value=move || format!("{:?}", asked.read().last_seen) />
                <div class="field">
                    <label for=dialog() + "-reason">"Reason"</label>
                    <input id=dialog() + "-reason" name="reason" autocomplete="off" />
                </div>
                <button class="button primary">"Delete " {move || format::count(asked.read().count, "event", "events")}</button>
            </Form>
        </Confirmation>
    }
    .into_any()
}
