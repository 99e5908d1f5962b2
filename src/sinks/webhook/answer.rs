//! What a response, or the lack of one, means for a delivery.

use std::collections::BTreeMap;
use std::error::Error;

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde::Deserialize;

use super::retry_after;
use crate::outbox::{self, Failure};

/// What a status means for a delivery: success, or the [`Failure`] of this name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum AnswerClass {
    Delivered,
    Retry,
    Reject,
    Unavailable,
    Unanswered,
}

/// A destination's own classes.
pub(super) struct Answers(BTreeMap<String, AnswerClass>);

impl Answers {
    pub(super) fn new(classes: &BTreeMap<String, AnswerClass>) -> Result<Self, outbox::Error> {
        let is_status = |key: &&String| {
            matches!(key.as_bytes(), [b'2'..=b'5', b'0'..=b'9', b'0'..=b'9'] | [b'2'..=b'5', b'x', b'x'])
        };
        match classes.keys().find(|key| !is_status(key)) {
            Some(key) => Err(outbox::Error::Invalid(format!(
                "`answers` takes statuses such as 404 or 4xx, not {key:?}."
            ))),
            None => Ok(Self(classes.clone())),
        }
    }

    pub(super) fn class_of(&self, status: StatusCode) -> Option<AnswerClass> {
        let of_hundred =
            || self.0.iter().find(|(key, _)| key.ends_with("xx") && key[..1] == status.as_str()[..1]);
        let own = self.0.get(status.as_str()).or_else(|| Some(of_hundred()?.1)).copied();
        own.or(status.is_success().then_some(AnswerClass::Delivered))
    }
}

/// Classifies a status that did not deliver, unless the destination has its `own` class for it.
pub(super) fn refusal(
    status: StatusCode,
    own: Option<AnswerClass>,
    headers: &HeaderMap,
    body: &str,
) -> Failure {
    let mut reason = format!("The webhook answered {}", status.as_u16());
    reason.extend(status.canonical_reason().map(|phrase| format!(" {phrase}")));
    if status.is_redirection() {
        reason.push_str(", and redirects are not followed");
    }
    let reason = match body.trim() {
        "" => format!("{reason}."),
        body => format!("{reason}: {body}"),
    };
    let wait = retry_after::read(headers);
    if let Some(class) = own {
        return match (class, wait) {
            (AnswerClass::Unavailable, Some(retry_after)) => Failure::Throttled { reason, retry_after },
            (AnswerClass::Unavailable, None) => Failure::Unavailable(reason),
            (AnswerClass::Unanswered, _) => Failure::Unanswered(reason),
            (AnswerClass::Retry, _) => Failure::Retry(reason),
            (AnswerClass::Reject | AnswerClass::Delivered, _) => Failure::Reject(reason),
        };
    }
    match (status.as_u16(), wait) {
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
