//! A scripted destination that works as a handler and as a sink, so that one test covers both.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::BoxFuture;
use sendoff::model::{Delivery, DeliveryFilter, EventId, PageRequest, Stats, Status};
use sendoff::outbox::{
    self, Destination, Event, Failure, Handler, NewEvent, Relay, RetryPolicy, RunningRelay, Sink,
};
use sqlx::{PgPool, PgTransaction};

use crate::support::{Database, eventually};

pub const QUICK: RetryPolicy =
    RetryPolicy { max: 3, first_delay: Duration::from_millis(10), max_delay: Duration::from_millis(100) };

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Handler,
    Sink,
}

/// Makes a test for each kind out of `async fn name(kind: Kind)`.
macro_rules! for_both_kinds {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            use $crate::outbox::fixture::Kind;

            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn handler() {
                super::$name(Kind::Handler).await;
            }

            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn sink() {
                super::$name(Kind::Sink).await;
            }
        }
    )*};
}
pub(crate) use for_both_kinds;

type Script = Arc<dyn Fn(String) -> BoxFuture<'static, Result<(), Failure>> + Send + Sync>;

/// Asks a script about each event's label, which is its payload, and notes those that it lets through.
#[derive(Clone)]
pub struct Scripted {
    script: Arc<Mutex<Script>>,
    offered: Arc<Mutex<Vec<String>>>,
    sent: Arc<Mutex<Vec<String>>>,
}

impl Scripted {
    async fn ask(&self, event: &Event) -> Result<String, Failure> {
        let label: String = event.parse()?;
        self.offered.lock().unwrap().push(label.clone());
        let script = self.script.lock().unwrap().clone();
        script(label.clone()).await.map(|()| label)
    }
}

impl Sink for Scripted {
    async fn send(&self, event: &Event) -> Result<(), Failure> {
        let label = self.ask(event).await?;
        self.sent.lock().unwrap().push(label);
        Ok(())
    }
}

impl Handler for Scripted {
    async fn handle(&self, tx: &mut PgTransaction<'_>, events: &[Event]) -> Result<(), Failure> {
        let mut labels = Vec::new();
        for event in events {
            labels.push(self.ask(event).await?);
        }
        sqlx::query("INSERT INTO effect (label) SELECT unnest($1)").bind(labels).execute(&mut **tx).await?;
        Ok(())
    }
}

/// A database with a declared destination, `target`, which takes every type.
pub struct Fixture {
    pub db: Database,
    pub pool: PgPool,
    kind: Kind,
    pub scripted: Scripted,
}

impl Fixture {
    pub async fn new(kind: Kind) -> Self {
        let fixture = Self::on(Database::new().await, kind).await;
        outbox::declare(&fixture.pool, &[fixture.destination()]).await.unwrap();
        fixture
    }

    /// Neither migrates nor declares.
    pub async fn on(db: Database, kind: Kind) -> Self {
        db.execute("CREATE TABLE effect (n bigserial PRIMARY KEY, label text NOT NULL)").await;
        let accept: Script = Arc::new(|_| Box::pin(async { Ok(()) }));
        let scripted =
            Scripted { script: Arc::new(Mutex::new(accept)), offered: Arc::default(), sent: Arc::default() };
        Self { pool: db.pool.clone(), db, kind, scripted }
    }

    pub fn script(&self, script: impl Fn(&str) -> Result<(), Failure> + Send + Sync + 'static) {
        self.script_async(move |label| std::future::ready(script(&label)));
    }

    pub fn script_async<F>(&self, script: impl Fn(String) -> F + Send + Sync + 'static)
    where
        F: Future<Output = Result<(), Failure>> + Send + 'static,
    {
        *self.scripted.script.lock().unwrap() = Arc::new(move |label| Box::pin(script(label)));
    }

    /// Rejects the events with this label, and takes the rest.
    pub fn reject(&self, bad: &'static str) {
        self.script(move |label| if label == bad { Err(Failure::Reject("refused".into())) } else { Ok(()) });
    }

    pub fn heal(&self) {
        self.script(|_| Ok(()));
    }

    pub fn destination(&self) -> Destination {
        self.named("target")
    }

    pub fn named(&self, name: &str) -> Destination {
        let destination = match self.kind {
            Kind::Handler => Destination::handler(name, ["*"], self.scripted.clone()),
            Kind::Sink => Destination::sink(name, ["*"], self.scripted.clone()),
        };
        destination.retry(QUICK).timeout(Duration::from_secs(60))
    }

    pub async fn relay(&self) -> RunningRelay {
        self.relay_for(self.destination()).await
    }

    pub async fn relay_for(&self, destination: Destination) -> RunningRelay {
        Relay::new(self.pool.clone()).destination(destination).start().await.unwrap()
    }

    /// Commits one event for each label. The key is the label's first letter.
    pub async fn enqueue(&self, labels: &[&str]) -> Vec<EventId> {
        self.commit(&labels.iter().map(|label| event(label)).collect::<Vec<_>>()).await
    }

    pub async fn commit(&self, events: &[NewEvent]) -> Vec<EventId> {
        let mut tx = self.pool.begin().await.unwrap();
        let ids = outbox::enqueue_all(&mut tx, events).await.unwrap();
        tx.commit().await.unwrap();
        ids
    }

    /// Commits events labelled `KEY:N` for N from 1 to `count`, where `key` is an SQL expression of `n`.
    pub async fn flood(&self, count: u32, key: &str) {
        let insert = format!(
            "INSERT INTO outbox.event (type, key, payload)
             SELECT 'test', {key}, to_json({key} || ':' || n) FROM generate_series(1, {count}) AS n"
        );
        self.db.execute(&insert).await;
    }

    /// The labels that took effect, in order.
    pub async fn arrived(&self) -> Vec<String> {
        let applied =
            sqlx::query_scalar("SELECT label FROM effect ORDER BY n").fetch_all(&self.pool).await.unwrap();
        [applied, self.scripted.sent.lock().unwrap().clone()].concat()
    }

    /// Every label that the script was asked about.
    pub fn offered(&self) -> Vec<String> {
        self.scripted.offered.lock().unwrap().clone()
    }

    pub async fn stats(&self) -> Stats {
        outbox::overview(&self.pool).await.unwrap().stats
    }

    /// Waits for these counts of PENDING, SUCCESS and FAILED.
    pub async fn reaches(&self, pending: i64, success: i64, failed: i64) {
        eventually(&format!("{pending} are pending, {success} succeeded and {failed} failed"), async || {
            let stats = self.stats().await;
            (stats.pending, stats.success, stats.failed) == (pending, success, failed)
        })
        .await;
    }

    pub async fn list(&self, status: Option<Status>) -> Vec<Delivery> {
        let filter = DeliveryFilter { status, ..DeliveryFilter::default() };
        outbox::deliveries(&self.pool, &filter, &PageRequest::first(1000)).await.unwrap().items
    }

    pub async fn find(&self, label: &str) -> Delivery {
        let payload = format!("{label:?}");
        self.list(None).await.into_iter().find(|delivery| delivery.payload_preview == payload).expect(label)
    }
}

pub fn event(label: &str) -> NewEvent {
    NewEvent::new("test", &label).unwrap().key(&label[..1])
}

/// Checks that the labels of a flood are all different, and that each key's arrived in order.
pub fn assert_in_key_order(labels: &[String]) {
    let mut last = std::collections::HashMap::new();
    for label in labels {
        let (key, n) = label.split_once(':').unwrap();
        let n: u32 = n.parse().unwrap();
        assert!(last.insert(key, n).is_none_or(|before| before < n), "{label} is a repeat or came late");
    }
}
