use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use crate::format::wait_reason;
use crate::model::{Delivery, DeliveryDetail, DeliveryId, Outcome, ReceiptStatus, Role, Status, Wait};
use crate::ui::base::local;
use crate::ui::components::{
    Allowed, Fact, Field, Form, Hidden, PageHeader, Panel, RetryButton, StatusBadge, Time, Timeline,
    is_limited, sees_data, status_class,
};
use crate::ui::live::{Live, Snapshot};
use crate::ui::page::live_page;
use crate::ui::paths::{self, Listing};
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

/// The mark of a payload that is erased or hidden is shorter, and so always reaches an open page.
const LARGE_PAYLOAD_BYTES: usize = 1024;

/// A payload may be a megabyte. A large one is left out for a page that `has_payload` already.
#[server(prefix = "/console", endpoint = "delivery", input = leptos::server_fn::codec::GetUrl)]
async fn load_delivery(
    id: String,
    #[server(default)] has_payload: bool,
) -> Result<Snapshot<DeliveryDetail>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move {
        let mut detail = service.delivery(server::id_in_path(&id)?).await?;
        if has_payload && detail.payload.len() > LARGE_PAYLOAD_BYTES {
            detail.payload.clear();
        }
        detail.amendments = Vec::from_iter(detail.amendments.pop());
        for amendment in &mut detail.amendments {
            amendment.payload = crate::format::shortened(std::mem::take(&mut amendment.payload));
        }
        Ok(detail)
    })
    .await
}

