use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;

use super::output::{Output, Paging, or_dash, table, time, word};
use super::zone;
use crate::format::count;
use crate::model::{
    Delivery, DeliveryFilter, DeliveryId, DestinationState, EventId, Stats, Step, TimeZone, read_clock,
};
use crate::service::Service;

pub(super) async fn status(service: &Service, output: Output) -> Result<()> {
    service.check_captures().await?;
    let overview = service.current_overview().await?;
    let Stats { pending, success, failed, discarded, unrouted, .. } = overview.stats;
    let counts = format!(
        "{failed} FAILED, {pending} PENDING, {success} SUCCESS, {discarded} DISCARDED, {unrouted} unrouted"
    );
    let rows = overview.destinations.iter().map(|state| {
        let [failed, pending, success] = [state.failed, state.pending, state.success].map(|n| n.to_string());
        [
            state.name.clone(),
            state.kind.clone(),
            failed,
            pending,
            success,
            time(state.oldest_pending_at),
            condition(state),
        ]
    });
    let titles = ["DESTINATION", "KIND", "FAILED", "PENDING", "SUCCESS", "WAITING SINCE", "STATE"];
    let lines = [counts]
        .into_iter()
        .chain(overview.complaints.clone())
        .chain(overview.broken_captures.clone())
        .chain([String::new()])
        .chain(table(titles, rows));
    output.print(&json!({ "stats": overview.stats, "destinations": overview.destinations }), lines);
    Ok(())
}

pub(super) async fn captures(service: &Service, output: Output) -> Result<()> {
    service.check_captures().await?;
    let tables = service.captures().await?;
    let rows = tables.iter().map(|one| {
        let events = if one.is_outbox { "its rows".to_owned() } else { one.events() };
        let state = if one.snapshot_ended_at.is_some() { "done" } else { "so far" };
        let snapshot = one.snapshot_began_at.map(|_| format!("{} {state}", one.snapshot_rows));
        [
            one.table.clone(),
            events,
            time(one.created_at),
            or_dash(snapshot),
            if one.problem.is_some() { "broken" } else { "working" }.to_owned(),
        ]
    });
    let problems = Vec::from_iter(
        tables.iter().filter_map(|one| Some(format!("{}: {}", one.table, one.problem.as_ref()?))),
    );
    let mut lines = table(["TABLE", "EVENTS", "SINCE", "SNAPSHOT", "STATE"], rows);
    lines.extend(problems.iter().flat_map(|problem| [String::new(), problem.clone()]));
    output.print(&json!({ "items": tables, "next_cursor": null }), lines);
    ensure!(
        problems.is_empty(),
        "{} missed changes.",
        count(problems.len() as i64, "captured table has", "captured tables have")
    );
    Ok(())
}

fn condition(state: &DestinationState) -> String {
    match state {
        DestinationState { paused: true, .. } => "paused".into(),
        DestinationState { retired: true, .. } => "retired".into(),
        DestinationState { awaits_upgrade: true, .. } => "waits for an upgraded relay".into(),
        DestinationState { relays: 0, .. } => "no relay".into(),
        DestinationState { outage: Some(outage), .. } => format!("down: {}", outage.error),
        DestinationState { unapplied: count @ 1.., .. } => format!("{count} published but not applied"),
        _ => "running".into(),
    }
}

#[derive(Args)]
pub(super) struct Filter {
    /// Only those that are PENDING, SUCCESS, FAILED or DISCARDED
    #[arg(long)]
    status: Option<String>,
    /// Only those for this destination
    #[arg(long, value_name = "NAME")]
    destination: Option<String>,
    /// Only those of this event type
    #[arg(long = "type", value_name = "TYPE")]
    event_type: Option<String>,
    /// Only those with this key
    #[arg(long)]
    key: Option<String>,
    /// Only those of this event
    #[arg(long, value_name = "UUID")]
    event_id: Option<String>,
    /// Only those created at or after this time, such as "2026-03-01 09:30". It is local unless it has an offset
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// Only those created before this time. A date is its start, unless --from is that date too
    #[arg(long, value_name = "TIME")]
    to: Option<String>,
    /// Only those with this text in an error
    #[arg(long, value_name = "TEXT")]
    error: Option<String>,
    /// Only those whose payload has this value, such as order_id:42
    #[arg(long, value_name = "FIELD:VALUE")]
    payload: Option<String>,
    /// Only those in this group of failures
    #[arg(long)]
    cause: Option<String>,
    /// Only those whose receipt is awaited, overdue, applied, superseded or given_up
    #[arg(long, value_name = "STATUS")]
    receipt: Option<String>,
}

