use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use crate::model::{Attempt, Delivery, DeliveryDetail, DeliveryId, Outcome, Role, Status, Wait};
use crate::ui::components::{
    Allowed, Fact, Field, Form, Glyph, Hidden, Icon, PageHeader, Panel, RetryButton, StatusBadge, Time,
    status_class, wait_reason,
};
use crate::ui::format;
use crate::ui::live::{Live, Snapshot, live_page};
use crate::ui::paths::{self, Listing};
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

#[server(prefix = "/console", endpoint = "delivery", input = leptos::server_fn::codec::GetUrl)]
async fn load_delivery(id: String) -> Result<Snapshot<DeliveryDetail>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move { Ok(service.delivery(server::id_in_path(&id)?).await?) }).await
}

#[server(prefix = "/console", endpoint = "discard")]
async fn discard_delivery(id: DeliveryId, reason: String) -> Result<Reply, Problem> {
    use crate::outbox::Error;
    use crate::ui::reply::Tone;
    use crate::ui::server;

    server::act(|service| async move {
        match service.discard(id, &reason).await {
            Ok(()) => Ok(Reply::new(Tone::Neutral, format!("Delivery {id} was discarded."))),
            Err(Error::Invalid(why)) => Ok(server::field_errors([("reason", reason, Some(why))])),
            Err(error) => Err(error.into()),
        }
    })
    .await
}

#[component]
pub fn DeliveryPage() -> impl IntoView {
    let id = paths::use_id();
    live_page(
        "Delivery",
        move || load_delivery(id.get()),
        |detail| {
            // A link to another delivery keeps the route, but must not keep a half-typed reason.
            let id = move || [detail.read().delivery.id];
            view! { <For each=id key=|id| *id children=move |id| view! { <Detail id detail /> } /> }
                .into_any()
        },
    )
}

#[component]
fn Detail(id: DeliveryId, detail: Memo<DeliveryDetail>) -> impl IntoView {
    let delivery = Memo::new(move |_| detail.read().delivery.clone());
    let status = Memo::new(move |_| delivery.read().status);
    let DeliveryDetail { payload, headers, .. } = detail.get_untracked();
    let headers = (!headers.is_empty()).then(|| {
        let facts = headers.into_iter().map(|(label, value)| view! { <Fact label>{value}</Fact> });
        view! { <Panel title="Headers"><dl class="facts code">{facts.collect_view()}</dl></Panel> }
    });
    view! {
        <PageHeader title=format!("Delivery {id}") parent=("Deliveries", "/deliveries")>
            <StatusBadge status />
            <RetryButton id status />
        </PageHeader>
        <div class="with-side">
            <div class="column">
                <Standing detail />
                <Panel title="Payload">
                    // HTML drops a line break that comes straight after `<pre>`.
                    <pre class="payload" tabindex="0"><code>{payload}</code></pre>
                </Panel>
                {headers}
                <History attempts=Memo::new(move |_| detail.read().attempts.clone()) />
            </div>
            <div class="column">
                <Facts delivery />
                <Show when=move || matches!(status.get(), Status::Pending | Status::Failed)>
                    <Allowed role=Role::Operator>
                        <Discard id />
                    </Allowed>
                </Show>
            </div>
        </div>
    }
    .into_any()
}

/// Says in a sentence where the delivery stands, and why.
#[component]
fn Standing(detail: Memo<DeliveryDetail>) -> impl IntoView {
    let now = Live::get().now;
    let wait = move || detail.read().delivery.wait;
    let text = move || {
        let Delivery { status, destination, .. } = &detail.read().delivery;
        match (status, wait()) {
            (Status::Pending, Some(wait)) => format!("Waiting: {}.", wait_reason(wait, now.get())),
            (Status::Pending, None) => "Waiting.".into(),
            (Status::Success, _) => format!("Confirmed by {destination}."),
            (Status::Failed, _) => "It will not be tried again until you retry it.".into(),
            (Status::Discarded, _) => "A person gave it up.".into(),
        }
    };
    let why =
        move || detail.with(|detail| detail.discard_reason.clone().or(detail.delivery.last_error.clone()));
    let blocker = move || match wait() {
        Some(Wait::Blocked { by }) => Some(paths::delivery(by)),
        _ => None,
    };
    view! {
        <div class=move || format!("callout {}", status_class(detail.read().delivery.status))>
            <strong>{text}</strong>
            <p class="code" hidden=move || why().is_none()>{why}</p>
            <a href=blocker hidden=move || blocker().is_none()>"See the earlier delivery with this key"</a>
        </div>
    }
}