#[server(prefix = "/console", endpoint = "discard")]
async fn discard_delivery(id: DeliveryId, reason: String) -> Result<Reply, Problem> {
    use crate::service::Error;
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

#[server(prefix = "/console", endpoint = "give-up-receipt")]
async fn give_up_receipt(id: DeliveryId, reason: String) -> Result<Reply, Problem> {
    use crate::service::Error;
    use crate::ui::reply::Tone;
    use crate::ui::server;

    server::act(|service| async move {
        match service.give_up_receipt(id, &reason).await {
            Ok(()) => Ok(Reply::new(Tone::Neutral, format!("The receipt of delivery {id} was given up."))),
            Err(Error::Invalid(why)) => Ok(server::field_errors([("reason", reason, Some(why))])),
            Err(error) => Err(error.into()),
        }
    })
    .await
}

/// The delivery whose large payload is on the page.
#[derive(Clone, Copy)]
struct Shown(StoredValue<Option<DeliveryId>>);

#[component]
pub fn DeliveryPage() -> impl IntoView {
    let id = paths::use_id();
    let shown = StoredValue::new(None);
    provide_context(Shown(shown));
    live_page(
        "Delivery",
        move || {
            load_delivery(id.get(), shown.get_value().is_some_and(|shown| id.read().parse() == Ok(shown)))
        },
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
    let payload = Memo::new(move |before: Option<&String>| match (&detail.read().payload, before) {
        (left_out, Some(before)) if left_out.is_empty() => before.clone(),
        (payload, _) => payload.clone(),
    });
    let amended = Memo::new(move |_| Some(detail.read().amendments.last()?.payload.clone()));
    let Shown(shown) = expect_context();
    Effect::new(move || shown.set_value((payload.read().len() > LARGE_PAYLOAD_BYTES).then_some(id)));
    on_cleanup(move || _ = shown.try_update_value(|shown| shown.take_if(|shown| *shown == id)));
    let headers = Memo::new(move |_| detail.read().headers.clone());
    let headers = move || {
        let facts = headers.get().into_iter().map(|(label, value)| view! { <Fact label>{value}</Fact> });
        (facts.len() > 0).then(
            || view! { <Panel title="Headers"><dl class="facts code">{facts.collect_view()}</dl></Panel> },
        )
    };
    view! {
        <PageHeader title=format!("Delivery {id}") parent=("Deliveries", "/deliveries")>
            <StatusBadge status />
            <RetryButton id status />
        </PageHeader>
        <div class="with-side">
            <div class="column">
                <Standing detail />
                <Timeline moments=Memo::new(move |_| detail.read().timeline.clone()) />
                <Panel title="Payload">
                    // HTML drops a line break that comes straight after `<pre>`.
                    <pre class="payload" tabindex="0"><code>{payload}</code></pre>
                </Panel>
                <Show when=move || amended.read().is_some()>
                    <Panel title="As amended">
                        <pre class="payload" tabindex="0"><code>{amended}</code></pre>
                    </Panel>
                </Show>
                {headers}
            </div>
            <div class="column">
                <Facts delivery />
                <Show when=move || status.get() == Status::Failed>
                    <Allowed role=Role::Operator>
                        <Panel title="Correct it">
                            <div class="stack padded">
                                <p class="hint">"Send a corrected payload in its place, ahead of later events with its key."</p>
                                <a class="button" href=local(format!("{}/amend", paths::delivery(id)))>"Amend…"</a>
                            </div>
                        </Panel>
                    </Allowed>
                </Show>
                <Show when=move || matches!(status.get(), Status::Pending | Status::Failed)>
                    <Allowed role=Role::Operator>
                        <Discard id status />
                    </Allowed>
                </Show>
                <Show when=move || is_unapplied(&delivery.read())>
                    <Allowed role=Role::Operator>
                        <Unapplied id />
                    </Allowed>
                </Show>
            </div>
        </div>
    }
    .into_any()
}

fn is_unapplied(delivery: &Delivery) -> bool {
    (delivery.status, delivery.receipt) == (Status::Success, Some(ReceiptStatus::Overdue))
}

/// Says in a sentence where the delivery stands, and why.
#[component]
fn Standing(detail: Memo<DeliveryDetail>) -> impl IntoView {
    let now = Live::get().now;
    let wait = move || detail.read().delivery.wait;
    let has_arrived =
        move || detail.read().attempts.iter().any(|attempt| attempt.outcome == Outcome::Delivered);
    let text = move || {
        let Delivery { status, destination, receipt, .. } = &detail.read().delivery;
        match (status, wait()) {
            (Status::Pending, Some(wait)) => format!("Waiting: {}.", wait_reason(wait, now.get())),
            (Status::Pending, None) => "Waiting.".into(),
            (Status::Success, _) => match receipt {
                Some(ReceiptStatus::Overdue) => format!("Published to {destination}, but not applied."),
                Some(ReceiptStatus::Applied) => format!("Confirmed by {destination}, and applied."),
                _ => format!("Confirmed by {destination}."),
            },
            (Status::Failed, _) => "It will not be tried again until you retry it.".into(),
            (Status::Discarded, _) if has_arrived() => {
                format!("A person gave it up, but it was already on its way, and {destination} confirmed it.")
            }
            (Status::Discarded, _) => "A person gave it up.".into(),
        }
    };
    let why =
        move || detail.with(|detail| detail.discard_reason.clone().or(detail.delivery.last_error.clone()));
    let blocker = move || match wait() {
        Some(Wait::Blocked { by }) => Some(paths::delivery(by)),
        _ => None,
    };
    let class = move || match &detail.read().delivery {
        delivery if is_unapplied(delivery) => status_class(Status::Failed),
        delivery => status_class(delivery.status),
    };
    view! {
        <div class=move || format!("callout {}", class())>
            <strong>{text}</strong>
            <p class="code" hidden=move || why().is_none()>{why}</p>
            <a href=local(blocker) hidden=move || blocker().is_none()>"See the earlier delivery with this key"</a>
        </div>
    }
}

#[component]
fn Facts(delivery: Memo<Delivery>) -> impl IntoView {
    let Delivery { event_id, destination, event_type, key, created_at, .. } = delivery.get_untracked();
    let link = |text: String, listing: Listing| view! { <a href=local(listing.href())>{text}</a> }.into_any();
    let event_type = link(event_type.clone(), Listing { event_type, ..Listing::default() });
    let destination = view! { <a href=local(paths::destination(&destination))>{destination.clone()}</a> };
    let key = match key {
        None => "None, so it keeps no order".into_any(),
        Some(key) if sees_data() => link(key.clone(), Listing::of_key(key)),
        Some(hidden) => hidden.into_any(),
    };
    view! {
        <Panel title="Details">
            <dl class="facts">
                <Fact label="Type">{event_type}</Fact>
                <Fact label="Key">{key}</Fact>
                <Fact label="Destination">{destination}</Fact>
                <Fact label="Retries">{move || delivery.read().retry_count}</Fact>
                <Fact label="Created"><Time at=move || Some(created_at) /></Fact>
                <Fact label="Last attempt"><Time at=move || delivery.read().last_attempt_at /></Fact>
                <Fact label="Event id"><a href=local((!is_limited()).then(|| paths::event(event_id)))><code>{event_id.to_string()}</code></a></Fact>
            </dl>
        </Panel>
    }
}

#[component]
fn Discard(id: DeliveryId, status: Memo<Status>) -> impl IntoView {
    let hint = move || match status.get() {
        Status::Failed => "It will never be delivered, and later events with its key go ahead.",
        _ => {
            "No new attempt is made, and later events with its key go ahead. An attempt that is under way may still \
             arrive, and this page then says so."
        }
    };
    view! {
        <Panel title="Give it up">
            <Form action=DiscardDelivery::PATH class="stack padded">
                <p class="hint">{hint}</p>
                <Hidden name="id" value=id.to_string() />
                <Field name="reason" label="Reason" />
                <button class="button">"Discard 1 delivery"</button>
            </Form>
        </Panel>
    }
}

#[component]
fn Unapplied(id: DeliveryId) -> impl IntoView {
    let resend = paths::with_query("/replays/new", &[("action", "resend"), ("id", &id.to_string())]);
    view! {
        <Panel title="No receipt">
            <div class="stack padded">
                <p class="hint">
                    "See first whether the consumer is running, and whether it has parked the record. If it skipped the record, send it again."
                </p>
                <a class="button" href=local(resend)>"Resend…"</a>
            </div>
            <Form action=GiveUpReceipt::PATH class="stack padded">
                <p class="hint">"Or stop waiting. The event may never have taken effect."</p>
                <Hidden name="id" value=id.to_string() />
                <Field name="reason" label="Reason" />
                <button class="button">"Give up 1 receipt"</button>
            </Form>
        </Panel>
    }
    .into_any()
}
