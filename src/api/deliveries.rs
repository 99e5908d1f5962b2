use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;

use super::problem::{Body, Problem, Segment};
use super::query::Parameters;
use crate::model::{Delivery, DeliveryDetail, DeliveryFilter, DeliveryId, Page, Stats};
use crate::outbox;
use crate::service::Service;

pub(super) async fn stats(State(service): State<Service>) -> Result<Json<Stats>, Problem> {
    Ok(Json(service.current_overview().await?.stats))
}

pub(super) async fn list(
    State(service): State<Service>,
    mut query: Parameters,
) -> Result<Json<Page<Delivery>>, Problem> {
    let filter = DeliveryFilter {
        status: query.take("status")?,
        destination: query.take("destination")?,
        event_type: query.take("type")?,
        key: query.take("key")?,
    };
    Ok(Json(outbox::deliveries(&service.pool, &filter, &query.into_page()?).await?))
}

pub(super) async fn detail(
    State(service): State<Service>,
    Segment(id): Segment<DeliveryId>,
) -> Result<Json<DeliveryDetail>, Problem> {
    Ok(Json(outbox::delivery(&service.pool, id).await?))
}

pub(super) async fn retry(
    State(service): State<Service>,
    Segment(id): Segment<DeliveryId>,
) -> Result<StatusCode, Problem> {
    outbox::retry(&service.pool, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
pub(super) struct Discard {
    reason: String,
}

pub(super) async fn discard(
    State(service): State<Service>,
    Segment(id): Segment<DeliveryId>,
    Body(Discard { reason }): Body<Discard>,
) -> Result<StatusCode, Problem> {
    outbox::discard(&service.pool, id, &reason).await?;
    Ok(StatusCode::NO_CONTENT)
}
