use std::any::Any;
use std::time::Duration;

use super::error::{describe, is_connection_error};

/// The most characters of an error that are stored.
const MAX_ERROR_CHARS: usize = 1000;

/// Why an attempt did not deliver, which decides what happens next.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// This attempt went wrong and another may not. It spends one retry.
    #[error("{0}")]
    Retry(String),
    /// The destination will never take this event. The delivery is FAILED at once.
    #[error("{0}")]
    Reject(String),
    /// The destination is down or refuses our credentials. It spends no retry.
    #[error("{0}")]
    Unavailable(String),
    /// The destination asked for a pause. Nothing is sent to it for `retry_after`, or an hour at most.
    #[error("{reason}")]
    Throttled { reason: String, retry_after: Duration },
    /// A timeout or a gateway error, which may be the fault of the destination or of the event. It counts
    /// as `Unavailable`, unless it keeps happening to this event while others pass.
    #[error("{0}")]
    Unanswered(String),
}

impl Failure {
    pub(crate) fn from_panic(panic: &(dyn Any + Send)) -> Self {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Self::Retry(format!("Panicked: {}", message.unwrap_or("no message")))
    }
}

impl From<sqlx::Error> for Failure {
    fn from(error: sqlx::Error) -> Self {
        let reason = describe(&error);
        if is_connection_error(&error) { Self::Unavailable(reason) } else { Self::Retry(reason) }
    }
}

/// Makes a stranger's text fit to store and show: one line of bounded length, without the control and
/// direction characters that could rewrite a terminal or a page.
pub(crate) fn clean_error(text: &str) -> String {
    let is_gap = |c: char| {
        c.is_whitespace() || c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let words = text.split(is_gap).filter(|word| !word.is_empty());
    let mut chars = words.flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let mut line: String = chars.by_ref().take(MAX_ERROR_CHARS).collect();
    if chars.next().is_some() {
        line.pop();
        line.push('…');
    }
    if line.is_empty() { "The destination gave no reason.".to_owned() } else { line }
}