#[component]
fn Facts(delivery: Memo<Delivery>) -> impl IntoView {
    let Delivery { event_id, destination, event_type, key, created_at, .. } = delivery.get_untracked();
    let link = |text: String, listing: Listing| view! { <a href=listing.href()>{text}</a> }.into_any();
    let event_type = link(event_type.clone(), Listing { event_type, ..Listing::default() });
    let destination = link(destination.clone(), Listing { destination, ..Listing::default() });
    let key =
        key.map_or("None, so it keeps no order".into_any(), |key| link(key.clone(), Listing::of_key(key)));
    view! {
        <Panel title="Details">
            <dl class="facts">
                <Fact label="Type">{event_type}</Fact>
                <Fact label="Key">{key}</Fact>
                <Fact label="Destination">{destination}</Fact>
                <Fact label="Retries">{move || delivery.read().retry_count}</Fact>
                <Fact label="Created"><Time at=move || Some(created_at) /></Fact>
                <Fact label="Last attempt"><Time at=move || delivery.read().last_attempt_at /></Fact>
                <Fact label="Event id"><code>{event_id.to_string()}</code></Fact>
            </dl>
        </Panel>
    }
}

#[component]
fn History(attempts: Memo<Vec<Attempt>>) -> impl IntoView {
    view! {
        <Panel title="Attempts">
            <ol class="timeline">
                <For
                    each=move || attempts.get()
                    key=|attempt| (attempt.at, attempt.outcome as u8)
                    children=|attempt| view! { <HistoryEntry attempt /> }
                />
            </ol>
            <p class="hint padded" hidden=move || !attempts.read().is_empty()>"None has ended yet."</p>
        </Panel>
    }
}

#[component]
fn HistoryEntry(attempt: Attempt) -> impl IntoView {
    let Attempt { at, outcome, relay, duration_ms, error } = attempt;
    let (class, glyph, label) = match outcome {
        Outcome::Delivered => ("success", Glyph::Check, "Delivered"),
        Outcome::Error => ("retried", Glyph::Close, "Attempt failed"),
        Outcome::Rejected => ("retried", Glyph::Slash, "Refused for good"),
        Outcome::Unavailable => ("discarded", Glyph::Pause, "Destination down"),
        Outcome::ManualRetry => ("pending", Glyph::Person, "Retried by a person"),
    };
    let duration = duration_ms.map(|ms| if ms < 1.0 { "<1 ms".into() } else { format!("{} ms", ms as u32) });
    let circumstances = [Some(format::clock(at) + " UTC"), duration, relay]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" · ");
    view! {
        <li class=class>
            <span class="emblem">
                <Icon glyph />
            </span>
            <strong>{label}</strong>
            <span class="hint">{circumstances}</span>
            <Time at=move || Some(at) />
            {error.map(|error| view! { <p class="code">{error}</p> })}
        </li>
    }
    .into_any()
}

#[component]
fn Discard(id: DeliveryId) -> impl IntoView {
    view! {
        <Panel title="Give it up">
            <Form action=DiscardDelivery::PATH class="stack padded">
                <p class="hint">"It will never be delivered, and later events with its key go ahead."</p>
                <Hidden name="id" value=id.to_string() />
                <Field name="reason" label="Reason" />
                <button class="button">"Discard 1 delivery"</button>
            </Form>
        </Panel>
    }
}
