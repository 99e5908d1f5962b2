//! The way in and out.

use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use leptos::prelude::*;
use leptos_axum::ResponseOptions;
use reqwest::Url;

use super::snapshot;
use crate::secret::Secret;
use crate::service::{Error, Login, SessionCookie};
use crate::ui::problem::Problem;

/// Where to go after the login, given its page's query string. It is always a page of this server.
pub(crate) fn next_page(query: &str) -> String {
    let ours = Url::parse(&format!("http://sendoff.invalid/?{query}")).ok().and_then(|login| {
        let (_, next) = login.query_pairs().find(|(name, _)| name == "next")?;
        // A browser would read a path that begins with two slashes as another host.
        login.join(&next).ok().filter(|url| url.origin() == login.origin() && !url.path().starts_with("//"))
    });
    ours.map_or("/".to_owned(), |url| path_and_query(&url))
}

pub(crate) fn path_and_query(url: &Url) -> String {
    url.query().map_or(url.path().to_owned(), |query| format!("{}?{query}", url.path()))
}

/// What the gate put in the request.
pub(crate) fn from_gate<T: Clone + Send + Sync + 'static>() -> Result<T, Problem> {
    with_context(|request: &Parts| request.extensions.get().cloned()).flatten().ok_or(Problem::LoggedOut)
}

/// Gives the browser a session, or takes its session away.
pub(crate) fn session_setter() -> Result<impl Fn(Option<&Secret>), Problem> {
    let (cookie, response): (SessionCookie, ResponseOptions) = (from_gate()?, expect_context());
    Ok(move |session: Option<&Secret>| {
        let value: HeaderValue = session.map_or(cookie.clear(), |session| cookie.set(session));
        response.append_header(header::SET_COOKIE, value);
    })
}

/// Gives the browser what a login has earned it.
pub(crate) fn login_setter() -> Result<impl Fn(&Login), Problem> {
    let (cookie, response): (SessionCookie, ResponseOptions) = (from_gate()?, expect_context());
    Ok(move |login: &Login| {
        response.append_header(header::SET_COOKIE, cookie.set(&login.session));
        response.append_header(header::SET_COOKIE, cookie.set_mark(&login.mark));
    })
}

/// Reads for a page that is open to anyone, and gives it the status of its problem.
pub(crate) async fn read_openly<T>(read: impl Future<Output = Result<T, Error>>) -> Result<T, Problem> {
    let response: ResponseOptions = expect_context();
    let outcome = read.await.map_err(Problem::from);
    response.set_status(outcome.as_ref().map_or_else(snapshot::status_of, |_| StatusCode::OK));
    outcome
}
