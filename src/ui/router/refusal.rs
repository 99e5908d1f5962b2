use axum::Json;
use axum::body::Body;
use axum::extract::Request;
use axum::http::header;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use leptos::prelude::*;
use leptos_axum::render_app_async_with_context;
use reqwest::Url;

use super::document;
use crate::model::Place;
use crate::service::Error;
use crate::ui::components::SUMMARY_FRAME;
use crate::ui::paths;
use crate::ui::problem::Problem;
use crate::ui::server::{path_and_query, status_of};

/// Answers a request that may not go on: for `error`, or without one because nobody is logged in.
pub(crate) async fn refuse(request: Parts, error: Option<Error>) -> Response {
    let problem = error.map_or(Problem::LoggedOut, Problem::from);
    let place = request.extensions.get::<Place>().cloned().unwrap_or_default();
    let text = |name| request.headers.get(name).and_then(|value| value.to_str().ok());
    let wants_html = text(header::ACCEPT).is_some_and(|accept| accept.contains("text/html"));
    let is_server_function = request.uri.path().starts_with("/console/") || !request.method.is_safe();

    if request.uri.path() == SUMMARY_FRAME {
        document::frame(Err(problem), place)
    } else if is_server_function && !wants_html {
        (status_of(&problem), Json(problem)).into_response()
    } else if problem == Problem::LoggedOut {
        // A form's address is no page to come back to, but that of the page it was on is.
        let next = match is_server_function {
            true => {
                let page = text(header::REFERER)
                    .and_then(|url| Url::parse(url).ok())
                    .map(|url| path_and_query(&url));
                page.and_then(|page| Some(page.strip_prefix(&place.base())?.to_owned()))
            }
            false => request.uri.path_and_query().map(ToString::to_string),
        };
        Redirect::to(&paths::login(&next.unwrap_or_default())).into_response()
    } else {
        let page = render_app_async_with_context(move || provide_context(problem.clone()), document::page);
        page(Request::from_parts(request, Body::empty())).await
    }
}
