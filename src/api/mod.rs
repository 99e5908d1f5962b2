//! The REST routes, and the checks that stand in front of every request.

mod alerts;
mod body;
mod deliveries;
mod demo;
mod destinations;
mod directory;
#[cfg(feature = "kafka")]
pub(crate) mod directory_service;
mod export;
mod guard;
mod health;
mod hr;
mod inbox;
mod members;
mod metrics;
mod problem;
mod query;
mod reach;
mod replays;
mod trace;
mod triage;

use axum::Router;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, Uri};
use axum::routing::{any, get, post, put};
use utoipa_axum::router::OpenApiRouter;

pub(crate) use self::guard::protect;
use self::problem::Problem;
pub(crate) use self::reach::Reach;
use crate::service::Service;

/// The routes that the OpenAPI document describes.
fn documented() -> OpenApiRouter {
    OpenApiRouter::new()
        .merge(deliveries::routes())
        .merge(destinations::routes())
        .merge(hr::routes())
        .merge(directory::routes())
        .merge(inbox::routes())
        .merge(alerts::routes())
        .merge(metrics::routes())
        .merge(triage::routes())
        .merge(replays::routes())
}

/// Each request must carry, as an extension, the [`Service`] that acts for its caller.
pub(crate) fn router() -> Router {
    Router::from(documented())
        .route("/healthz", get(health::live))
        .route("/readyz", get(health::ready))
        .route("/api/v1/signups", post(members::sign_up))
        .route("/api/v1/members", get(members::list))
        .route("/api/v1/members/{id}", get(members::detail))
        .route("/api/v1/members/{id}/mileage", get(members::mileage))
        .route("/api/v1/demo", get(demo::state))
        .route("/api/v1/demo/faults/{destination}", put(demo::set_fault))
        .route("/api/v1/demo/signups", post(demo::generate))
        .route("/api/v1/demo/mix", post(demo::generate_mix))
        .layer(axum::middleware::from_fn(export::as_csv))
        .method_not_allowed_fallback(wrong_method)
        .route("/api", any(unknown_path))
        .route("/api/", any(unknown_path))
        .route("/api/{*path}", any(unknown_path))
}

impl<S: Send + Sync> FromRequestParts<S> for Service {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let service = parts.extensions.get().cloned();
        service.ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, "Log in, or send a token."))
    }
}

async fn wrong_method(method: Method, uri: Uri) -> Problem {
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, format!("{} does not take {method}.", uri.path()))
}

async fn unknown_path(uri: Uri) -> Problem {
    Problem::new(StatusCode::NOT_FOUND, format!("The API has no route {}.", uri.path()))
}
