//! Carries a W3C trace from an enqueue to each attempt, in the event's `traceparent` header.
//!
//! The engine knows no tracing system. Until a program installs a [`Propagator`], no span is made here and
//! the header travels like any other.

use std::sync::OnceLock;

use tracing::Span;
use tracing::field::Empty;

use super::Event;

pub(crate) const HEADER: &str = "traceparent";
/// The target of the spans that are exported. They hold ids and names, never keys, payloads or errors.
pub(crate) const TARGET: &str = "sendoff::trace";

pub(crate) static PROPAGATOR: OnceLock<&dyn Propagator> = OnceLock::new();

/// Turns spans into `traceparent` values and back.
pub(crate) trait Propagator: Sync {
    /// Names `span`, or else the exported span that the caller runs in.
    fn traceparent(&self, span: Option<&Span>) -> Option<String>;
    /// Makes a new span the child of the one that `traceparent` names, if that is valid.
    fn set_parent(&self, span: &Span, traceparent: &str);
}

/// The header for an event that is enqueued now.
pub(super) fn current() -> Option<String> {
    PROPAGATOR.get()?.traceparent(None)
}

/// Makes a new span continue the trace that came with a request or an event, if one did.
pub(crate) fn continue_from(span: &Span, traceparent: Option<&str>) {
    if let Some((propagator, traceparent)) = PROPAGATOR.get().zip(traceparent) {
        propagator.set_parent(span, traceparent);
    }
}

/// A consumer's span for one record, as a child of the attempt that sent it.
pub(crate) fn receipt(consumer: &str, origin: &str, traceparent: Option<&str>) -> Span {
    if PROPAGATOR.get().is_none() {
        return Span::none();
    }
    let span = tracing::info_span!(
        target: TARGET,
        parent: None,
        "receipt",
        otel.name = format!("receive {consumer}"),
        otel.kind = "consumer",
        sendoff.origin = origin,
    );
    continue_from(&span, traceparent);
    span
}

/// One event's part in an attempt. A batch has one for each of its events, each in that event's trace.
pub(super) struct AttemptSpan {
    span: Span,
    stored: Option<String>,
}

impl AttemptSpan {
    /// Starts the span, and names it in the event's header for the receiver to continue.
    pub fn start(event: &mut Event, destination: &str, delivery_id: i64, retry_count: u32) -> Option<Self> {
        let propagator = PROPAGATOR.get()?;
        let span = tracing::info_span!(
            target: TARGET,
            parent: None,
            "attempt",
            otel.name = format!("deliver {destination}"),
            otel.kind = "producer",
            otel.status_code = Empty,
            messaging.destination.name = destination,
            messaging.message.id = %event.id,
            sendoff.event_type = event.event_type,
            sendoff.delivery_id = delivery_id,
            sendoff.retry_count = i64::from(retry_count),
        );
        continue_from(&span, event.headers.get(HEADER).map(String::as_str));
        let stored = event.headers.insert(HEADER.to_owned(), propagator.traceparent(Some(&span))?);
        Some(Self { span, stored })
    }

    /// Puts the stored header back, since an event of a failed batch is attempted again from memory.
    pub fn end(self, event: &mut Event, is_delivered: bool) {
        if !is_delivered {
            self.span.record("otel.status_code", "error");
        }
        event.headers.remove(HEADER);
        event.headers.extend(self.stored.map(|stored| (HEADER.to_owned(), stored)));
    }
}
