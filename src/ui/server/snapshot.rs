//! Reading a page's data, and turning the engine's errors into ones that a browser may see.

use std::str::FromStr;
use std::time::Duration;

use axum::http::StatusCode;
use axum::http::request::Parts;
use leptos::prelude::*;
use leptos_axum::ResponseOptions;

use crate::access::Credential;
use crate::model::{Overview, PageRequest};
use crate::outbox;
use crate::service::Service;
use crate::ui::live::{Site, Snapshot};
use crate::ui::problem::Problem;

const READ_TIMEOUT: Duration = Duration::from_secs(4);

/// Reads what every page shows, and then what `read` gives for this one.
pub(in crate::ui) async fn snapshot<T, F>(read: impl FnOnce(Service) -> F) -> Result<Snapshot<T>, Problem>
where
    F: Future<Output = Result<T, Problem>>,
{
    let response: ResponseOptions = expect_context();
    let Some(service) = use_context::<Service>() else {
        // The gate refused the request, and has the page rendered only to say why.
        let problem = use_context().unwrap_or(Problem::LoggedOut);
        response.set_status(status_of(&problem));
        return Err(problem);
    };
    let has_session = super::from_gate().is_ok_and(|credential: Credential| credential.is_cookie);
    let is_poll = with_context(|request: &Parts| request.uri.path().starts_with("/console/")) == Some(true);

    let overview = overview(&service).await;
    let page = match &overview {
        Ok(_) => {
            let read = tokio::time::timeout(READ_TIMEOUT, read(service.clone()));
            read.await.unwrap_or(Err(Problem::DatabaseDown))
        }
        Err(problem) => Err(problem.clone()),
    };
    match &page {
        Err(problem) if !is_poll => response.set_status(status_of(problem)),
        Err(refusal @ Problem::Forbidden(_)) => {
            response.set_status(StatusCode::FORBIDDEN);
            return Err(refusal.clone());
        }
        // A poll that reports any other problem has itself succeeded.
        _ => {}
    }
    let site = Site {
        mileage: service.apps.mileage,
        hr: service.apps.hr,
        has_wasm: super::assets::has_wasm(),
        demo: service.demo.as_ref().map(|demo| demo.state()),
        overview: overview.ok(),
        caller: Some(service.caller),
        has_session,
    };
    Ok(Snapshot { site, page })
}

pub(super) async fn overview(service: &Service) -> Result<Overview, Problem> {
    Ok(service.overview().await?)
}

pub(super) fn status_of(problem: &Problem) -> StatusCode {
    match problem {
        Problem::Invalid(_) => StatusCode::BAD_REQUEST,
        Problem::NotFound(_) => StatusCode::NOT_FOUND,
        Problem::LoggedOut => StatusCode::UNAUTHORIZED,
        Problem::Forbidden(_) => StatusCode::FORBIDDEN,
        Problem::DatabaseDown | Problem::ServerDown | Problem::TooBroad(_) => StatusCode::SERVICE_UNAVAILABLE,
        Problem::Internal => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

/// The pages and actions of an application exist only while it is switched on.
pub(in crate::ui) fn require(switched_on: bool) -> Result<(), Problem> {
    if switched_on { Ok(()) } else { Err(Problem::no_such_page()) }
}

pub(in crate::ui) fn id_in_path<T: FromStr>(text: &str) -> Result<T, Problem> {
    text.parse().map_err(|_| Problem::no_such_page())
}

pub(in crate::ui) fn page_request(cursor: String) -> PageRequest {
    PageRequest { limit: None, cursor: Some(cursor).filter(|cursor| !cursor.is_empty()) }
}

impl Problem {
    pub fn no_such_page() -> Self {
        Self::NotFound("There is no page at this address.".into())
    }
}

impl From<outbox::Error> for Problem {
    fn from(error: outbox::Error) -> Self {
        match error {
            outbox::Error::NotFound(text) => Self::NotFound(text),
            outbox::Error::Forbidden(text) => Self::Forbidden(text),
            outbox::Error::TimedOut(text) => Self::TooBroad(text),
            outbox::Error::Invalid(_) | outbox::Error::WrongStatus { .. } | outbox::Error::Conflict(_) => {
                Self::Invalid(error.to_string())
            }
            _ if error.is_unavailable() => Self::DatabaseDown,
            _ => {
                tracing::error!(%error, "a console request failed");
                Self::Internal
            }
        }
    }
}
