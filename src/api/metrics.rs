//! Prometheus metrics. They are read from the database at each scrape, so all instances give the same.

use std::sync::atomic::AtomicU64;

use axum::http::header;
use axum::response::{IntoResponse, Response};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::model::{DestinationState, Overview, Status};
use crate::service::Service;

const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Gauges = Family<Vec<(&'static str, String)>, Gauge<f64, AtomicU64>>;

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(metrics))
}

/// Read the metrics, in Prometheus's text format
#[utoipa::path(
    get, path = "/metrics", tag = "server",
    responses((status = OK, body = String, content_type = "application/openmetrics-text")),
)]
async fn metrics(service: Service) -> Response {
    let Ok(overview) = service.overview().await else { return database_down() };
    let mut registry = registry(true);
    add_destinations(&mut registry, &overview);
    if service.is_limited() {
        return respond(&registry);
    }

    // What cannot be read is left out, since zero would say that all is well.
    let (incidents, apps) = tokio::join!(service.open_incidents(), service.apps_reading());
    for (name, help, value) in [
        ("unrouted_events", "Events that matched no destination", Some(overview.stats.unrouted)),
        ("inbox_parked_records", "Records that a consumer has set aside for a person", apps.parked),
        (
            "differences",
            "What reconciliation found, and nobody has repaired since",
            Some(overview.differences),
        ),
        ("open_incidents", "Incidents that are not resolved", incidents.ok()),
    ] {
        if let Some(value) = value {
            registry.register(name, help, ConstGauge::new(value));
        }
    }
    respond(&registry)
}

/// The answer to a scrape while the database cannot be read.
pub(super) fn database_down() -> Response {
    respond(&registry(false))
}

fn registry(is_database_up: bool) -> Registry {
    let mut registry = Registry::with_prefix("sendoff");
    let help = "Whether this instance can read its database";
    registry.register("database_up", help, ConstGauge::new(i64::from(is_database_up)));
    registry
}

fn add_destinations(registry: &mut Registry, overview: &Overview) {
    let deliveries = Gauges::default();
    for state in &overview.destinations {
        for (status, count) in [
            (Status::Pending, state.pending),
            (Status::Success, state.success),
            (Status::Failed, state.failed),
            (Status::Discarded, state.discarded),
        ] {
            let labels = vec![("destination", state.name.clone()), ("status", status.to_string())];
            deliveries.get_or_create(&labels).set(count as f64);
        }
    }
    registry.register(
        "deliveries",
        "Deliveries, of which finished ones cover the retention period",
        deliveries,
    );

    let mut add = |name: &str, help: &str, value: &dyn Fn(&DestinationState) -> f64| {
        let gauges = Gauges::default();
        for state in &overview.destinations {
            gauges.get_or_create(&vec![("destination", state.name.clone())]).set(value(state));
        }
        registry.register(name, help, gauges);
    };
    add("oldest_wait_seconds", "How long the oldest PENDING delivery has waited", &|state| {
        state.oldest_pending_at.map_or(0.0, |at| (overview.now - at).as_seconds_f64())
    });
    add("destination_down", "Whether the destination is in an outage", &|state| {
        state.outage.is_some().into()
    });
    add("destination_paused", "Whether a person has paused the destination", &|state| state.paused.into());
    add("unapplied_deliveries", "Deliveries that are published and whose receipt is overdue", &|state| {
        state.unapplied as f64
    });
    add("destination_relays", "Running relays that serve the destination", &|state| state.relays as f64);
}

fn respond(registry: &Registry) -> Response {
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, registry).expect("a String takes any text");
    ([(header::CONTENT_TYPE, CONTENT_TYPE)], text).into_response()
}
