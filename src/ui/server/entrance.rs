//! The way in and out: sessions, and what a browser gets when the gate refuses it.

use axum::Json;
use axum::body::Body;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use leptos::prelude::*;
use leptos_axum::{ResponseOptions, render_app_async_with_context};
use reqwest::Url;

use super::{document, snapshot};
use crate::access::SessionCookie;
use crate::outbox::Error;
use crate::sinks::Secret;
use crate::ui::components::SUMMARY_FRAME;
use crate::ui::paths;
use crate::ui::problem::Problem;

/// Answers a request that may not go on: for `error`, or without one because nobody is logged in.
pub(crate) async fn refuse(request: Parts, error: Option<Error>) -> Response {
    let problem = error.map_or(Problem::LoggedOut, Problem::from);
    let text = |name| request.headers.get(name).and_then(|value| value.to_str().ok());
    let wants_html = text(header::ACCEPT).is_some_and(|accept| accept.contains("text/html"));
    let is_server_function = request.uri.path().starts_with("/console/") || !request.method.is_safe();

    if request.uri.path() == SUMMARY_FRAME {
        document::frame(Err(problem))
    } else if is_server_function && !wants_html {
        (snapshot::status_of(&problem), Json(problem)).into_response()
    } else if problem == Problem::LoggedOut {
        // A form's address is no page to come back to, but that of the page it was on is.
        let next = match is_server_function {
            true => {
                text(header::REFERER).and_then(|url| Url::parse(url).ok()).map(|url| path_and_query(&url))
            }
            false => request.uri.path_and_query().map(ToString::to_string),
        };
        Redirect::to(&paths::login(&next.unwrap_or_default())).into_response()
    } else {
        let page = render_app_async_with_context(move || provide_context(problem.clone()), document::page);
        page(Request::from_parts(request, Body::empty())).await
    }
}

/// Where to go after the login, given its page's query string. It is always a page of this server.
pub(in crate::ui) fn next_page(query: &str) -> String {
    let ours = Url::parse(&format!("http://sendoff.invalid/?{query}")).ok().and_then(|login| {
        let (_, next) = login.query_pairs().find(|(name, _)| name == "next")?;
        // A browser would read a path that begins with two slashes as another host.
        login.join(&next).ok().filter(|url| url.origin() == login.origin() && !url.path().starts_with("//"))
    });
    ours.map_or("/".to_owned(), |url| path_and_query(&url))
}

fn path_and_query(url: &Url) -> String {
    url.query().map_or(url.path().to_owned(), |query| format!("{}?{query}", url.path()))
}

/// What the gate put in the request.
pub(in crate::ui) fn from_gate<T: Clone + Send + Sync + 'static>() -> Result<T, Problem> {
    with_context(|request: &Parts| request.extensions.get().cloned()).flatten().ok_or(Problem::LoggedOut)
}

/// Gives the browser a session, or takes its session away.
pub(in crate::ui) fn session_setter() -> Result<impl Fn(Option<&Secret>), Problem> {
    let (cookie, response): (SessionCookie, ResponseOptions) = (from_gate()?, expect_context());
    Ok(move |session: Option<&Secret>| {
        let value: HeaderValue = session.map_or(cookie.clear(), |session| cookie.set(session));
        response.append_header(header::SET_COOKIE, value);
    })
}

/// Reads for a page that is open to anyone, and gives it the status of its problem.
pub(in crate::ui) async fn read_openly<T>(
    read: impl Future<Output = Result<T, Error>>,
) -> Result<T, Problem> {
    let response: ResponseOptions = expect_context();
    let outcome = read.await.map_err(Problem::from);
    response.set_status(outcome.as_ref().map_or_else(snapshot::status_of, |_| StatusCode::OK));
    outcome
}
