use std::time::Duration;

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::problem::{Body, Problem, Segment};
use super::query::Parameters;
use crate::model::{DestinationState, Page, PageRequest, Trial, Version};
use crate::service::{Error, Saved, Service, key_at_fault};

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(show_destination, define_destination))
        .routes(routes!(preview_definition))
        .routes(routes!(test_definition))
        .routes(routes!(list_versions))
        .routes(routes!(restore_version))
        .routes(routes!(rotate_secret))
}

#[derive(Serialize, ToSchema)]
struct DestinationDetail {
    #[serde(flatten)]
    state: DestinationState,
    /// With `[hidden]` in place of each secret. `None` for a destination that a program declares.
    #[schema(value_type = Option<Object>)]
    definition: Option<Value>,
    /// Set if its filter or template is refused, though an earlier release stored it. Its deliveries wait until it is corrected.
    #[serde(skip_serializing_if = "Option::is_none")]
    mistake: Option<String>,
}

/// Read a destination with its definition
#[utoipa::path(
    get, path = "/api/v1/destinations/{name}", tag = "destinations",
    params(("name" = String, Path)), responses((status = OK, body = DestinationDetail)),
)]
async fn show_destination(
    service: Service,
    Segment(name): Segment<String>,
) -> Result<Json<DestinationDetail>, Problem> {
    let state = service.current_destination(&name).await?;
    let mistake = service.definition_mistake(&name).await?;
    Ok(Json(DestinationDetail { state, definition: service.definition(&name).await?, mistake }))
}

/// Add a destination or replace its definition, which has the keys of the config file's (admin)
#[utoipa::path(
    put, path = "/api/v1/destinations/{name}", tag = "destinations",
    params(("name" = String, Path)), request_body = Object,
    responses((status = CREATED, body = Saved), (status = OK, body = Saved)),
)]
async fn define_destination(
    service: Service,
    Segment(name): Segment<String>,
    Body(content): Body<Value>,
) -> Result<(StatusCode, Json<Saved>), Problem> {
    let saved = service.define(&name, content, None).await.map_err(with_key)?;
    Ok((if saved.is_new { StatusCode::CREATED } else { StatusCode::OK }, Json(saved)))
}

/// See what a definition would make of recent events, and save nothing (admin)
#[utoipa::path(
    post, path = "/api/v1/destinations/{name}/preview", tag = "destinations",
    params(("name" = String, Path)), request_body = Object, responses((status = OK, body = Trial)),
)]
async fn preview_definition(
    service: Service,
    Segment(name): Segment<String>,
    Body(content): Body<Value>,
) -> Result<Json<Trial>, Problem> {
    Ok(Json(service.preview_definition(&name, content).await.map_err(with_key)?))
}

#[derive(Serialize, ToSchema)]
struct ConnectionTest {
    connected: bool,
    detail: String,
}

/// Try a definition's connection, and send no event (admin)
#[utoipa::path(
    post, path = "/api/v1/destinations/{name}/test", tag = "destinations",
    params(("name" = String, Path)), request_body = Object, responses((status = OK, body = ConnectionTest)),
)]
async fn test_definition(
    service: Service,
    Segment(name): Segment<String>,
    Body(content): Body<Value>,
) -> Result<Json<ConnectionTest>, Problem> {
    let outcome = service.test_definition(&name, content).await.map_err(with_key)?;
    Ok(Json(ConnectionTest { connected: outcome.is_ok(), detail: outcome.unwrap_or_else(|why| why) }))
}

/// List a definition's versions with their differences, newest first
#[utoipa::path(
    get, path = "/api/v1/destinations/{name}/versions", tag = "destinations",
    params(("name" = String, Path), PageRequest), responses((status = OK, body = Page<Version>)),
)]
async fn list_versions(
    service: Service,
    Segment(name): Segment<String>,
    query: Parameters,
) -> Result<Json<Page<Version>>, Problem> {
    Ok(Json(service.versions(&name, &query.into_page()?).await?))
}

/// Go back to a version, as a new one (admin)
#[utoipa::path(
    post, path = "/api/v1/destinations/{name}/versions/{version}/restore", tag = "destinations",
    params(("name" = String, Path), ("version" = i32, Path)), responses((status = OK, body = Saved)),
)]
async fn restore_version(
    service: Service,
    Segment((name, version)): Segment<(String, i32)>,
) -> Result<Json<Saved>, Problem> {
    Ok(Json(service.restore(&name, version).await.map_err(with_key)?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Rotation {
    /// For how long the earlier secret signs as well: `24h` unless set, and `30d` at most.
    #[serde(default, with = "humantime_serde")]
    #[schema(value_type = Option<String>)]
    overlap: Option<Duration>,
}

/// Give a webhook a new signing secret. Only this answer holds it (admin)
#[utoipa::path(
    post, path = "/api/v1/destinations/{name}/rotate-secret", tag = "destinations",
    params(("name" = String, Path)), request_body = Rotation, responses((status = OK, body = Saved)),
)]
async fn rotate_secret(
    service: Service,
    Segment(name): Segment<String>,
    Body(Rotation { overlap }): Body<Rotation>,
) -> Result<Json<Saved>, Problem> {
    Ok(Json(service.rotate_secret(&name, overlap).await.map_err(with_key)?))
}

fn with_key(error: Error) -> Problem {
    let key = if let Error::Invalid(why) = &error { key_at_fault(why).map(str::to_owned) } else { None };
    key.into_iter().fold(error.into(), |problem: Problem, key| problem.with("key", key))
}