impl Filter {
    pub(super) fn parse(self) -> Result<DeliveryFilter> {
        let Self { status, destination, event_type, key, event_id, from, to, error, payload, cause, receipt } =
            self;
        // A form's To takes in a whole day. A command does not, so that `discard` never matches more than the API would.
        let before = to.as_deref().and_then(read_clock).filter(|_| from != to).map(|clock| clock.to_string());
        let to = before.or(to);
        let typed = [("--from", &from), ("--to", &to)]
            .map(|(flag, time)| (flag, time.as_deref().unwrap_or_default()));
        let zone = zone::for_reading(&typed.map(|(_, time)| time))?;
        let [start, end] = zone.qualify_range(typed).map_err(anyhow::Error::msg)?;
        let (from, to) = (from.and(Some(start)), to.and(Some(end)));
        let values =
            [status, destination, event_type, key, event_id, from, to, error, payload, cause, receipt];
        let mut filter = DeliveryFilter::default();
        for (name, value) in DeliveryFilter::PARAMETERS.into_iter().zip(values) {
            let Some(value) = value else { continue };
            // A script's unset variable must not widen what is discarded.
            ensure!(!value.is_empty(), "--{} is empty.", name.replace('_', "-"));
            filter.set(name, &value).map_err(anyhow::Error::msg)?;
        }
        Ok(filter)
    }
}

#[derive(Args)]
pub(in crate::runtime) struct List {
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    paging: Paging,
}

pub(super) async fn list(service: &Service, output: Output, List { filter, paging }: List) -> Result<()> {
    let page = service.routed_deliveries(&filter.parse()?, &paging.into()).await?;
    let rows = page.items.iter().map(|delivery| {
        let Delivery { id, destination, event_type, key, created_at, last_error, .. } = delivery.clone();
        [
            id.to_string(),
            standing(delivery),
            destination,
            event_type,
            or_dash(key),
            time(created_at),
            or_dash(last_error),
        ]
    });
    let more = Paging::more(page.next_cursor.as_deref());
    let titles = ["ID", "STATUS", "DESTINATION", "TYPE", "KEY", "CREATED", "ERROR"];
    let backlog = page.has_routing_backlog.then(|| crate::model::Overview::ROUTING_BACKLOG.to_owned());
    output.print(&page, table(titles, rows).into_iter().chain(more).chain(backlog));
    Ok(())
}

/// The status, and for a PENDING delivery why it waits.
fn standing(delivery: &Delivery) -> String {
    match delivery.wait {
        Some(wait) => format!("{} ({})", delivery.status, word(&json!(wait)["reason"])),
        None => delivery.status.to_string(),
    }
}

#[derive(Args)]
pub(in crate::runtime) struct Show {
    /// The delivery's id, from `sendoff list`
    id: DeliveryId,
}

pub(super) async fn show(service: &Service, output: Output, Show { id }: Show) -> Result<()> {
    let detail = service.delivery(id).await?;
    let delivery = &detail.delivery;
    let position = detail.timeline.iter().find_map(|moment| match &moment.step {
        Step::Stored(at) => Some(format!("{}/{}@{}", at.topic, at.partition, at.offset)),
        _ => None,
    });
    let facts = [
        ("Status", Some(standing(delivery))),
        ("Destination", Some(delivery.destination.clone())),
        ("Type", Some(delivery.event_type.clone())),
        ("Key", delivery.key.clone()),
        ("Event id", Some(delivery.event_id.to_string())),
        ("Created", Some(time(delivery.created_at))),
        ("Retries", Some(delivery.retry_count.to_string())),
        ("Last error", delivery.last_error.clone()),
        ("Position", position),
        ("Receipt", delivery.receipt.map(|status| word(&json!(status)))),
        ("Reason", detail.discard_reason.clone()),
    ];
    let facts = facts.into_iter().filter_map(|(label, value)| Some([label.to_owned(), value?]));
    let headers =
        detail.headers.iter().map(|(name, value)| ["Header".to_owned(), format!("{name}: {value}")]);
    let mut lines = table(["Delivery", &id.to_string()], facts.chain(headers));

    lines.push(String::new());
    // JSON has tabs only between its values, so this changes none.
    lines.extend(detail.payload.lines().map(|line| line.replace('\t', "  ")));
    if !detail.attempts.is_empty() {
        let attempts = detail.attempts.iter().map(|attempt| {
            [
                time(attempt.at),
                word(&json!(attempt.outcome)),
                or_dash(attempt.relay.as_ref()),
                or_dash(attempt.error.as_ref()),
            ]
        });
        lines.push(String::new());
        lines.extend(table(["ATTEMPT", "OUTCOME", "RELAY", "ERROR"], attempts));
    }
    output.print(&detail, lines);
    Ok(())
}

#[derive(Args)]
pub(in crate::runtime) struct ShowEvent {
    /// The event's id
    id: EventId,
}

pub(super) async fn event(service: &Service, output: Output, ShowEvent { id }: ShowEvent) -> Result<()> {
    let event = service.event(id).await?;
    let facts = [
        ("Type", event.event_type.clone()),
        ("Key", or_dash(event.key.as_ref())),
        ("Created", time(event.created_at)),
    ];
    let mut lines = table(["Event", &id.to_string()], facts.map(|(label, value)| [label.to_owned(), value]));
    let fates = event.destinations.iter().map(|fate| {
        [
            fate.destination.clone(),
            or_dash(fate.delivery_id),
            or_dash(fate.status.as_ref()),
            fate.explanation(),
        ]
    });
    lines.push(String::new());
    lines.extend(table(["DESTINATION", "DELIVERY", "STATUS", "WHY"], fates));
    output.print(&event, lines);
    Ok(())
}
