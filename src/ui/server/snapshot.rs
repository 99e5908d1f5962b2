//! Reading a page's data, and turning the engine's errors into ones that a browser may see.

use std::marker::PhantomData;
use std::str::FromStr;
use std::time::Duration;

use axum::http::StatusCode;
use axum::http::request::Parts;
use chrono::{Datelike, Utc};
use futures_util::future::BoxFuture;
use leptos::prelude::*;
use leptos_axum::ResponseOptions;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use crate::model::{Overview, PageRequest};
use crate::service::{Credential, Error, Service, Stall, lasting_stall, read_cookie};
use crate::ui::live::{Contents, Site, Snapshot};
use crate::ui::problem::Problem;
use crate::ui::zone::Zone;

const READ_TIMEOUT: Duration = Duration::from_secs(4);
/// Every poll of every page carries them.
const DESTINATIONS_IN_FRAME: usize = 30;

/// The body of a server function. It is boxed so that what runs it is compiled once.
pub(super) type Job<'a, T> = Box<dyn FnOnce(Service) -> BoxFuture<'a, Result<T, Problem>> + Send + 'a>;

/// Reads what every page shows, and then what `read` gives for this one.
pub(crate) async fn snapshot<T: Serialize, F>(
    read: impl FnOnce(Service) -> F + Send,
) -> Result<Snapshot<T>, Problem>
where
    F: Future<Output = Result<T, Problem>> + Send,
{
    Ok(Snapshot(contents(erased(read), true).await?, PhantomData))
}

/// The same for a page that is about all databases, and so must not wait for any one of them.
pub(crate) async fn snapshot_of_all<T: Serialize, F>(
    read: impl FnOnce(Service) -> F + Send,
) -> Result<Snapshot<T>, Problem>
where
    F: Future<Output = Result<T, Problem>> + Send,
{
    Ok(Snapshot(contents(erased(read), false).await?, PhantomData))
}

fn erased<'a, T: Serialize, F>(read: impl FnOnce(Service) -> F + Send + 'a) -> Job<'a, Box<RawValue>>
where
    F: Future<Output = Result<T, Problem>> + Send,
{
    Box::new(|service| {
        Box::pin(async { Ok(to_raw_value(&read(service).await?).expect("a page is plain data")) })
    })
}

async fn contents(read: Job<'_, Box<RawValue>>, is_of_one: bool) -> Result<Contents, Problem> {
    let response: ResponseOptions = expect_context();
    // If the gate refused the request, it has the page rendered only to say why.
    let refusal = use_context::<Problem>();
    let Ok(service) = super::from_gate::<Service>() else {
        let problem = refusal.unwrap_or(Problem::LoggedOut);
        response.set_status(status_of(&problem));
        return Err(problem);
    };
    // A page's first read runs in a task of its own.
    service.database.board.clone().round(framed(service, refusal, read, is_of_one)).await
}

async fn framed(
    service: Service,
    refusal: Option<Problem>,
    read: Job<'_, Box<RawValue>>,
    is_of_one: bool,
) -> Result<Contents, Problem> {
    let response: ResponseOptions = expect_context();
    let has_session = super::from_gate().is_ok_and(|credential: Credential| credential.is_cookie);
    let zone = with_context(zone_of).unwrap_or_default();
    let is_poll = with_context(|request: &Parts| request.uri.path().starts_with("/console/")) == Some(true);
    let is_of_one = is_of_one && service.is_the_one_at(&super::from_gate().unwrap_or_default());

    let overview = if is_of_one { Some(service.overview().await.map_err(Problem::from)) } else { None };
    let page = match refusal.or_else(|| overview.as_ref()?.as_ref().err().cloned()) {
        None => {
            let read = tokio::time::timeout(READ_TIMEOUT, read(service.clone()));
            read.await.unwrap_or_else(|_| Err(Stall::behind_delay().into()))
        }
        Some(problem) => Err(problem),
    };
    let overview = overview.and_then(Result::ok);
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
        apps: service.app_names().map(str::to_owned).collect(),
        has_wasm: super::assets::has_wasm(),
        demo: service.demo_state().ok(),
        destination_count: overview.as_ref().map_or(0, |all| all.destinations.len()),
        overview: overview.map(trimmed),
        databases: service.database_names(),
        database: service.name_among_many().filter(|_| is_of_one).map(str::to_owned),
        now: Utc::now(),
        caller: Some(service.caller),
        has_session,
        zone,
        stall: lasting_stall().filter(|_| is_of_one).map(Problem::from),
    };
    Ok(Contents { site, page })
}

/// The page's script sets both cookies.
fn zone_of(request: &Parts) -> Zone {
    let value = |name| read_cookie(name, &request.headers);
    let is_utc = value("sendoff_utc").as_deref() == Some("true");
    value("sendoff_zone").map(|name| Zone::new(&name, is_utc, Utc::now().year())).unwrap_or_default()
}

/// Pages add up the overdue receipts, so every destination with one stays.
fn trimmed(mut overview: Overview) -> Overview {
    let all = &mut overview.destinations;
    if all.len() > DESTINATIONS_IN_FRAME {
        all.sort_by_key(|state| (state.rank(), state.pending == 0));
        let rest = all.split_off(DESTINATIONS_IN_FRAME);
        all.extend(rest.into_iter().filter(|state| state.unapplied > 0));
        all.sort_by(|one, other| one.name.cmp(&other.name));
    }
    overview
}

pub(crate) fn status_of(problem: &Problem) -> StatusCode {
    match problem {
        Problem::Invalid(_) => StatusCode::BAD_REQUEST,
        Problem::NotFound(_) => StatusCode::NOT_FOUND,
        Problem::LoggedOut => StatusCode::UNAUTHORIZED,
        Problem::Forbidden(_) => StatusCode::FORBIDDEN,
        Problem::DatabaseDown | Problem::DatabaseStalled(_) | Problem::ServerDown | Problem::TooBroad(_) => {
            StatusCode::SERVICE_UNAVAILABLE
        }
        Problem::Internal => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

/// The pages and actions of an application exist only while it is switched on.
pub(crate) fn require_app(service: &Service, name: &str) -> Result<(), Problem> {
    if service.app_names().any(|own| own == name) { Ok(()) } else { Err(Problem::no_such_page()) }
}

pub(crate) fn id_in_path<T: FromStr>(text: &str) -> Result<T, Problem> {
    text.parse().map_err(|_| Problem::no_such_page())
}

pub(crate) fn page_request(cursor: String) -> PageRequest {
    PageRequest { limit: None, cursor: Some(cursor).filter(|cursor| !cursor.is_empty()) }
}

impl Problem {
    pub fn no_such_page() -> Self {
        Self::NotFound("There is no page at this address.".into())
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::NotFound(text) => Self::NotFound(text),
            Error::Forbidden(text) => Self::Forbidden(text),
            Error::TimedOut(text) => Self::TooBroad(text),
            Error::Invalid(_) | Error::WrongStatus { .. } | Error::Conflict(_) => {
                Self::Invalid(error.to_string())
            }
            _ => Stall::behind(&error).map(Self::from).unwrap_or_else(|| {
                tracing::error!(%error, "a console request failed");
                Self::Internal
            }),
        }
    }
}

impl From<Stall> for Problem {
    fn from(stall: Stall) -> Self {
        if stall == Stall::Unreachable {
            Self::DatabaseDown
        } else {
            Self::DatabaseStalled(stall.to_string())
        }
    }
}
