use axum::Json;
use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::problem::{Body, Problem, Segment};
use crate::api::query::Parameters;
use crate::apps::mileage::model::{Policy, PolicyDraft};
use crate::model::{Page, PageRequest};
use crate::service::Service;

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_policies, add_policy))
        .routes(routes!(list_policy_versions, add_policy_version))
        .routes(routes!(end_policy))
}

type Saved = Result<(StatusCode, Json<Policy>), Problem>;

/// List the latest version of each policy
#[utoipa::path(
    get, path = "/api/v1/mileage/policies", tag = "mileage",
    params(PageRequest), responses((status = OK, body = Page<Policy>)),
)]
async fn list_policies(service: Service, query: Parameters) -> Result<Json<Page<Policy>>, Problem> {
    Ok(Json(service.policies(&query.into_page()?).await?))
}

/// Add a policy, which subscribes the mileage destination to its event type
#[utoipa::path(
    post, path = "/api/v1/mileage/policies", tag = "mileage",
    request_body = PolicyDraft, responses((status = CREATED, body = Policy)),
)]
async fn add_policy(service: Service, Body(draft): Body<PolicyDraft>) -> Saved {
    Ok((StatusCode::CREATED, Json(service.save_policy(None, &draft).await?)))
}

/// List a policy's versions, latest first
#[utoipa::path(
    get, path = "/api/v1/mileage/policies/{id}/versions", tag = "mileage",
    params(("id" = i64, Path), PageRequest), responses((status = OK, body = Page<Policy>)),
)]
async fn list_policy_versions(
    service: Service,
    Segment(id): Segment<i64>,
    query: Parameters,
) -> Result<Json<Page<Policy>>, Problem> {
    Ok(Json(service.policy_versions(id, &query.into_page()?).await?))
}

/// Change a policy by adding a version
#[utoipa::path(
    post, path = "/api/v1/mileage/policies/{id}/versions", tag = "mileage",
    params(("id" = i64, Path)), request_body = PolicyDraft, responses((status = CREATED, body = Policy)),
)]
async fn add_policy_version(
    service: Service,
    Segment(id): Segment<i64>,
    Body(draft): Body<PolicyDraft>,
) -> Saved {
    Ok((StatusCode::CREATED, Json(service.save_policy(Some(id), &draft).await?)))
}

/// End a policy now
#[utoipa::path(
    post, path = "/api/v1/mileage/policies/{id}/end", tag = "mileage",
    params(("id" = i64, Path)), responses((status = OK, body = Policy)),
)]
async fn end_policy(service: Service, Segment(id): Segment<i64>) -> Result<Json<Policy>, Problem> {
    Ok(Json(service.end_policy(id).await?))
}
