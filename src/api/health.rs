use axum::Json;
use axum::http::StatusCode;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Problem;
use crate::service::Service;

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(live)).routes(routes!(ready))
}

#[derive(Serialize, ToSchema)]
pub(super) struct Health {
    /// Always `ok`.
    status: &'static str,
}

/// Tell that the process lives
#[utoipa::path(get, path = "/healthz", tag = "server", security(()), responses((status = OK, body = Health)))]
pub(super) async fn live() -> Json<Health> {
    Json(Health { status: "ok" })
}

/// Tell whether the database answers
#[utoipa::path(get, path = "/readyz", tag = "server", security(()), responses((status = OK, body = Health)))]
async fn ready(service: Service) -> Result<Json<Health>, Problem> {
    // The pool pings a connection before it hands it out.
    match service.pool.acquire().await {
        Ok(_) => Ok(live().await),
        Err(_) => Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, "The database cannot be reached.")),
    }
}
