use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use sendoff::model::Wait;
use sendoff::outbox::{self, Destination, Event, Failure, Relay, Sink};
use sqlx::postgres::PgPoolOptions;
use tokio::sync::Semaphore;

use super::fixture::{Fixture, Kind, assert_in_key_order, for_both_kinds};
use crate::support::{Database, eventually};

for_both_kinds! {
    eight_relays_start_on_an_empty_database_and_send_each_event_once,
    shutdown_finishes_the_attempt_in_flight_and_hands_the_lanes_back,
    a_rate_limit_spaces_attempts,
}

async fn eight_relays_start_on_an_empty_database_and_send_each_event_once(kind: Kind) {
    let f = Fixture::on(Database::empty().await, kind).await;
    let relays = join_all((0..8).map(async |_| {
        let pool = PgPoolOptions::new().max_connections(3).connect(&f.db.url).await.unwrap();
        outbox::migrate(&pool).await.unwrap();
        Relay::new(pool).destination(f.destination()).start().await.unwrap()
    }))
    .await;
    f.flood(10_000, "(n % 500)::text").await;
    f.reaches(0, 10_000, 0).await;

    assert_eq!(f.offered().len(), 10_000);
    assert_in_key_order(&f.arrived().await);
    let fair = "SELECT count(*) FROM (SELECT FROM outbox.lane WHERE worker_id IS NOT NULL GROUP BY worker_id HAVING count(*) = 2) AS pair";
    eventually("each relay has two lanes", async || f.db.count(fair).await == 8).await;
    assert_eq!(outbox::overview(&f.pool).await.unwrap().destinations[0].relays, 8);
    join_all(relays.into_iter().map(|relay| relay.shutdown())).await;
}

#[tokio::test]
async fn a_migration_that_waited_sees_the_schema_that_was_made_meanwhile() {
    let db = Database::empty().await;
    let pool = PgPoolOptions::new().max_connections(1).connect(&db.url).await.unwrap();
    // With its caches warm, nothing in CREATE SCHEMA makes the session look at the catalog again.
    sqlx::raw_sql("CREATE SCHEMA IF NOT EXISTS other").execute(&pool).await.unwrap();
    let first = "BEGIN; SELECT pg_advisory_xact_lock(hashtext('sendoff migrations')); CREATE SCHEMA outbox";
    let first = db.pool.begin_with(first).await.unwrap();
    let commit_first = async {
        let waiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";
        eventually("the migration waits", async || db.count(waiting).await == 1).await;
        first.commit().await.unwrap();
    };
    tokio::join!(outbox::migrate(&pool), commit_first).0.unwrap();
}

/// Makes attempts wait until the semaphore is closed.
fn gate(f: &Fixture) -> Arc<Semaphore> {
    let gate = Arc::new(Semaphore::new(0));
    let waiting = gate.clone();
    f.script_async(move |_| {
        let waiting = waiting.clone();
        async move {
            drop(waiting.acquire().await);
            Ok(())
        }
    });
    gate
}

async fn shutdown_finishes_the_attempt_in_flight_and_hands_the_lanes_back(kind: Kind) {
    let f = Fixture::new(kind).await;
    let gate = gate(&f);
    f.enqueue(&["K1", "K2"]).await;
    let relay = Relay::new(f.pool.clone()).lease(Duration::from_secs(3600)).destination(f.destination());
    let relay = relay.start().await.unwrap();
    eventually("K1 is in flight", async || f.offered() == ["K1"]).await;

    tokio::join!(biased; relay.shutdown(), async { gate.close() });
    f.reaches(1, 1, 0).await;
    assert_eq!(f.find("K2").await.wait, Some(Wait::NoRelay));

    let _next = f.relay().await;
    f.reaches(0, 2, 0).await;
    assert_eq!(f.offered(), ["K1", "K2"]);
}

