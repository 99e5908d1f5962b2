use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;

use super::problem::{Problem, Segment};
use crate::model::{DestinationState, Page};
use crate::outbox;
use crate::service::Service;

pub(super) async fn list(State(service): State<Service>) -> Result<Json<Page<DestinationState>>, Problem> {
    Ok(Json(Page { items: service.current_overview().await?.destinations, next_cursor: None }))
}

pub(super) async fn pause(
    State(service): State<Service>,
    Segment(name): Segment<String>,
) -> Result<StatusCode, Problem> {
    outbox::pause(&service.pool, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub(super) async fn resume(
    State(service): State<Service>,
    Segment(name): Segment<String>,
) -> Result<StatusCode, Problem> {
    outbox::resume(&service.pool, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub(super) async fn retire(
    State(service): State<Service>,
    Segment(name): Segment<String>,
) -> Result<StatusCode, Problem> {
    outbox::retire(&service.pool, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}
