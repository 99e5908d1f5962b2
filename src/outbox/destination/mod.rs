mod declare;
mod definition;

use std::sync::Arc;
use std::time::Duration;

pub use self::declare::declare;
pub(crate) use self::declare::{begin, record};
pub(super) use self::declare::{check, warn_of_unserved};
pub(crate) use self::definition::Definition;
use super::receiver::{Interceptor, Receiver};
use super::{Handler, RetryPolicy, Sink};

/// A named receiver of some event types.
///
/// The name has 1 to 63 letters, digits, `-`, `_` or `.`. In a type, `*` stands for any run of characters.
#[derive(Clone)]
#[must_use]
pub struct Destination {
    pub(super) name: String,
    kind: &'static str,
    pub(super) types: Vec<String>,
    pub(super) receiver: Receiver,
    pub(super) retry: RetryPolicy,
    pub(super) timeout: Duration,
    pub(super) concurrency: usize,
    pub(super) rate_limit: Option<f64>,
    pub(super) receipt_grace: Option<Duration>,
    pub(super) interceptor: Option<Arc<dyn Interceptor>>,
    pub(crate) definition: Option<Arc<Definition>>,
    /// That of its definition, once this is in the database.
    pub(crate) version: Option<i32>,
    /// Set if it was read from the database, which then has the only say in what it collects.
    pub(crate) stored_id: Option<i32>,
}

impl Destination {
    /// A destination whose effect commits together with its SUCCESS.
    pub fn handler(
        name: impl Into<String>,
        types: impl IntoIterator<Item = impl Into<String>>,
        handler: impl Handler,
    ) -> Self {
        Self::new(
            name.into(),
            "handler",
            Duration::from_secs(5),
            1,
            types,
            Receiver::Handler(Arc::new(handler)),
        )
    }

    /// A destination outside the database, with the sink's own timeout and concurrency.
    pub fn sink(
        name: impl Into<String>,
        types: impl IntoIterator<Item = impl Into<String>>,
        sink: impl Sink,
    ) -> Self {
        Self::new(
            name.into(),
            sink.kind(),
            sink.timeout(),
            sink.concurrency(),
            types,
            Receiver::Sink(Arc::new(sink)),
        )
    }

    fn new(
        name: String,
        kind: &'static str,
        timeout: Duration,
        concurrency: usize,
        types: impl IntoIterator<Item = impl Into<String>>,
        receiver: Receiver,
    ) -> Self {
        Self {
            name,
            kind,
            types: types.into_iter().map(Into::into).collect(),
            receiver,
            retry: RetryPolicy::default(),
            timeout,
            concurrency,
            rate_limit: None,
            receipt_grace: None,
            interceptor: None,
            definition: None,
            version: None,
            stored_id: None,
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn retry(mut self, retry: RetryPolicy) -> Self {
        self.retry = retry;
        self
    }

    /// How long one attempt may take: by default [`Sink::timeout`], or 5 s for a handler's whole batch.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// For each relay: a sink's sends in flight ([`Sink::concurrency`] by default, 2,000 at most), or a
    /// handler's open transactions (1 by default, 16 at most).
    pub fn concurrency(mut self, concurrency: usize) -> Self {
        self.concurrency = concurrency;
        self
    }

    /// The most events that each relay attempts in a second. There is no limit by default.
    pub fn rate_limit(mut self, per_second: f64) -> Self {
        self.rate_limit = Some(per_second);
        self
    }

    /// Expects a sink's consumer to report a receipt for each event within `grace` of its SUCCESS, from 1 ms
    /// to 30 days. A delivery without one is then shown as published but not applied.
    pub fn expect_receipts(mut self, grace: Duration) -> Self {
        self.receipt_grace = Some(grace);
        self
    }

    /// Runs `interceptor` inside each attempt, before the receiver.
    #[cfg_attr(not(feature = "ssr"), allow(dead_code))]
    pub(crate) fn intercept(mut self, interceptor: Arc<dyn Interceptor>) -> Self {
        self.interceptor = Some(interceptor);
        self
    }

    /// A handler that the console shows as another kind.
    #[cfg(feature = "ssr")]
    pub(crate) fn of_kind(self, kind: &'static str) -> Self {
        Self { kind, ..self }
    }

    /// How many workers it has as a handler. Each transaction locks its lanes, and so needs lanes of its own.
    pub(super) fn handlers(&self) -> Option<usize> {
        self.is_handler().then_some(self.concurrency)
    }

    /// How long one attempt may take.
    #[cfg_attr(not(feature = "ssr"), allow(dead_code))]
    pub(crate) fn time_limit(&self) -> Duration {
        self.timeout
    }

    /// The types and the seconds of grace for receipts that its workers keep the destination to, while they run.
    pub(super) fn claims(&self) -> (&[String], Option<f64>) {
        match self.stored_id {
            Some(_) => (&[], None),
            None => (&self.types, self.receipt_grace.map(|grace| grace.as_secs_f64())),
        }
    }

    pub(super) fn is_outdated_by(&self, version: Option<i32>) -> bool {
        self.stored_id.is_some() && self.version < version
    }

    /// Whose events alone may go to its address.
    pub(super) fn tenant(&self) -> Option<&str> {
        self.definition.as_ref()?.content["tenant"].as_str()
    }

    pub(super) fn address(&self) -> Option<&str> {
        self.definition.as_ref().map(|definition| definition.address.as_str())
    }

    pub(super) fn is_handler(&self) -> bool {
        matches!(self.receiver, Receiver::Handler(_))
    }

    pub(crate) fn fault(&self) -> Option<String> {
        const HOUR: Duration = Duration::from_secs(3600);
        let is_name_char = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        let is_bad_type =
            |text: &String| text.is_empty() || text.contains(|c: char| c == ' ' || c.is_control());
        let max_concurrency = if self.is_handler() { 16 } else { 2000 };
        Some(if !(1..=63).contains(&self.name.len()) || !self.name.chars().all(is_name_char) {
            "its name must be 1 to 63 letters, digits, \"-\", \"_\" or \".\"".to_owned()
        } else if self.types.is_empty() || self.types.iter().any(is_bad_type) {
            "types must list at least one event type, such as \"order.*\", without spaces".to_owned()
        } else if !(Duration::from_millis(1)..=HOUR).contains(&self.timeout) {
            "timeout must be between 1 ms and 1 hour".to_owned()
        } else if !(1..=max_concurrency).contains(&self.concurrency) {
            format!("concurrency must be between 1 and {max_concurrency}")
        } else if self.rate_limit.is_some_and(|rate| !(0.001..=1e6).contains(&rate)) {
            "rate_limit must be between 0.001 and 1000000 events a second".to_owned()
        } else if self.retry.first_delay.max(self.retry.max_delay) > HOUR * 24 * 30 {
            "retry delays may be 30 days at most".to_owned()
        } else if self.receipt_grace.is_some() && self.is_handler() {
            "a handler needs no receipts, since its effect commits with its SUCCESS".to_owned()
        } else if self.receipt_grace.is_some_and(|grace| grace.as_millis() < 1 || grace > HOUR * 24 * 30) {
            "the grace time for receipts must be between 1 ms and 30 days".to_owned()
        } else {
            return None;
        })
    }
}
