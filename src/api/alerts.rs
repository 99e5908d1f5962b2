use axum::Json;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::problem::Problem;
use super::query::Parameters;
use crate::model::{AlertChannel, AlertTest, Incident, Page, PageRequest};
use crate::service::Service;

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_incidents))
        .routes(routes!(list_alert_channels))
        .routes(routes!(test_alert_channels))
}

/// List incidents with their messages, newest first
#[utoipa::path(
    get, path = "/api/v1/incidents", tag = "alerts",
    params(("open" = Option<bool>, Query, description = "Only the open ones, or only the resolved"), PageRequest),
    responses((status = OK, body = Page<Incident>)),
)]
async fn list_incidents(service: Service, mut query: Parameters) -> Result<Json<Page<Incident>>, Problem> {
    let is_open = query.take("open")?;
    Ok(Json(service.incidents(is_open, &query.into_page()?).await?))
}

/// List the channels that alerts go to
#[utoipa::path(
    get, path = "/api/v1/alert-channels", tag = "alerts",
    responses((status = OK, body = Page<AlertChannel>)),
)]
async fn list_alert_channels(service: Service) -> Result<Json<Page<AlertChannel>>, Problem> {
    Ok(Json(Page { items: service.alert_channels().await?, next_cursor: None }))
}

/// Send a test alert to every channel, and give each one's answer
#[utoipa::path(
    post, path = "/api/v1/alert-channels/test", tag = "alerts",
    responses((status = OK, body = Page<AlertTest>)),
)]
async fn test_alert_channels(service: Service) -> Result<Json<Page<AlertTest>>, Problem> {
    Ok(Json(Page { items: service.test_alerts().await?, next_cursor: None }))
}
