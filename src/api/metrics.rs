//! Prometheus metrics. They are read from the database at each scrape, so all instances give the same.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use axum::Extension;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::future::join_all;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::model::{DestinationState, Overview, Place, Status};
use crate::service::Service;

const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// How long one of many databases may keep a scrape waiting.
const READ_LIMIT: Duration = Duration::from_secs(5);

type Labels = Vec<(&'static str, String)>;
type Gauges = Family<Labels, Gauge<f64, AtomicU64>>;

/// What one database has told. What cannot be read is left out, since zero would say that all is well.
#[derive(Default)]
struct Reading {
    /// Empty for a server's only database.
    labels: Labels,
    overview: Option<Overview>,
    unrouted: Option<i64>,
    parked: Option<i64>,
    differences: Option<i64>,
    incidents: Option<i64>,
}

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(metrics))
}

/// Read the metrics, in Prometheus's text format
#[utoipa::path(
    get, path = "/metrics", tag = "server",
    responses((status = OK, body = String, content_type = "application/openmetrics-text")),
)]
async fn metrics(service: Service, Extension(place): Extension<Place>) -> Response {
    let mut services = service.each_database();
    services.retain(|service| place.database.as_ref().is_none_or(|name| *name == service.database.name));
    respond(&join_all(services.into_iter().map(read_in_time)).await)
}

async fn read_in_time(service: Service) -> Reading {
    let name = service.name_among_many();
    let limit = if name.is_some() { READ_LIMIT } else { Duration::MAX };
    let reading = tokio::time::timeout(limit, read(&service)).await.ok().flatten();
    Reading { labels: labels(name), ..reading.unwrap_or_default() }
}

async fn read(service: &Service) -> Option<Reading> {
    let overview = service.overview().await.ok()?;
    if service.is_limited() {
        return Some(Reading { overview: Some(overview), ..Reading::default() });
    }
    let (incidents, apps) = tokio::join!(service.open_incidents(), service.apps_reading());
    let (unrouted, differences) = (Some(overview.stats.unrouted), Some(overview.differences));
    let (parked, incidents) = (apps.parked, incidents.ok());
    Some(Reading {
        labels: Labels::new(),
        overview: Some(overview),
        unrouted,
        parked,
        differences,
        incidents,
    })
}

fn labels(database: Option<&str>) -> Labels {
    database.map(|name| ("database", name.to_owned())).into_iter().collect()
}

/// The answer to a scrape while the database that keeps the tokens cannot be read.
pub(super) fn database_down(name: Option<&str>) -> Response {
    respond(&[Reading { labels: labels(name), ..Reading::default() }])
}

fn add_totals(registry: &mut Registry, readings: &[Reading]) {
    let mut add = |name: &str, help: &str, value: fn(&Reading) -> Option<i64>| {
        let known =
            Vec::from_iter(readings.iter().filter_map(|reading| Some((&reading.labels, value(reading)?))));
        match known[..] {
            [] => {}
            [(labels, value)] if labels.is_empty() => registry.register(name, help, ConstGauge::new(value)),
            _ => {
                let gauges = Family::<Labels, Gauge>::default();
                known.iter().for_each(|(labels, value)| _ = gauges.get_or_create(labels).set(*value));
                registry.register(name, help, gauges);
            }
        }
    };
    add("database_up", "Whether this instance can read its database", |it| {
        Some(it.overview.is_some().into())
    });
    add("unrouted_events", "Events that matched no destination", |it| it.unrouted);
    add("inbox_parked_records", "Records that a consumer has set aside for a person", |it| it.parked);
    add("differences", "What reconciliation found, and nobody has repaired since", |it| it.differences);
    add("open_incidents", "Incidents that are not resolved", |it| it.incidents);
}

fn add_destinations(registry: &mut Registry, readings: &[Reading]) {
    let mut states = Vec::new();
    for (reading, overview) in
        readings.iter().filter_map(|reading| Some((reading, reading.overview.as_ref()?)))
    {
        let labels =
            |state: &DestinationState| [&reading.labels[..], &[("destination", state.name.clone())]].concat();
        states.extend(overview.destinations.iter().map(|state| (labels(state), overview, state)));
    }
    let deliveries = Gauges::default();
    for (labels, _, state) in &states {
        for (status, count) in [
            (Status::Pending, state.pending),
            (Status::Success, state.success),
            (Status::Failed, state.failed),
            (Status::Discarded, state.discarded),
        ] {
            deliveries
                .get_or_create(&[&labels[..], &[("status", status.to_string())]].concat())
                .set(count as f64);
        }
    }
    registry.register(
        "deliveries",
        "Deliveries, of which finished ones cover the retention period",
        deliveries,
    );

    let mut add = |name: &str, help: &str, value: fn(&Overview, &DestinationState) -> f64| {
        let gauges = Gauges::default();
        states.iter().for_each(|(labels, overview, state)| {
            _ = gauges.get_or_create(labels).set(value(overview, state))
        });
        registry.register(name, help, gauges);
    };
    add("oldest_wait_seconds", "How long the oldest PENDING delivery has waited", |overview, state| {
        state.oldest_pending_at.map_or(0.0, |at| (overview.now - at).as_seconds_f64())
    });
    add("destination_down", "Whether the destination is in an outage", |_, state| {
        state.outage.is_some().into()
    });
    add("destination_paused", "Whether a person has paused the destination", |_, state| state.paused.into());
    add("unapplied_deliveries", "Deliveries that are published and whose receipt is overdue", |_, state| {
        state.unapplied as f64
    });
    add("destination_relays", "Running relays that serve the destination", |_, state| state.relays as f64);
}

fn respond(readings: &[Reading]) -> Response {
    let mut registry = Registry::with_prefix("sendoff");
    add_totals(&mut registry, readings);
    if readings.iter().any(|reading| reading.overview.is_some()) {
        add_destinations(&mut registry, readings);
    }
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry).expect("a String takes any text");
    ([(header::CONTENT_TYPE, CONTENT_TYPE)], text).into_response()
}
