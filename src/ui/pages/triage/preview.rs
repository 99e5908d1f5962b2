//! The step before a replay: its count, and how carefully to go.

use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use serde::{Deserialize, Serialize};

use crate::model::{Delivery, ReplayAction, ReplayPreview, ReplayRequest};
use crate::ui::base::local;
use crate::ui::components::{DeliveryTable, Field, Form, Hidden, PageHeader, Panel};
use crate::ui::format;
use crate::ui::live::{Snapshot, use_address, when_known, zone};
use crate::ui::page::live_page;
use crate::ui::paths::{self, Listing};
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;
use crate::ui::steady::steady;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    action: ReplayAction,
    /// What was asked for, to tell a new preview from a later count of the same.
    choice: String,
    /// The request as JSON, which the form sends back. It covers exactly what was counted.
    request: String,
    preview: ReplayPreview,
    sample: Vec<Delivery>,
}

/// The error says what is wrong with the time range of a resend, which the page then asks for.
type Counted = Result<Proposal, String>;

/// `ids` lists the ticked rows, with a comma between them.
#[server(prefix = "/console", endpoint = "replay-preview", input = leptos::server_fn::codec::GetUrl)]
async fn load_preview(action: String, listing: Listing, ids: String) -> Result<Snapshot<Counted>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move {
        let action = serde_json::from_value(action.into()).map_err(|_| Problem::no_such_page())?;
        match propose(&service, action, &listing, &ids).await {
            Err(Problem::Invalid(why) | Problem::TooBroad(why))
                if action == ReplayAction::Resend && ids.is_empty() =>
            {
                Ok(Err(why))
            }
            proposal => proposal.map(Ok),
        }
    })
    .await
}

#[cfg(feature = "ssr")]
async fn propose(
    service: &crate::service::Service,
    action: ReplayAction,
    listing: &Listing,
    ids: &str,
) -> Result<Proposal, Problem> {
    use crate::model::{DeliveryFilter, PageRequest, Status};

    let mut request = ReplayRequest::new(action, listing.filter()?);
    // With no row ticked, the form sends nothing but the action. That must never mean "all".
    if *listing == Listing::default() || !ids.is_empty() {
        request.ids =
            Some(ids.split_terminator(',').map(crate::ui::server::id_in_path).collect::<Result<_, _>>()?);
    }
    let preview = service.preview_replay(&request).await?;
    let sample = match &request.ids {
        Some(ids) => service.deliveries_by_id(ids).await?,
        None => {
            let usual = if action == ReplayAction::Resend { Status::Success } else { Status::Failed };
            let filter =
                DeliveryFilter { status: request.filter.status.or(Some(usual)), ..request.filter.clone() };
            let mut newest = service.deliveries(&filter, &PageRequest::first(5)).await?.items;
            newest.retain(|delivery| preview.destinations.contains(&delivery.destination));
            newest
        }
    };
    let choice = format!("{request:?}");
    (request.as_of, request.at_most) = (Some(preview.as_of), Some(preview.count));
    let request = serde_json::to_string(&request).map_err(|_| Problem::Internal)?;
    Ok(Proposal { action, choice, request, preview, sample })
}

#[server(prefix = "/console", endpoint = "start-replay")]
async fn start_replay(
    request: String,
    trial: Option<u32>,
    rate: u32,
    reason: String,
) -> Result<Reply, Problem> {
    use crate::service::Error;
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
    let (action, listing, ids) =
        (paths::use_parameter("action"), Listing::current(), paths::use_parameters("id"));
    live_page(
        "Replay",
        move || load_preview(action.get(), listing.get(), ids.read().join(",")),
        |counted| {
            let why = Memo::new(move |_| counted.get().err());
            view! {
                <Show when=move || why.read().is_some()><TimeRange why /></Show>
                {when_known(move || counted.get().ok(), proposal, || ().into_any())}
            }
            .into_any()
        },
    )
}

/// Asks from when to resend, and keeps the rest of the search.
#[component]
fn TimeRange(why: Memo<Option<String>>) -> impl IntoView {
    let listing = Listing::current().get_untracked();
    let rest = listing
        .parameters()
        .into_iter()
        .filter(|(name, value)| !["from", "to"].contains(name) && !value.is_empty());
    let rest = rest.map(|(name, value)| view! { <Hidden name value=value.to_owned() /> }).collect_view();
    let times = move || {
        let Listing { from, to, zone, .. } = listing.clone().for_form(&zone());
        view! {
            <Field name="from" label=format!("From ({zone})") placeholder="YYYY-MM-DD hh:mm" first=from />
            <Field name="to" label=format!("To ({zone}), or empty for now") placeholder="YYYY-MM-DD hh:mm" first=to />
            <Hidden name="zone" value=zone />
        }
    };
    view! {
        <PageHeader title="Resend" parent=("Deliveries", "/deliveries") />
        <div class="abreast">
            <Panel title="From when?">
                <form class="stack padded" action=local("/replays/new")>
                    <p class="hint">{why}</p>
                    <Hidden name="action" value="resend" />
                    {rest}
                    {times}
                    <button class="button primary">"Count them"</button>
                </form>
            </Panel>
        </div>
    }
    .into_any()
}

fn proposal(latest: Memo<Proposal>) -> AnyView {
    // What a person has read is what is done, however the deliveries change meanwhile.
    let proposal = Memo::new(move |shown: Option<&Proposal>| {
        let latest = latest.get();
        shown.filter(|shown| shown.choice == latest.choice).cloned().unwrap_or(latest)
    });
    let sample = steady(move || {
        let newer = |row: Delivery| {
            latest.read().sample.iter().find(|other| other.id == row.id).cloned().unwrap_or(row)
        };
        proposal.get().sample.into_iter().map(newer).collect()
    });
    let change = move || {
        let now = latest.read().preview.count;
        (now != proposal.read().preview.count).then(|| {
            format!(
                "{} now. Only what was counted here is acted on. ",
                format::count(now, "matches", "match")
            )
        })
    };
    let left_out = move || {
        proposal.get().preview.left_out.into_iter().map(|line| view! { <p>{line}</p> }).collect_view()
    };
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
    let address = use_address();
    let is_discard = move || action.get() == ReplayAction::Discard;
    view! {
        <PageHeader title=deed parent=("Failures", "/failures")>
            <p class="subtitle">{scope}</p>
        </PageHeader>
        <div class="with-side confirm-first">
            <div class="column">
                <div class="callout retried" hidden=move || warning.read().is_none()>{move || warning.get()}</div>
                <div class="callout discarded" hidden=move || proposal.read().preview.left_out.is_empty()>{left_out}</div>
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
                    <p class="hint" hidden=move || change().is_none()>
                        {change} <a href=local(address) rel="external">"Count again"</a>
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
