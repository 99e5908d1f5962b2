use axum::Json;
use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::problem::{Body, Problem, Segment};
use super::query::Parameters;
use crate::model::{Page, PageRequest, Replay, ReplayId, ReplayPreview, ReplayRequest};
use crate::service::Service;

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_replays, start_replay))
        .routes(routes!(preview_replay))
        .routes(routes!(show_replay))
        .routes(routes!(cancel_replay))
        .routes(routes!(resume_replay))
}

/// List replays, newest first
#[utoipa::path(
    get, path = "/api/v1/replays", tag = "replays",
    params(PageRequest), responses((status = OK, body = Page<Replay>)),
)]
async fn list_replays(service: Service, query: Parameters) -> Result<Json<Page<Replay>>, Problem> {
    Ok(Json(service.replays(&query.into_page()?).await?))
}

/// Count what a replay would cover
#[utoipa::path(
    post, path = "/api/v1/replays/preview", tag = "replays",
    request_body = ReplayRequest, responses((status = OK, body = ReplayPreview)),
)]
async fn preview_replay(
    service: Service,
    Body(request): Body<ReplayRequest>,
) -> Result<Json<ReplayPreview>, Problem> {
    Ok(Json(service.preview_replay(&request).await?))
}

/// Retry, discard or resend many deliveries, a few first and then at a rate
#[utoipa::path(
    post, path = "/api/v1/replays", tag = "replays",
    request_body = ReplayRequest, responses((status = ACCEPTED, body = Replay)),
)]
async fn start_replay(
    service: Service,
    Body(request): Body<ReplayRequest>,
) -> Result<(StatusCode, Json<Replay>), Problem> {
    Ok((StatusCode::ACCEPTED, Json(service.start_replay(&request).await?)))
}

/// Read a replay's progress
#[utoipa::path(
    get, path = "/api/v1/replays/{id}", tag = "replays",
    params(("id" = i64, Path)), responses((status = OK, body = Replay)),
)]
async fn show_replay(service: Service, Segment(id): Segment<ReplayId>) -> Result<Json<Replay>, Problem> {
    Ok(Json(service.replay(id).await?))
}

/// Release no more of a replay
#[utoipa::path(
    post, path = "/api/v1/replays/{id}/cancel", tag = "replays",
    params(("id" = i64, Path)), responses((status = OK, body = Replay)),
)]
async fn cancel_replay(service: Service, Segment(id): Segment<ReplayId>) -> Result<Json<Replay>, Problem> {
    Ok(Json(service.cancel_replay(id).await?))
}

/// Let a replay that stopped itself go on
#[utoipa::path(
    post, path = "/api/v1/replays/{id}/resume", tag = "replays",
    params(("id" = i64, Path)), responses((status = OK, body = Replay)),
)]
async fn resume_replay(service: Service, Segment(id): Segment<ReplayId>) -> Result<Json<Replay>, Problem> {
    Ok(Json(service.resume_replay(id).await?))
}
