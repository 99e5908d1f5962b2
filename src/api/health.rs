use axum::Json;
use axum::http::StatusCode;
use serde_json::{Value, json};

use super::Problem;
use crate::service::Service;

pub(super) async fn live() -> Json<Value> {
    Json(json!({ "status": "ok" }))
}

pub(super) async fn ready(service: Service) -> Result<Json<Value>, Problem> {
    // The pool pings a connection before it hands it out.
    match service.pool.acquire().await {
        Ok(_) => Ok(live().await),
        Err(_) => Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, "The database cannot be reached.")),
    }
}
