//! The log and its router: gaps, fan-out, batches and napping workers.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use sendoff::model::EventId;
use sendoff::outbox::{self, Destination, Event, Failure, NewEvent, Relay, Sink};

use super::fixture::{Fixture, Kind, assert_in_key_order, for_both_kinds};
use crate::support::{Database, eventually, tester};

for_both_kinds! {
    a_backlog_that_grew_an_event_at_a_time_is_merged_and_keeps_its_order,
}

#[derive(Clone, Default)]
struct Recorder(Arc<Mutex<Vec<String>>>);

impl Sink for Recorder {
    async fn send(&self, event: &Event) -> Result<(), Failure> {
        self.0.lock().unwrap().push(event.parse()?);
        Ok(())
    }
}

impl Recorder {
    fn labels(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }
}

/// Transactions draw positions, and commit or roll back in any order, between rounds of the router.
#[tokio::test]
async fn each_committed_event_gets_one_delivery_for_each_of_its_destinations() {
    const WANTS: [(&str, &[&str]); 3] =
        [("first", &["a"]), ("second", &["a", "b"]), ("third", &["a", "b", "c"])];
    for seed in 0..4 {
        let (f, mut random) =
            (Fixture::on(Database::new().await, Kind::Sink).await, StdRng::seed_from_u64(seed));
        let destinations =
            WANTS.map(|(name, types)| Destination::sink(name, types.to_vec(), Recorder::default()));
        outbox::declare(&f.pool, &destinations).await.unwrap();
        let (mut open, mut expected, mut unrouted) = (Vec::new(), BTreeSet::<(EventId, String)>::new(), 0);
        for step in 0..120 {
            match random.random_range(0..10) {
                0..4 if open.len() < 6 => {
                    let event_type = ["a", "b", "c", "unwanted"][random.random_range(0..4)];
                    let mut event = NewEvent::raw(event_type, "1").key(random.random_range(0..5).to_string());
                    if random.random_bool(0.1) {
                        event = event.delay(Duration::from_secs(3600));
                    }
                    let mut tx = f.pool.begin().await.unwrap();
                    let ids =
                        outbox::enqueue_all(&mut tx, &vec![event; random.random_range(1..6)]).await.unwrap();
                    sqlx::query("SET CONSTRAINTS ALL IMMEDIATE").execute(&mut *tx).await.unwrap();
                    open.push((tx, event_type, ids));
                }
                0..7 if !open.is_empty() => {
                    let (tx, event_type, ids) = open.swap_remove(random.random_range(0..open.len()));
                    if random.random_bool(0.2) {
                        tx.rollback().await.unwrap();
                        continue;
                    }
                    tx.commit().await.unwrap();
                    unrouted += if event_type == "unwanted" { ids.len() as i64 } else { 0 };
                    for (name, _) in WANTS.iter().filter(|(_, types)| types.contains(&event_type)) {
                        expected.extend(ids.iter().map(|&id| (id, name.to_string())));
                    }
                }
                7 => f.db.execute("SELECT outbox.advance_horizon()").await,
                _ => f.db.execute("SELECT outbox.route(close_gaps => true)").await,
            }
            let stats = f.stats().await;
            assert_eq!(
                (stats.pending, stats.unrouted),
                (expected.len() as i64, unrouted),
                "seed {seed}, step {step}"
            );
        }
        let listed = f.list(None).await;
        assert_eq!(BTreeSet::from_iter(listed.iter().map(|delivery| delivery.id)).len(), expected.len());
        let found = listed.into_iter().map(|delivery| (delivery.event_id, delivery.destination));
        assert_eq!(BTreeSet::from_iter(found), expected, "seed {seed}");
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn five_destinations_of_one_type_each_get_a_flood_in_order() {
    let f = Fixture::on(Database::new().await, Kind::Sink).await;
    let recorders: [Recorder; 5] = Default::default();
    let destinations = Vec::from_iter(
        recorders
            .iter()
            .enumerate()
            .map(|(n, sink)| Destination::sink(format!("copy-{n}"), ["*"], sink.clone())),
    );
    outbox::declare(&f.pool, &destinations).await.unwrap();
    // Its 25,000 deliveries take the router several rounds.
    f.flood(5000, "(n % 300)::text").await;
    let _relay =
        destinations.into_iter().fold(Relay::new(f.pool.clone()), Relay::destination).start().await.unwrap();
    f.reaches(0, 25_000, 0).await;
    for recorder in recorders {
        assert_eq!(recorder.labels().len(), 5000);
        assert_in_key_order(&recorder.labels());
    }
}

async fn a_backlog_that_grew_an_event_at_a_time_is_merged_and_keeps_its_order(kind: Kind) {
    let f = Fixture::new(kind).await;
    outbox::pause(&f.pool, "target", &tester()).await.unwrap();
    let one_by_one = "DO $$ BEGIN FOR n IN 1..4000 LOOP
            SET LOCAL synchronous_commit = off;
            PERFORM outbox.enqueue('test', (n % 100)::text, to_json(n % 100 || ':' || n));
            COMMIT;
            PERFORM outbox.route();
        END LOOP; END $$";
    f.db.execute(one_by_one).await;
    let batches = async || f.db.count("SELECT count(*) FROM outbox.ready_batch WHERE block < 7").await;
    assert_eq!(batches().await, 7 * 256 - 1);

    let _relay = f.relay().await;
    eventually("each lane has one batch in a block", async || batches().await <= 7 * 16).await;
    f.reaches(4000, 0, 0).await;
    outbox::resume(&f.pool, "target", &tester()).await.unwrap();
    f.reaches(0, 4000, 0).await;
    assert_eq!(f.arrived().await.len(), 4000);
    assert_in_key_order(&f.arrived().await);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_hundred_idle_destinations_keep_their_leases_and_wake_for_an_event() {
    let (f, recorder) = (Fixture::on(Database::new().await, Kind::Sink).await, Recorder::default());
    let destination = |n| Destination::sink(format!("idle-{n}"), [format!("type-{n}")], recorder.clone());
    let relay = Relay::new(f.pool.clone()).lease(Duration::from_secs(4));
    let _relay = (0..100).map(destination).fold(relay, Relay::destination).start().await.unwrap();
    let held =
        "SELECT count(*) FROM outbox.lane JOIN outbox.worker ON id = worker_id WHERE leased_until > now()";
    eventually("all lanes are held", async || f.db.count(held).await == 1600).await;
    let tokens = async || f.db.count("SELECT sum(token)::bigint FROM outbox.lane").await;
    let before = tokens().await;
    tokio::time::sleep(Duration::from_secs(5)).await;
    eventually("all lanes are still held", async || f.db.count(held).await == 1600).await;
    assert_eq!(tokens().await, before);

    f.db.execute(
        "SELECT outbox.enqueue('type-' || n, 'key', to_json(n::text)) FROM generate_series(0, 99) AS n",
    )
    .await;
    f.reaches(0, 100, 0).await;
    assert_eq!(BTreeSet::from_iter(recorder.labels()).len(), 100);
}

/// These are that relay's own statements.
#[tokio::test]
async fn a_relay_of_the_first_format_gets_no_lane_and_cannot_purge_and_the_console_says_who_waits() {
    let f = Fixture::new(Kind::Sink).await;
    let renew = "WITH renewed AS (
            INSERT INTO outbox.worker (id, destination_id, relay, seen_at, leased_until)
            VALUES ('00000000-0000-0000-0000-000000000001', 1, 'old', now(), now() + interval '10 seconds')
            ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at, leased_until = excluded.leased_until
        )
        SELECT lanes::bigint FROM outbox.destination";
    let waits = async || {
        assert_eq!(f.db.count(renew).await, 0);
        outbox::overview(&f.pool).await.unwrap().destinations[0].awaits_upgrade
    };
    assert!(waits().await);
    let purge = sqlx::query("DELETE FROM outbox.attempt WHERE delivery_id = 1").execute(&f.pool).await;
    assert!(purge.unwrap_err().to_string().contains("older than the database"));

    let _relay = f.relay().await;
    f.flood(100, "n::text").await;
    f.reaches(0, 100, 0).await;
    assert!(!waits().await);
}

#[tokio::test]
async fn a_transaction_that_has_only_read_the_sequences_keeps_no_gap_open() {
    let f = Fixture::new(Kind::Sink).await;
    let _relay = f.relay().await;
    let mut reader = f.pool.begin().await.unwrap();
    sqlx::query("SELECT last_value, pg_current_xact_id() FROM pg_sequences")
        .execute(&mut *reader)
        .await
        .unwrap();
    for label in ["A1", "A2", "A3"] {
        f.db.execute("SELECT nextval('outbox.position')").await;
        f.enqueue(&[label]).await;
    }
    f.reaches(0, 3, 0).await;
    let spans = "SELECT count(*) FROM unnest((SELECT ahead FROM outbox.round ORDER BY number DESC LIMIT 1))";
    eventually("the gaps are given up", async || f.db.count(spans).await == 1).await;
}
