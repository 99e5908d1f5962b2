use axum::Json;
use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::problem::{Body, Problem, Segment};
use super::query::Parameters;
use crate::model::{self, Backfill, LeftOut, Page, PageRequest, PastEvents};
use crate::service::Service;

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(count_past_events))
        .routes(routes!(list_backfills, start_backfill))
        .routes(routes!(list_left_out))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct BackfillRequest {
    /// A time, or `earliest`.
    from: String,
    /// Also sends events after a newer one of their key, with the header `sendoff-out-of-order`.
    #[serde(default)]
    out_of_order: bool,
    /// Sends just the events that earlier backfills and routes left out. It needs `out_of_order`.
    #[serde(default)]
    only_left_out: bool,
}

impl BackfillRequest {
    fn options(&self) -> model::BackfillRequest {
        let Self { out_of_order, only_left_out, .. } = *self;
        model::BackfillRequest { out_of_order, only_left_out, ..Default::default() }
    }
}

/// Count what a backfill would find
#[utoipa::path(
    post, path = "/api/v1/destinations/{name}/backfills/preview", tag = "destinations",
    params(("name" = String, Path)), request_body = BackfillRequest, responses((status = OK, body = PastEvents)),
)]
async fn count_past_events(
    service: Service,
    Segment(name): Segment<String>,
    Body(request): Body<BackfillRequest>,
) -> Result<Json<PastEvents>, Problem> {
    Ok(Json(service.past_events(&name, &request.from, request.options()).await?))
}

/// Send a destination the past events that it takes and has not had
#[utoipa::path(
    post, path = "/api/v1/destinations/{name}/backfills", tag = "destinations",
    params(("name" = String, Path)), request_body = BackfillRequest, responses((status = ACCEPTED, body = Backfill)),
)]
async fn start_backfill(
    service: Service,
    Segment(name): Segment<String>,
    Body(request): Body<BackfillRequest>,
) -> Result<(StatusCode, Json<Backfill>), Problem> {
    Ok((StatusCode::ACCEPTED, Json(service.start_backfill(&name, &request.from, request.options()).await?)))
}

/// List a destination's latest five backfills with their progress, newest first
#[utoipa::path(
    get, path = "/api/v1/destinations/{name}/backfills", tag = "destinations",
    params(("name" = String, Path)), responses((status = OK, body = Page<Backfill>)),
)]
async fn list_backfills(
    service: Service,
    Segment(name): Segment<String>,
) -> Result<Json<Page<Backfill>>, Problem> {
    Ok(Json(Page { items: service.backfills(&name).await?, next_cursor: None }))
}

/// Count and list the events that were left out for a destination as out of order, newest first
#[utoipa::path(
    get, path = "/api/v1/destinations/{name}/left-out", tag = "destinations",
    params(("name" = String, Path), PageRequest), responses((status = OK, body = LeftOut)),
)]
async fn list_left_out(
    service: Service,
    Segment(name): Segment<String>,
    query: Parameters,
) -> Result<Json<LeftOut>, Problem> {
    Ok(Json(service.left_out_events(&name, &query.into_page()?).await?))
}
