use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use sqlx::PgTransaction;

use super::{Event, Failure};
use crate::model::Position;

/// How long a send may take, unless the sink or its destination says otherwise.
pub(crate) const SINK_TIMEOUT: Duration = Duration::from_secs(15);

/// A destination in this process, whose effect is a write to the same database.
///
/// The effect and the delivery's SUCCESS commit together, so the effect happens once.
pub trait Handler: Send + Sync + 'static {
    /// Applies `events`, in order, through `tx`.
    ///
    /// An error or a panic rolls the whole batch back. It is then offered again in smaller parts, until
    /// the event at fault is alone, so only work done through `tx` is safe from repeats.
    fn handle(
        &self,
        tx: &mut PgTransaction<'_>,
        events: &[Event],
    ) -> impl Future<Output = Result<(), Failure>> + Send;
}

/// A destination outside the database, which receives each event at least once.
pub trait Sink: Send + Sync + 'static {
    /// The word that the console shows for this kind of destination.
    fn kind(&self) -> &'static str {
        "sink"
    }

    /// How long one send may take: 15 s by default. [`Destination::timeout`](super::Destination::timeout)
    /// overrides it.
    fn timeout(&self) -> Duration {
        SINK_TIMEOUT
    }

    /// How many sends each relay may have in flight: 32 by default.
    /// [`Destination::concurrency`](super::Destination::concurrency) overrides it.
    fn concurrency(&self) -> usize {
        32
    }

    /// Sends one event, and returns `Ok` only when the other side has confirmed it.
    ///
    /// Many sends run at once, but never two with the same key. The future is dropped at the
    /// destination's timeout.
    fn send(&self, event: &Event) -> impl Future<Output = Result<(), Failure>> + Send;

    /// What the relay calls: [`send`](Self::send), which may also tell where the broker stored the event.
    /// Override it to have that shown in the delivery's timeline.
    fn publish(&self, event: &Event) -> impl Future<Output = Result<Option<Position>, Failure>> + Send {
        async move { self.send(event).await.map(|()| None) }
    }
}

/// A handler or a sink with its type erased.
#[derive(Clone)]
pub(crate) enum Receiver {
    Handler(Arc<dyn AnyHandler>),
    Sink(Arc<dyn AnySink>),
}

type Answer<'a, T = ()> = BoxFuture<'a, Result<T, Failure>>;

pub(crate) trait AnyHandler: Send + Sync {
    fn handle_boxed<'a>(&'a self, tx: &'a mut PgTransaction<'_>, events: &'a [Event]) -> Answer<'a>;
}

impl<H: Handler> AnyHandler for H {
    fn handle_boxed<'a>(&'a self, tx: &'a mut PgTransaction<'_>, events: &'a [Event]) -> Answer<'a> {
        // The call is inside the future, so that a panic before the first await is caught with the rest.
        Box::pin(async move { self.handle(tx, events).await })
    }
}

pub(crate) trait AnySink: Send + Sync {
    fn publish_boxed<'a>(&'a self, event: &'a Event) -> Answer<'a, Option<Position>>;
}

impl<S: Sink> AnySink for S {
    fn publish_boxed<'a>(&'a self, event: &'a Event) -> Answer<'a, Option<Position>> {
        Box::pin(async move { self.publish(event).await })
    }
}

/// Runs inside every attempt, once for each event, and can make it slow or make it fail.
pub(crate) trait Interceptor: Send + Sync {
    fn before<'a>(&'a self, event: &'a Event) -> BoxFuture<'a, Result<(), Failure>>;
}
