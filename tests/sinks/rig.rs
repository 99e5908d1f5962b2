use std::time::Duration;

use sendoff::model::{Delivery, DeliveryFilter, EventId, PageRequest, Stats, Status};
use sendoff::outbox::{self, Destination, Event, Failure, NewEvent, Relay, RetryPolicy, RunningRelay, Sink};
use tokio::sync::watch;

use crate::support::{Database, eventually};

/// For sends that should succeed, on however slow a machine.
pub const PATIENT: Duration = Duration::from_secs(60);
/// For sends that the test waits to see time out.
pub const BRIEF: Duration = Duration::from_secs(3);

/// A destination for every event. It has no retries, so that spending one shows as FAILED.
pub fn destination(name: &str, sink: impl Sink, timeout: Duration) -> Destination {
    let retry =
        RetryPolicy { max: 0, first_delay: Duration::from_millis(50), max_delay: Duration::from_millis(500) };
    Destination::sink(name, ["*"], sink).retry(retry).timeout(timeout)
}

pub fn event(key: &str, payload: impl ToString) -> NewEvent {
    NewEvent::raw("order.placed", payload.to_string()).key(key)
}

/// JSON text of exactly `bytes` bytes.
pub fn payload_of(bytes: usize) -> String {
    format!("\"{}\"", "x".repeat(bytes - 2))
}

/// A database and a running relay.
pub struct Rig {
    pub database: Database,
    _relay: RunningRelay,
}

impl Rig {
    pub async fn new(sink: impl Sink) -> Self {
        Self::with([destination("out", sink, PATIENT)]).await
    }

    pub async fn with(destinations: impl IntoIterator<Item = Destination>) -> Self {
        let database = Database::new().await;
        let relay = destinations.into_iter().fold(Relay::new(database.pool.clone()), Relay::destination);
        Self { _relay: relay.start().await.unwrap(), database }
    }

    /// Commits the events together.
    pub async fn enqueue(&self, events: impl IntoIterator<Item = NewEvent>) -> Vec<EventId> {
        let mut tx = self.database.pool.begin().await.unwrap();
        let ids = outbox::enqueue_all(&mut tx, &Vec::from_iter(events)).await.unwrap();
        tx.commit().await.unwrap();
        ids
    }

    pub async fn stats(&self) -> Stats {
        outbox::overview(&self.database.pool).await.unwrap().stats
    }

    /// Waits for exactly these counts of SUCCESS and FAILED.
    pub async fn settled(&self, success: i64, failed: i64) {
        eventually(&format!("{success} are SUCCESS and {failed} FAILED"), async || {
            let stats = self.stats().await;
            assert!(stats.success <= success, "{stats:?}");
            assert!(stats.failed <= failed, "{:?}", self.deliveries(Status::Failed).await);
            (stats.success, stats.failed) == (success, failed)
        })
        .await;
    }

    /// Waits for an outage whose error holds `words`, and gives that error.
    pub async fn outage(&self, words: &str) -> String {
        let mut error = String::new();
        eventually(&format!("an outage says {words:?}"), async || {
            let overview = outbox::overview(&self.database.pool).await.unwrap();
            assert_eq!(overview.stats.failed, 0, "{:?}", self.deliveries(Status::Failed).await);
            let outage = overview.destinations.into_iter().find_map(|destination| destination.outage);
            if let Some(outage) = outage.filter(|outage| outage.error != error) {
                println!("outage: {}", outage.error);
                error = outage.error;
            }
            !error.is_empty() && error.contains(words)
        })
        .await;
        error
    }

    /// The first thousand deliveries with this status, oldest first.
    pub async fn deliveries(&self, status: Status) -> Vec<Delivery> {
        let filter = DeliveryFilter { status: Some(status), ..Default::default() };
        let page = outbox::deliveries(&self.database.pool, &filter, &PageRequest::first(1000)).await;
        page.unwrap().items.into_iter().rev().collect()
    }

    /// The error of the only FAILED delivery, which must be that of `event`.
    pub async fn refusal_of(&self, event: EventId) -> String {
        let [failed] = self.deliveries(Status::Failed).await.try_into().unwrap();
        assert_eq!(failed.event_id, event);
        failed.last_error.unwrap()
    }
}

/// A sink whose answers the test can see.
pub struct Watched<S> {
    sink: S,
    answers: watch::Sender<Answers>,
}

#[derive(Default)]
pub struct Answers {
    pub delivered: usize,
    pub failures: Vec<Failure>,
}

impl<S> Watched<S> {
    pub fn new(sink: S) -> (Self, watch::Receiver<Answers>) {
        let (answers, receiver) = watch::channel(Answers::default());
        (Self { sink, answers }, receiver)
    }
}

impl<S: Sink> Sink for Watched<S> {
    async fn send(&self, event: &Event) -> Result<(), Failure> {
        let answer = self.sink.send(event).await;
        self.answers.send_modify(|answers| match &answer {
            Ok(()) => answers.delivered += 1,
            Err(failure) => answers.failures.push(failure.clone()),
        });
        answer
    }
}

/// Sends one event with no relay, and gives the reason for which the sink must be unavailable.
pub async fn why_unavailable(sink: &impl Sink) -> String {
    match sink.send(&Event::new("order.placed", Some("k"), "{}")).await {
        Err(Failure::Unavailable(reason)) => reason,
        other => panic!("expected Unavailable, got {other:?}"),
    }
}
