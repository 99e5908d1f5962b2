//! The path of `public_url` and a database's name are taken off an address before it is routed, and put back on
//! a redirect. So no route knows of either.

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};

use crate::model::Place;

pub(crate) fn is_database_name(text: &str) -> bool {
    (1..=63).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}

/// Gives each request its [`Place`], which is `place` with the database that it names.
pub(crate) fn under_prefixes(routes: Router, place: Place) -> Router {
    Router::new().fallback_service(routes.with_state(())).layer(middleware::from_fn_with_state(place, strip))
}

async fn strip(State(mut place): State<Place>, mut request: Request, next: Next) -> Response {
    let query = request.uri().query().map(|query| format!("?{query}")).unwrap_or_default();
    let (database, path) = divide(&place.root, request.uri().path());
    place.database = database;
    let base = place.base();
    // The browser's router takes only addresses that are under its base.
    if path.is_empty() {
        return Redirect::to(&format!("{base}/{query}")).into_response();
    }
    if let Ok(uri) = format!("{path}{query}").parse() {
        *request.uri_mut() = uri;
    }
    request.extensions_mut().insert(place);
    let mut response = next.run(request).await;
    if let Some(location) = response.headers_mut().get_mut(header::LOCATION)
        && location.as_bytes().starts_with(b"/")
        && let Ok(whole) = HeaderValue::from_bytes(&[base.as_bytes(), location.as_bytes()].concat())
    {
        *location = whole;
    }
    response
}

/// Gives the database that a path names, and the route's own path. A proxy may have taken the root off already.
fn divide(root: &str, path: &str) -> (Option<String>, String) {
    let path =
        path.strip_prefix(root).filter(|rest| rest.is_empty() || rest.starts_with('/')).unwrap_or(path);
    let named = ["", "/api/v1"].into_iter().find_map(|start| {
        let rest = path.strip_prefix(start)?.strip_prefix("/databases/")?;
        let (name, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        is_database_name(name).then(|| (Some(name.to_owned()), format!("{start}{rest}")))
    });
    named.unwrap_or((None, path.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_segments_are_taken_off() {
        for (path, database, rest) in [
            ("/ops/deliveries", None, "/deliveries"),
            ("/deliveries", None, "/deliveries"),
            ("/opsx", None, "/opsx"),
            ("/ops", None, ""),
            ("/ops/databases/shop/deliveries/1", Some("shop"), "/deliveries/1"),
            ("/ops/api/v1/databases/shop/stats", Some("shop"), "/api/v1/stats"),
            ("/api/v1/databases", None, "/api/v1/databases"),
            ("/databases/../login", None, "/databases/../login"),
        ] {
            assert_eq!(divide("/ops", path), (database.map(str::to_owned), rest.to_owned()));
        }
    }
}
