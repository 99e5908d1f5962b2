use axum::Json;
use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::problem::{Body, Problem, Segment};
use super::query::Parameters;
use crate::model::{
    Delivery, DeliveryDetail, DeliveryFilter, DeliveryId, EventDetail, EventId, PageRequest, RoutedPage,
    Stats,
};
use crate::service::Service;

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(stats))
        .routes(routes!(list_deliveries))
        .routes(routes!(show_delivery))
        .routes(routes!(retry_delivery))
        .routes(routes!(discard_delivery))
        .routes(routes!(amend_delivery))
        .routes(routes!(show_event))
}

/// Count deliveries by status
#[utoipa::path(get, path = "/api/v1/stats", tag = "deliveries", responses((status = OK, body = Stats)))]
async fn stats(service: Service) -> Result<Json<Stats>, Problem> {
    Ok(Json(service.current_overview().await?.stats))
}

/// List or search deliveries, newest first
#[utoipa::path(
    get, path = "/api/v1/deliveries", tag = "deliveries",
    params(DeliveryFilter, PageRequest), responses((status = OK, body = RoutedPage<Delivery>)),
)]
async fn list_deliveries(
    service: Service,
    mut query: Parameters,
) -> Result<Json<RoutedPage<Delivery>>, Problem> {
    let mut filter = DeliveryFilter::default();
    for name in DeliveryFilter::PARAMETERS {
        let text: String = query.take(name)?.unwrap_or_default();
        filter.set(name, &text).map_err(|why| {
            Problem::new(
                StatusCode::BAD_REQUEST,
                format!("The query parameter `{name}` is not valid: {why}."),
            )
        })?;
    }
    Ok(Json(service.routed_deliveries(&filter, &query.into_page()?).await?))
}

/// Read a delivery with its payload, history and timeline
#[utoipa::path(
    get, path = "/api/v1/deliveries/{id}", tag = "deliveries",
    params(("id" = i64, Path)), responses((status = OK, body = DeliveryDetail)),
)]
async fn show_delivery(
    service: Service,
    Segment(id): Segment<DeliveryId>,
) -> Result<Json<DeliveryDetail>, Problem> {
    Ok(Json(service.delivery(id).await?))
}

/// Give a FAILED delivery a new run
#[utoipa::path(
    post, path = "/api/v1/deliveries/{id}/retry", tag = "deliveries",
    params(("id" = i64, Path)), responses((status = NO_CONTENT)),
)]
async fn retry_delivery(service: Service, Segment(id): Segment<DeliveryId>) -> Result<StatusCode, Problem> {
    service.retry(id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Why something is given up.
#[derive(Deserialize, ToSchema)]
pub(super) struct Reason {
    pub reason: String,
}

/// Give up a FAILED or PENDING delivery
#[utoipa::path(
    post, path = "/api/v1/deliveries/{id}/discard", tag = "deliveries",
    params(("id" = i64, Path)), request_body = Reason, responses((status = NO_CONTENT)),
)]
async fn discard_delivery(
    service: Service,
    Segment(id): Segment<DeliveryId>,
    Body(Reason { reason }): Body<Reason>,
) -> Result<StatusCode, Problem> {
    service.discard(id, &reason).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Correction {
    /// JSON as text, which is sent as it is written.
    payload: String,
    reason: String,
}

/// Give a FAILED delivery a new run with another payload, in its place in its key's line
#[utoipa::path(
    post, path = "/api/v1/deliveries/{id}/amend", tag = "deliveries",
    params(("id" = i64, Path)), request_body = Correction, responses((status = NO_CONTENT)),
)]
async fn amend_delivery(
    service: Service,
    Segment(id): Segment<DeliveryId>,
    Body(Correction { payload, reason }): Body<Correction>,
) -> Result<StatusCode, Problem> {
    service.amend(id, &payload, &reason).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Read an event, and why each destination got it or did not
#[utoipa::path(
    get, path = "/api/v1/events/{id}", tag = "deliveries",
    params(("id" = String, Path, format = Uuid)), responses((status = OK, body = EventDetail)),
)]
async fn show_event(service: Service, Segment(id): Segment<EventId>) -> Result<Json<EventDetail>, Problem> {
    Ok(Json(service.event(id).await?))
}
