use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::Response;
use tower_http::CompressionLevel;
use tower_http::compression::CompressionLayer;

use super::{Problem, Reach, body, trace};

/// A route may set any of these differently.
const DEFAULT_HEADERS: [(&str, &str); 6] = [
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    // Under `no-referrer` a browser posts our own forms with `Origin: null`.
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

/// Wraps every route of the API and the console. Those in `uploads` take large bodies, which are left unread until
/// the route has seen who sends them.
pub(crate) fn protect(routes: Router, reach: Reach, uploads: Vec<&'static str>) -> Router {
    trace::requests(routes)
        // `admit` has the one limit, which also covers server functions.
        .layer(DefaultBodyLimit::disable())
        .layer(middleware::from_fn_with_state(Arc::new((reach, uploads)), admit))
        .layer(middleware::map_response(add_default_headers))
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
}

async fn admit(
    State(rules): State<Arc<(Reach, Vec<&'static str>)>>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let (reach, uploads) = &*rules;
    let (request, stream) = request.into_parts();
    let mut stream = stream.into_data_stream();
    let admitted = async {
        check_host(&request, reach)?;
        check_origin(&request, reach)?;
        check_address(&request)?;
        // An amendment is as large as a payload.
        match uploads.contains(&request.uri.path()) || request.uri.path().ends_with("/amend") {
            true => Ok(None),
            false => body::read(&mut stream, body::MAX_BYTES).await.map(Some),
        }
    };
    let body = match admitted.await {
        Ok(Some(bytes)) => bytes.into(),
        Ok(None) => match body::limited(stream, body::MAX_UPLOAD_BYTES) {
            // A form of the console refuses the file by its stated length, in words for a person.
            Err(_) if !super::owns(request.uri.path()) => Body::empty(),
            limited => limited?,
        },
        Err(problem) => {
            body::discard(stream);
            return Err(problem);
        }
    };
    Ok(next.run(Request::from_parts(request, body)).await)
}

/// PostgreSQL's text cannot hold a NUL, so no parameter with one means anything.
fn check_address(request: &Parts) -> Result<(), Problem> {
    if request.uri.path_and_query().is_some_and(|target| target.as_str().contains("%00")) {
        return Err(Problem::new(StatusCode::BAD_REQUEST, "The address holds a NUL character."));
    }
    Ok(())
}

/// Stops DNS rebinding, in which another site points its own name at this machine.
fn check_host(request: &Parts, reach: &Reach) -> Result<(), Problem> {
    let is_ours = |host: &HeaderValue| host.to_str().is_ok_and(|host| reach.has_host(host));
    if request.headers.get_all(header::HOST).iter().all(is_ours) {
        return Ok(());
    }
    let advice = "The Host header does not name this server. To serve under that name, set `public_url` or `allowed_hosts`.";
    Err(Problem::new(StatusCode::FORBIDDEN, advice))
}

/// Stops a page of another origin from acting through the operator's browser. Programs send neither of
/// these headers, and pass.
fn check_origin(request: &Parts, reach: &Reach) -> Result<(), Problem> {
    let text = |name| request.headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let is_foreign = match (text("origin"), text("sec-fetch-site")) {
        (Some(origin), _) => !reach.has_origin(origin, text("host").unwrap_or_default()),
        (None, Some(site)) => !request.method.is_safe() && !matches!(site, "same-origin" | "none"),
        (None, None) => false,
    };
    if is_foreign {
        return Err(Problem::new(StatusCode::FORBIDDEN, "Requests from another origin's pages are refused."));
    }
    Ok(())
}

async fn add_default_headers(mut response: Response) -> Response {
    for (name, value) in DEFAULT_HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
