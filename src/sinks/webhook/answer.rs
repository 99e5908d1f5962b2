//! What a response, or the lack of one, means for a delivery.

use std::error::Error;
use std::time::Duration;

use chrono::{DateTime, Utc};
use reqwest::StatusCode;
use reqwest::header::{self, HeaderMap};

use crate::outbox::Failure;

/// Classifies a status other than 2xx.
pub(super) fn refusal(status: StatusCode, headers: &HeaderMap, body: &str) -> Failure {
    let mut reason = format!("The webhook answered {}", status.as_u16());
    reason.extend(status.canonical_reason().map(|phrase| format!(" {phrase}")));
    if status.is_redirection() {
        reason.push_str(", and redirects are not followed");
    }
    let reason = match body.trim() {
        "" => format!("{reason}."),
        body => format!("{reason}: {body}"),
    };
    match (status.as_u16(), retry_after(headers)) {
        (429 | 502..=504, Some(retry_after)) => Failure::Throttled { reason, retry_after },
        (401 | 407 | 429, _) => Failure::Unavailable(reason),
        // A 403 is a bad credential to some servers, and one suspicious payload to a firewall. As with a
        // gateway error, only the fate of other events tells which.
        (403 | 502..=504, _) => Failure::Unanswered(reason),
        (408 | 500..=599, _) => Failure::Retry(reason),
        _ => Failure::Reject(reason),
    }
}

/// Classifies a request that drew no response. `origin` stands in for the URL, which may hold a secret.
pub(super) fn silence(origin: &str, error: reqwest::Error) -> Failure {
    let error = error.without_url();
    let cause = root_cause(&error);
    if error.is_connect() {
        Failure::Unavailable(format!("Could not connect to {origin}: {cause}"))
    } else {
        Failure::Unanswered(format!("No answer came from {origin}: {cause}"))
    }
}

pub(super) fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, root_cause)
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let date = |name| Some(DateTime::parse_from_rfc2822(text(name)?).ok()?.to_utc());
    let wait = match text(header::RETRY_AFTER)?.parse() {
        Ok(seconds) => Duration::from_secs(seconds),
        // A date is by the receiver's clock, which may differ from ours.
        Err(_) => (date(header::RETRY_AFTER)? - date(header::DATE).unwrap_or_else(Utc::now)).to_std().ok()?,
    };
    (!wait.is_zero()).then_some(wait)
}
