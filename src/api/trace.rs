use axum::Router;
use axum::extract::{MatchedPath, Request};
use axum::middleware::{self, Next};
use axum::response::Response;
use tracing::Instrument;
use tracing::field::Empty;

use crate::service::trace;

/// Adds the spans, if they are exported.
pub(super) fn requests(routes: Router) -> Router {
    if trace::PROPAGATOR.get().is_some() { routes.layer(middleware::from_fn(in_span)) } else { routes }
}

/// Runs a request in a span, which the events that it enqueues then name as their parent.
///
/// Reads are traced only for a caller who is tracing, since every open page polls twice a second.
async fn in_span(request: Request, next: Next) -> Response {
    let traceparent = request.headers().get(trace::HEADER).and_then(|value| value.to_str().ok());
    let is_wanted = traceparent.is_some() || !request.method().is_safe();
    // The route stands in for the address, which may hold a key or a search.
    let Some(route) = request.extensions().get::<MatchedPath>().filter(|_| is_wanted) else {
        return next.run(request).await;
    };
    let span = tracing::info_span!(
        target: trace::TARGET,
        "request",
        otel.name = format!("{} {}", request.method(), route.as_str()),
        otel.kind = "server",
        otel.status_code = Empty,
        http.request.method = request.method().as_str(),
        http.route = route.as_str(),
        http.response.status_code = Empty,
    );
    trace::continue_from(&span, traceparent);
    let response = next.run(request).instrument(span.clone()).await;
    span.record("http.response.status_code", i64::from(response.status().as_u16()));
    if response.status().is_server_error() {
        span.record("otel.status_code", "error");
    }
    response
}