async fn a_rate_limit_spaces_attempts(kind: Kind) {
    let f = Fixture::new(kind).await;
    f.flood(103, "n::text").await;
    let started = Instant::now();
    let _relay = f.relay_for(f.destination().rate_limit(50.0)).await;
    f.reaches(0, 103, 0).await;
    assert!(started.elapsed() >= Duration::from_secs(2));
}

#[tokio::test]
async fn a_sink_has_as_many_sends_in_flight_as_its_concurrency() {
    let f = Fixture::new(Kind::Sink).await;
    let (now, most) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let peak = most.clone();
    f.script_async(move |_| {
        let now = now.clone();
        peak.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
        async move {
            tokio::time::sleep(Duration::from_millis(5)).await;
            now.fetch_sub(1, SeqCst);
            Ok(())
        }
    });
    f.flood(200, "n::text").await;
    let _relay = f.relay_for(f.destination().concurrency(5)).await;
    f.reaches(0, 200, 0).await;
    assert_eq!(most.load(SeqCst), 5);
}

/// Never answers, and asks for one brief send at a time.
#[derive(Clone)]
struct Mute(Arc<AtomicUsize>);

impl Sink for Mute {
    fn timeout(&self) -> Duration {
        Duration::from_millis(70)
    }

    fn concurrency(&self) -> usize {
        1
    }

    async fn send(&self, _: &Event) -> Result<(), Failure> {
        self.0.fetch_add(1, SeqCst);
        std::future::pending().await
    }
}

#[tokio::test]
async fn a_sinks_own_limits_hold_unless_its_destination_sets_others() {
    let f = Fixture::new(Kind::Sink).await;
    let sinks = [(); 3].map(|()| Mute(Arc::default()));
    let destination = |n: usize| Destination::sink(format!("mute-{n}"), ["*"], sinks[n].clone());
    let hour = Duration::from_secs(3600);
    let destinations =
        [destination(0), destination(1).timeout(hour), destination(2).timeout(hour).concurrency(3)];
    let relay = destinations.into_iter().fold(Relay::new(f.pool.clone()), Relay::destination);
    let _relay = relay.start().await.unwrap();
    f.flood(10, "n::text").await;

    let timeouts = "SELECT count(*) FROM outbox.attempt WHERE error = 'No answer within 70ms.'";
    eventually("the first has timed out", async || f.db.count(timeouts).await >= 3).await;
    let sends = || [1, 2].map(|n| sinks[n].0.load(SeqCst));
    eventually("the others have begun", async || sends()[0] >= 1 && sends()[1] >= 3).await;
    assert_eq!(sends(), [1, 3]);
}

#[tokio::test]
async fn a_handler_with_concurrency_runs_that_many_transactions_at_once() {
    let f = Fixture::new(Kind::Handler).await;
    let _relay = f.relay_for(f.destination().concurrency(4)).await;
    let owners = "SELECT count(DISTINCT worker_id) FROM outbox.lane";
    eventually("four workers share the lanes", async || f.db.count(owners).await == 4).await;
    let gate = gate(&f);
    f.flood(200, "(n % 100)::text").await;
    eventually("four are in flight", async || f.offered().len() == 4).await;

    gate.close();
    f.reaches(0, 200, 0).await;
    assert_in_key_order(&f.arrived().await);
}

#[tokio::test]
async fn a_relay_that_lost_its_lane_changes_no_row() {
    let f = Fixture::new(Kind::Sink).await;
    let gate = gate(&f);
    f.enqueue(&["A"]).await;
    let relay = f.relay().await;
    eventually("A is in flight", async || f.offered() == ["A"]).await;

    f.db.execute("UPDATE outbox.lane SET worker_id = gen_random_uuid(), token = token + 1").await;
    gate.close();
    relay.shutdown().await;
    assert_eq!(f.arrived().await, ["A"]);
    assert_eq!((f.stats().await.pending, f.stats().await.success), (1, 0));
}
