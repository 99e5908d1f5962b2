use axum::Json;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::imports::prefixed_page;
use crate::api::problem::Problem;
use crate::api::query::Parameters;
use crate::apps::hr::model::{Comparison, DirectoryStatus, Employee};
use crate::model::{Page, PageRequest};
use crate::service::Service;

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(directory_status))
        .routes(routes!(list_directory_users))
        .routes(routes!(compare_directory))
}

/// Count HR's employees and the directory's users, and say whether they are equal
#[utoipa::path(
    get, path = "/api/v1/directory", tag = "directory", responses((status = OK, body = DirectoryStatus)),
)]
async fn directory_status(service: Service) -> Result<Json<DirectoryStatus>, Problem> {
    Ok(Json(service.directory_status().await?))
}

/// List the directory's users, by employee number
#[utoipa::path(
    get, path = "/api/v1/directory/users", tag = "directory",
    params(("prefix" = Option<String>, Query), PageRequest), responses((status = OK, body = Page<Employee>)),
)]
async fn list_directory_users(service: Service, query: Parameters) -> Result<Json<Page<Employee>>, Problem> {
    let (prefix, page) = prefixed_page(query)?;
    Ok(Json(service.directory_users(&prefix, &page).await?))
}

/// List HR and the directory side by side
#[utoipa::path(
    get, path = "/api/v1/directory/comparison", tag = "directory",
    params(("prefix" = Option<String>, Query), PageRequest), responses((status = OK, body = Page<Comparison>)),
)]
async fn compare_directory(service: Service, query: Parameters) -> Result<Json<Page<Comparison>>, Problem> {
    let (prefix, page) = prefixed_page(query)?;
    Ok(Json(service.comparison(&prefix, &page).await?))
}
