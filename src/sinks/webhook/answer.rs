//! What a response, or the lack of one, means for a delivery.

use std::error::Error;

use reqwest::StatusCode;
use reqwest::header::HeaderMap;

use super::retry_after;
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
    match (status.as_u16(), retry_after::read(headers)) {
        // A pause spends no retry. A 500 gets none, or one bad event could hold up the rest for ever.
        (401 | 403 | 407 | 429 | 501..=599, Some(retry_after)) => Failure::Throttled { reason, retry_after },
        (401 | 407 | 429, _) => Failure::Unavailable(reason),
        // A 403 is a bad credential to some servers, and one suspicious payload to a firewall. As with a
        // gateway error, only the fate of other events tells which. From 520 on they are Cloudflare's.
        (403 | 502..=504 | 520..=526 | 530, _) => Failure::Unanswered(reason),
        (408 | 425 | 500..=599, _) | (413, Some(_)) => Failure::Retry(reason),
        _ => Failure::Reject(reason),
    }
}

/// Classifies a request that drew no usable response. `origin` stands in for the URL, which may hold a secret.
pub(super) fn silence(origin: &str, error: reqwest::Error) -> Failure {
    let error = error.without_url();
    let cause = root_cause(&error);
    if error.is_connect() {
        Failure::Unavailable(format!("Could not connect to {origin}: {cause}"))
    } else if cause.downcast_ref().is_some_and(hyper::Error::is_parse) {
        malformed(origin, &cause.to_string())
    } else {
        Failure::Unanswered(format!("No answer came from {origin}: {cause}"))
    }
}

/// Classifies an answer that does not begin with an HTTP/1 status line.
pub(super) fn without_status(origin: &str, answer: &[u8]) -> Failure {
    if answer.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"HTTP/")) {
        malformed(origin, "its version is not HTTP/1.0 or HTTP/1.1")
    } else {
        Failure::Unanswered(format!("What answers at {origin} does not speak HTTP."))
    }
}

/// The receiver is up and may have taken the event. As an outage, it would be sent again for ever.
fn malformed(origin: &str, fault: &str) -> Failure {
    Failure::Retry(format!(
        "The response of {origin} cannot be read, though the event may have arrived: {fault}"
    ))
}

pub(super) fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, root_cause)
}
