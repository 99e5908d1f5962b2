//! Sending a template's output, without letting a costly template hold up anything else.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::task::JoinError;

use super::Template;
use crate::model::Position;
use crate::outbox::{Event, Failure, Sink};

/// Bounds the threads and the memory of [`in_background`].
static TURNS: Semaphore = Semaphore::const_new(2 * TURNS_PER_TEMPLATE);
const TURNS_PER_TEMPLATE: usize = 2;

/// Runs a filter or a template away from the threads that serve requests and deliveries.
pub(crate) async fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, JoinError> {
    let turn = TURNS.acquire().await;
    tokio::task::spawn_blocking(move || (work(), turn).0).await
}

/// A sink that sends a template's output as the payload, and so also signs that.
pub(in crate::definitions) struct Shaped<S> {
    sink: S,
    template: Arc<Template>,
    turns: Semaphore,
}

impl<S> Shaped<S> {
    pub fn new(sink: S, template: Template) -> Self {
        Self { sink, template: template.into(), turns: Semaphore::new(TURNS_PER_TEMPLATE) }
    }

    async fn shape(&self, event: &Event) -> Result<Event, Failure> {
        if let Some(body) = self.template.render_briefly(event) {
            return Ok(Event { payload: body.map_err(Failure::Reject)?, ..event.clone() });
        }
        let _turn = self.turns.acquire().await;
        let (template, event) = (self.template.clone(), event.clone());
        let shaped = in_background(move || Ok(Event { payload: template.render(&event)?, ..event })).await;
        shaped.map_err(|error| Failure::Retry(error.to_string()))?.map_err(Failure::Reject)
    }
}

impl<S: Sink> Sink for Shaped<S> {
    fn kind(&self) -> &'static str {
        self.sink.kind()
    }

    fn timeout(&self) -> Duration {
        self.sink.timeout()
    }

    fn concurrency(&self) -> usize {
        self.sink.concurrency()
    }

    async fn send(&self, event: &Event) -> Result<(), Failure> {
        self.publish(event).await.map(drop)
    }

    async fn publish(&self, event: &Event) -> Result<Option<Position>, Failure> {
        self.sink.publish(&self.shape(event).await?).await
    }
}
