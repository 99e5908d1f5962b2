use axum::Json;
use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::problem::{Problem, Segment};
use crate::model::{CapturedTable, DestinationState, Page, Throughput};
use crate::service::Service;

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_destinations))
        .routes(routes!(destination_history))
        .routes(routes!(pause_destination))
        .routes(routes!(resume_destination))
        .routes(routes!(retire_destination))
        .routes(routes!(list_captures))
}

/// List destinations with their state and counts
#[utoipa::path(
    get, path = "/api/v1/destinations", tag = "destinations",
    responses((status = OK, body = Page<DestinationState>)),
)]
async fn list_destinations(service: Service) -> Result<Json<Page<DestinationState>>, Problem> {
    Ok(Json(Page { items: service.current_overview().await?.destinations, next_cursor: None }))
}

/// Read a destination's attempts and latency in each minute of the last hour
#[utoipa::path(
    get, path = "/api/v1/destinations/{name}/history", tag = "destinations",
    params(("name" = String, Path)), responses((status = OK, body = Page<Throughput>)),
)]
async fn destination_history(
    service: Service,
    Segment(name): Segment<String>,
) -> Result<Json<Page<Throughput>>, Problem> {
    Ok(Json(Page { items: service.history(&name).await?, next_cursor: None }))
}

/// Stop sending to a destination
#[utoipa::path(
    post, path = "/api/v1/destinations/{name}/pause", tag = "destinations",
    params(("name" = String, Path)), responses((status = NO_CONTENT)),
)]
async fn pause_destination(service: Service, Segment(name): Segment<String>) -> Result<StatusCode, Problem> {
    service.pause(&name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Send to a paused destination again
#[utoipa::path(
    post, path = "/api/v1/destinations/{name}/resume", tag = "destinations",
    params(("name" = String, Path)), responses((status = NO_CONTENT)),
)]
async fn resume_destination(service: Service, Segment(name): Segment<String>) -> Result<StatusCode, Problem> {
    service.resume(&name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Stop routing new events to a destination (admin)
#[utoipa::path(
    post, path = "/api/v1/destinations/{name}/retire", tag = "destinations",
    params(("name" = String, Path)), responses((status = NO_CONTENT)),
)]
async fn retire_destination(service: Service, Segment(name): Segment<String>) -> Result<StatusCode, Problem> {
    service.retire(&name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the tables whose rows become events
#[utoipa::path(
    get, path = "/api/v1/captures", tag = "destinations",
    responses((status = OK, body = Page<CapturedTable>)),
)]
async fn list_captures(service: Service) -> Result<Json<Page<CapturedTable>>, Problem> {
    service.check_captures().await?;
    Ok(Json(Page { items: service.captures().await?, next_cursor: None }))
}
