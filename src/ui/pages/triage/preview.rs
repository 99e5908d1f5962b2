//! The step before a replay: its count, and how carefully to go.

use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use leptos_router::hooks::use_query_map;
use serde::{Deserialize, Serialize};

use crate::model::{Delivery, ReplayAction, ReplayPreview, ReplayRequest};
use crate::ui::components::{DeliveryTable, Field, Form, Hidden, PageHeader, Panel};
use crate::ui::format;
use crate::ui::live::{Snapshot, live_page};
use crate::ui::paths::{self, Listing};
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;
use crate::ui::steady::steady;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    action: ReplayAction,
    /// The request as JSON, which the form sends back. It covers exactly what was counted.
    request: String,
    preview: ReplayPreview,
    sample: Vec<Delivery>,
}

/// `ids` lists the ticked rows, with a comma between them.
#[server(prefix = "/console", endpoint = "replay-preview", input = leptos::server_fn::codec::GetUrl)]
async fn load_preview(action: String, listing: Listing, ids: String) -> Result<Snapshot<Proposal>, Problem> {
    use crate::model::{DeliveryFilter, PageRequest, Status};
    use crate::ui::server;

    server::snapshot(|service| async move {
        let action = serde_json::from_value(action.into()).map_err(|_| Problem::no_such_page())?;
        let mut request = ReplayRequest::new(action, listing.filter()?);
        // With no row ticked, the form sends nothing but the action. That must never mean "all".
        if listing == Listing::default() || !ids.is_empty() {
            request.ids = Some(ids.split_terminator(',').map(server::id_in_path).collect::<Result<_, _>>()?);
        }
        let preview = service.preview_replay(&request).await?;
        let sample = match &request.ids {
            Some(ids) => service.deliveries_by_id(ids).await?,
            None => {
                let usual = if action == ReplayAction::Resend { Status::Success } else { Status::Failed };
                let filter = DeliveryFilter {
                    status: request.filter.status.or(Some(usual)),
                    ..request.filter.clone()
                };
                service.deliveries(&filter, &PageRequest::first(5)).await?.items
            }
        };
        request.as_of = Some(preview.as_of);
        let request = serde_json::to_string(&request).map_err(|_| Problem::Internal)?;
        Ok(Proposal { action, request, preview, sample })
    })
    .await
}

#[server(prefix = "/console", endpoint = "start-replay")]
async fn start_replay(
    request: String,
    trial: Option<u32>,
    rate: u32,
    reason: String,
) -> Result<Reply, Problem> {
    use crate::outbox::Error;
    use crate::ui::server;

    server::act(|service| async move {
        let request: ReplayRequest = serde_json::from_str(&request).map_err(|_| Problem::no_such_page())?;
        let request = ReplayRequest { trial, rate: Some(rate), reason: Some(reason.clone()), ..request };
        match service.start_replay(&request).await {
            Ok(replay) => Ok(Reply { next: Some(format!("/replays/{}", replay.id)), ..Reply::default() }),
            Err(Error::Invalid(why)) => Ok(server::field_errors([("reason", reason, Some(why))])),
            Err(error) => Err(error.into()),
        }
    })
    .await
}

#[component]
pub fn PreviewPage() -> impl IntoView {
    let (action, listing, query) = (paths::use_parameter("action"), Listing::current(), use_query_map());
    let ids = Memo::new(move |_| query.read().get_all("id").unwrap_or_default().join(","));
    live_page("Replay", move || load_preview(action.get(), listing.get(), ids.get()), proposal)
}

fn proposal(proposal: Memo<Proposal>) -> AnyView {
    let sample = steady(move || proposal.get().sample);
    let count = Memo::new(move |_| proposal.read().preview.count);
    let action = Memo::new(move |_| proposal.read().action);
    let deed = move || {
        let verb = match action.get() {
            ReplayAction::Retry => "Retry",
            ReplayAction::Discard => "Discard",
            ReplayAction::Resend => "Resend",
        };
        format!("{verb} {}", format::count(count.get(), "delivery", "deliveries"))
    };
    let warning = Memo::new(move |_| proposal.read().preview.warning.clone());
    let scope = move || match proposal.read().preview.destinations.as_slice() {
        [] => "Nothing that was chosen allows this.".to_owned(),
        names => format!("To {}. Nothing happens until you confirm.", names.join(", ")),
    };
    let is_discard = move || action.get() == ReplayAction::Discard;
    view! {
        <PageHeader title=deed parent=("Failures", "/failures")>
            <p class="subtitle">{scope}</p>
        </PageHeader>
        <div class="with-side confirm-first">
            <div class="column">
                <div class="callout retried" hidden=move || warning.read().is_none()>{move || warning.get()}</div>
                <Show when=move || !sample.read().is_empty()>
                    <Panel title="Chosen deliveries, newest first">
                        <DeliveryTable rows=sample />
                    </Panel>
                </Show>
            </div>
            <Panel title="How to go about it">
                <Form action=StartReplay::PATH class="stack padded">
                    <Hidden name="request" value=move || proposal.get().request />
                    <Show when=move || !is_discard()>
                        <Choice name="trial" label="Try first" unit="" among=&[1, 5, 20, 100] usual=ReplayRequest::DEFAULT_TRIAL />
                    </Show>
                    <Choice name="rate" label="Release" unit=" a second" among=&[1, 10, 50, 200, 1000, 4000] usual=ReplayRequest::DEFAULT_RATE />
                    <Field name="reason" label="Reason" placeholder="For the audit log" />
                    <button class="button primary large" disabled=move || count.get() == 0>{deed}</button>
                    <p class="hint" hidden=is_discard>
                        "The rest follow in key order once the first have succeeded. If failures return, it stops by itself."
                    </p>
                </Form>
            </Panel>
        </div>
    }
    .into_any()
}

#[component]
fn Choice(
    name: &'static str,
    label: &'static str,
    unit: &'static str,
    among: &'static [u32],
    usual: u32,
) -> impl IntoView {
    let option = move |&value: &u32| {
        view! { <option value=value selected=value == usual>{format::number(value.into()) + unit}</option> }
    };
    view! {
        <div class="field">
            <label for=name>{label}</label>
            <select id=name name=name>{among.iter().map(option).collect_view()}</select>
        </div>
    }
    .into_any()
}
