use axum::Json;
use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::deliveries::Reason;
use super::problem::{Body, Problem, Segment};
use super::query::Parameters;
use crate::model::{InboxSite, InboxStatus, Page, PageRequest, ParkedId, ParkedRecord, Retried};
use crate::service::Service;

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_inboxes))
        .routes(routes!(list_parked_records))
        .routes(routes!(retry_parked_record))
        .routes(routes!(discard_parked_record))
}

/// Count the parked records at each site
#[utoipa::path(get, path = "/api/v1/inbox", tag = "inbox", responses((status = OK, body = Page<InboxStatus>)))]
async fn list_inboxes(service: Service) -> Result<Json<Page<InboxStatus>>, Problem> {
    Ok(Json(Page { items: service.inboxes().await?, next_cursor: None }))
}

/// List parked records, newest first
#[utoipa::path(
    get, path = "/api/v1/inbox/{site}/records", tag = "inbox",
    params(("site" = InboxSite, Path), PageRequest), responses((status = OK, body = Page<ParkedRecord>)),
)]
async fn list_parked_records(
    service: Service,
    Segment(site): Segment<InboxSite>,
    query: Parameters,
) -> Result<Json<Page<ParkedRecord>>, Problem> {
    Ok(Json(service.parked_records(site, &query.into_page()?).await?))
}

/// Have a parked record's consumer try it again
#[utoipa::path(
    post, path = "/api/v1/inbox/{site}/records/{id}/retry", tag = "inbox",
    params(("site" = InboxSite, Path), ("id" = i64, Path)), responses((status = OK, body = Retried)),
)]
async fn retry_parked_record(
    service: Service,
    Segment((site, id)): Segment<(InboxSite, ParkedId)>,
) -> Result<Json<Retried>, Problem> {
    Ok(Json(service.retry_parked(site, id).await?))
}

/// Give up a parked record
#[utoipa::path(
    post, path = "/api/v1/inbox/{site}/records/{id}/discard", tag = "inbox",
    params(("site" = InboxSite, Path), ("id" = i64, Path)), request_body = Reason,
    responses((status = NO_CONTENT)),
)]
async fn discard_parked_record(
    service: Service,
    Segment((site, id)): Segment<(InboxSite, ParkedId)>,
    Body(Reason { reason }): Body<Reason>,
) -> Result<StatusCode, Problem> {
    service.discard_parked(site, id, &reason).await?;
    Ok(StatusCode::NO_CONTENT)
}
