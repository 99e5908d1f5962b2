//! The REST routes, and the checks that stand in front of every request.

mod access;
mod alerts;
mod backfills;
pub(crate) mod body;
mod databases;
mod definitions;
mod deliveries;
mod demo;
mod destinations;
mod export;
mod guard;
pub(crate) mod health;
mod inbox;
mod metrics;
mod openapi;
mod prefix;
pub(crate) mod problem;
pub(crate) mod query;
mod reach;
mod receipts;
mod reconciliation;
mod replays;
mod trace;
mod triage;
mod unasked;

use std::sync::Arc;

use axum::Router;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, Uri};
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use utoipa_axum::router::OpenApiRouter;

pub(crate) use self::guard::protect;
use self::openapi::Document;
pub(crate) use self::prefix::{is_database_name, under_prefixes};
use self::problem::Problem;
pub(crate) use self::reach::Reach;
use crate::service::Error;
use crate::service::Service;

fn own_routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .merge(databases::routes())
        .merge(deliveries::routes())
        .merge(destinations::routes())
        .merge(definitions::routes())
        .merge(backfills::routes())
        .merge(receipts::routes())
        .merge(inbox::routes())
        .merge(alerts::routes())
        .merge(metrics::routes())
        .merge(triage::routes())
        .merge(replays::routes())
        .merge(reconciliation::routes())
        .merge(access::routes())
        .merge(demo::routes())
        .merge(health::routes())
        .merge(openapi::routes())
}

/// Each request must carry, as an extension, the [`Service`] that acts for its caller.
pub(crate) fn router(of_apps: impl IntoIterator<Item = OpenApiRouter>) -> Router {
    let (routes, described) = of_apps.into_iter().fold(own_routes(), OpenApiRouter::merge).split_for_parts();
    let document = Arc::new(Document::new(described));
    routes
        .layer(axum::Extension(document.clone()))
        .layer(from_fn_with_state(document.clone(), export::as_csv))
        .route_layer(from_fn_with_state(document, unasked::refuse))
        .method_not_allowed_fallback(wrong_method)
        .route("/api", any(unknown_path))
        .route("/api/", any(unknown_path))
        .route("/api/{*path}", any(unknown_path))
}

/// The routes of an instance that is only a relay.
pub(crate) fn for_monitoring() -> Router {
    health::routes().merge(metrics::routes()).split_for_parts().0
}

pub(crate) async fn only_a_relay() -> Problem {
    let advice = "This instance runs with `--only relay`, and answers only /healthz, /readyz and /metrics.";
    Problem::new(StatusCode::NOT_FOUND, advice)
}

impl<S: Send + Sync> FromRequestParts<S> for Service {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let service = parts.extensions.get().cloned();
        service.ok_or_else(no_caller)
    }
}

/// Whether programs rather than browsers ask for this path.
pub(crate) fn owns(path: &str) -> bool {
    matches!(path, "/api" | "/metrics") || path.starts_with("/api/")
}

/// Answers a request that may not go on: for `error`, or without one because it has no valid credential.
/// `first` names the database that keeps the tokens, if there are many.
pub(crate) fn refuse(path: &str, error: Option<Error>, first: Option<&str>) -> Response {
    match error {
        // This tells no more than `/readyz` does.
        Some(error) if error.is_unavailable() && path == "/metrics" => metrics::database_down(first),
        error => error.map_or_else(no_caller, Problem::from).into_response(),
    }
}

fn no_caller() -> Problem {
    let advice = "Send a valid token as `Authorization: Bearer TOKEN`. `sendoff tokens create` makes one.";
    Problem::new(StatusCode::UNAUTHORIZED, advice)
}

pub(crate) async fn wrong_method(method: Method, uri: Uri) -> Problem {
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, format!("{} does not take {method}.", uri.path()))
}

pub(crate) async fn unknown_path(uri: Uri) -> Problem {
    Problem::new(StatusCode::NOT_FOUND, format!("The API has no route {}.", uri.path()))
}
