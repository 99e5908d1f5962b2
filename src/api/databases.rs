use axum::Json;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::problem::Problem;
use super::query::Parameters;
use crate::model::{Findings, Page};
use crate::service::{DatabaseState, Service};

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(list_databases)).routes(routes!(search_databases))
}

/// List the databases, each with its health and counts
#[utoipa::path(get, path = "/api/v1/databases", tag = "databases", responses((status = OK, body = Page<DatabaseState>)))]
async fn list_databases(service: Service, query: Parameters) -> Result<Json<Page<DatabaseState>>, Problem> {
    // One page always holds them all.
    query.into_page()?;
    Ok(Json(Page { items: service.database_states().await, next_cursor: None }))
}

/// Look for a key or an event id in every database, and follow the traces of what is found
#[utoipa::path(
    get, path = "/api/v1/search", tag = "databases",
    params(("q" = Option<String>, Query, description = "A key or an event id")), responses((status = OK, body = Findings)),
)]
async fn search_databases(service: Service, mut query: Parameters) -> Result<Json<Findings>, Problem> {
    let text: String = query.take("q")?.unwrap_or_default();
    query.finish()?;
    Ok(Json(service.search_everywhere(&text).await?))
}
