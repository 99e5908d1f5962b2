//! The REST routes, and the checks that stand in front of every request.

mod body;
mod deliveries;
mod demo;
mod destinations;
mod guard;
mod health;
mod members;
mod problem;
mod query;

use axum::Router;
use axum::http::{Method, StatusCode, Uri};
use axum::routing::{any, get, post, put};

pub(crate) use self::guard::protect;
use self::problem::Problem;
use crate::service::Service;

pub(crate) fn router(service: Service) -> Router {
    Router::new()
        .route("/healthz", get(health::live))
        .route("/readyz", get(health::ready))
        .route("/api/v1/stats", get(deliveries::stats))
        .route("/api/v1/deliveries", get(deliveries::list))
        .route("/api/v1/deliveries/{id}", get(deliveries::detail))
        .route("/api/v1/deliveries/{id}/retry", post(deliveries::retry))
        .route("/api/v1/deliveries/{id}/discard", post(deliveries::discard))
        .route("/api/v1/destinations", get(destinations::list))
        .route("/api/v1/destinations/{name}/pause", post(destinations::pause))
        .route("/api/v1/destinations/{name}/resume", post(destinations::resume))
        .route("/api/v1/destinations/{name}/retire", post(destinations::retire))
        .route("/api/v1/signups", post(members::sign_up))
        .route("/api/v1/members", get(members::list))
        .route("/api/v1/members/{id}", get(members::detail))
        .route("/api/v1/members/{id}/mileage", get(members::mileage))
        .route("/api/v1/demo", get(demo::state))
        .route("/api/v1/demo/faults/{destination}", put(demo::set_fault))
        .route("/api/v1/demo/signups", post(demo::generate))
        .route("/api/v1/demo/mix", post(demo::generate_mix))
        .method_not_allowed_fallback(wrong_method)
        .route("/api", any(unknown_path))
        .route("/api/", any(unknown_path))
        .route("/api/{*path}", any(unknown_path))
        .with_state(service)
}

async fn wrong_method(method: Method, uri: Uri) -> Problem {
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, format!("{} does not take {method}.", uri.path()))
}

async fn unknown_path(uri: Uri) -> Problem {
    Problem::new(StatusCode::NOT_FOUND, format!("The API has no route {}.", uri.path()))
}
