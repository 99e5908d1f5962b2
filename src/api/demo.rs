use axum::Json;
use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::problem::{Body, Problem, Segment};
use crate::model::{Arrival, DemoState, Fault, FaultMode, Page};
use crate::service::Service;

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(show_demo))
        .routes(routes!(set_fault))
        .routes(routes!(damage_data))
        .routes(routes!(list_arrivals, receive_webhook))
}

/// Read the fault switches, and the progress of the latest run of made-up events
#[utoipa::path(get, path = "/api/v1/demo", tag = "demo", responses((status = OK, body = DemoState)))]
async fn show_demo(service: Service) -> Result<Json<DemoState>, Problem> {
    Ok(Json(service.demo_state()?))
}

#[derive(Deserialize, ToSchema)]
struct FaultSetting {
    mode: FaultMode,
}

/// Set a destination's fault switch
#[utoipa::path(
    put, path = "/api/v1/demo/faults/{destination}", tag = "demo",
    params(("destination" = String, Path)), request_body = FaultSetting, responses((status = OK, body = Fault)),
)]
async fn set_fault(
    service: Service,
    Segment(destination): Segment<String>,
    Body(FaultSetting { mode }): Body<FaultSetting>,
) -> Result<Json<Fault>, Problem> {
    service.set_fault(&destination, mode).await?;
    Ok(Json(Fault { destination, mode }))
}

/// Change data behind the outbox's back, for reconciliation to find, and say how
#[utoipa::path(post, path = "/api/v1/demo/damage", tag = "demo", responses((status = OK, body = Page<String>)))]
async fn damage_data(service: Service) -> Result<Json<Page<String>>, Problem> {
    Ok(Json(Page { items: service.damage().await?, next_cursor: None }))
}

/// Take any webhook
#[utoipa::path(
    post, path = "/api/v1/demo/receiver", tag = "demo", request_body = Object, responses((status = NO_CONTENT)),
)]
async fn receive_webhook(service: Service, headers: HeaderMap, body: Bytes) -> Result<StatusCode, Problem> {
    let event_type = headers.get("ce-type").and_then(|value| value.to_str().ok()).unwrap_or_default();
    service.demo_receiver()?.take(event_type.to_owned(), headers.contains_key("webhook-signature"), &body);
    Ok(StatusCode::NO_CONTENT)
}

/// List the latest webhooks that were taken, newest first
#[utoipa::path(get, path = "/api/v1/demo/receiver", tag = "demo", responses((status = OK, body = Page<Arrival>)))]
async fn list_arrivals(service: Service) -> Result<Json<Page<Arrival>>, Problem> {
    Ok(Json(Page { items: service.demo_receiver()?.latest(), next_cursor: None }))
}
