use axum::Json;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Problem;
use crate::service::Service;

pub(crate) fn routes() -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(live)).routes(routes!(ready))
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Health {
    /// Always `ok`.
    status: &'static str,
}

/// Tell that the process lives
#[utoipa::path(get, path = "/healthz", tag = "server", security(()), responses((status = OK, body = Health)))]
pub(crate) async fn live() -> Json<Health> {
    Json(Health { status: "ok" })
}

/// Tell whether the database answers and takes writes
#[utoipa::path(get, path = "/readyz", tag = "server", security(()), responses((status = OK, body = Health)))]
async fn ready(service: Service) -> Result<Json<Health>, Problem> {
    service.readiness().await?;
    Ok(live().await)
}
