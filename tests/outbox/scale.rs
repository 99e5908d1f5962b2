//! Large backlogs. These count the rows that PostgreSQL reads, which unlike time is the same on any machine.

use std::time::Duration;

use sendoff::outbox::{self, NewEvent, Relay};
use sqlx::postgres::PgPoolOptions;

use super::fixture::{Fixture, Kind, assert_in_key_order, for_both_kinds};
use crate::support::{eventually, tester};

for_both_kinds! {
    healthy_keys_pass_a_slow_key_with_a_long_line,
    statistics_of_an_empty_table_do_not_slow_a_burst,
}

/// Ten events with keys of their own, in the same lane as `key`.
async fn enqueue_lane_mates(f: &Fixture, key: &str) {
    let insert = format!(
        "SELECT outbox.enqueue('test', mate, to_json(mate || ':1'))
         FROM (
             SELECT 'mate' || n AS mate FROM generate_series(1, 1000) AS n
             WHERE (hashtext('mate' || n) & 15) = (hashtext('{key}') & 15) LIMIT 10
         ) AS mates"
    );
    f.db.execute(&insert).await;
}

/// Runs a relay on connections of its own while `work` runs, and gives the rows of unfinished deliveries that it read.
async fn rows_read_during(f: &Fixture, work: impl AsyncFnOnce()) -> i64 {
    // The log has no dead rows, but the router's looks pass over those of a flood that is still committing.
    let read = "SELECT sum(CASE relname WHEN 'log' THEN idx_tup_fetch ELSE idx_tup_read END)::bigint
                FROM pg_stat_user_indexes WHERE relname IN ('log', 'ready_batch', 'open_row')";
    let url = format!("{}?application_name=measured", f.db.url);
    let pool = PgPoolOptions::new().connect(&url).await.unwrap();
    let before = f.db.count(read).await;
    let relay = Relay::new(pool.clone()).destination(f.destination()).start().await.unwrap();
    work().await;
    relay.shutdown().await;
    pool.close().await;
    // A session reports its counts when it ends.
    let sessions = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'measured'";
    eventually("the relay's sessions have ended", async || f.db.count(sessions).await == 0).await;
    f.db.count(read).await - before
}

async fn succeeded(f: &Fixture, count: i64) {
    let total = "SELECT sum(succeeded)::bigint FROM outbox.lane";
    eventually("they have succeeded", async || f.db.count(total).await == count).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn healthy_keys_pass_two_hundred_thousand_behind_a_failed_one() {
    let f = Fixture::new(Kind::Sink).await;
    f.reject("K:1");
    f.flood(200_000, "'K'").await;
    enqueue_lane_mates(&f, "K").await;
    rows_read_during(&f, async || succeeded(&f, 10).await).await;
    f.reaches(199_999, 10, 1).await;
    assert_eq!(f.offered().len(), 11);

    f.db.execute("VACUUM outbox.log, outbox.ready_batch, outbox.open_row").await;
    let read = rows_read_during(&f, async || {
        enqueue_lane_mates(&f, "K").await;
        succeeded(&f, 20).await;
    })
    .await;
    assert!((10..1000).contains(&read), "ten deliveries beside the shelved line read {read} rows");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_long_line_that_is_freed_looks_for_what_holds_it_once_in_a_poll() {
    let f = Fixture::new(Kind::Handler).await;
    f.reject("K:1");
    f.flood(10_000, "'K'").await;
    rows_read_during(&f, async || {
        let shelved = "SELECT count(*) FROM outbox.open_row WHERE state = 'parked'";
        eventually("the line is shelved", async || f.db.count(shelved).await > 9000).await;
    })
    .await;
    let looks = "SELECT idx_scan FROM pg_stat_user_indexes WHERE indexrelname = 'open_delivery_held'";
    let before = f.db.count(looks).await;
    f.heal();
    outbox::retry(&f.pool, sendoff::model::DeliveryId(1), &tester()).await.unwrap();
    rows_read_during(&f, async || succeeded(&f, 10_000).await).await;
    let looks = f.db.count(looks).await - before;
    assert!((1..5000).contains(&looks), "{looks} looks for 10,000 deliveries");
}

async fn healthy_keys_pass_a_slow_key_with_a_long_line(kind: Kind) {
    let f = Fixture::new(kind).await;
    f.script_async(async |label| {
        tokio::time::sleep(Duration::from_millis(if label.starts_with('K') { 200 } else { 0 })).await;
        Ok(())
    });
    f.flood(10_000, "'K'").await;
    enqueue_lane_mates(&f, "K").await;
    let _relay = f.relay().await;
    let mates = async || f.arrived().await.iter().filter(|label| label.starts_with("mate")).count();
    eventually("the ten have arrived", async || mates().await == 10).await;
    assert!(f.arrived().await.len() < 1000);

    f.heal();
    f.reaches(0, 10_010, 0).await;
    assert_in_key_order(&f.arrived().await);
}

async fn statistics_of_an_empty_table_do_not_slow_a_burst(kind: Kind) {
    let f = Fixture::new(kind).await;
    for table in ["log", "ready_batch", "open_row"] {
        f.db.execute(&format!("ALTER TABLE outbox.{table} SET (autovacuum_enabled = false)")).await;
    }
    f.db.execute("VACUUM ANALYZE").await;
    let read = rows_read_during(&f, async || {
        // Enough small rounds for the relay's prepared statements to settle on their plans.
        for done in 1..=10 {
            f.enqueue(&["warm"]).await;
            succeeded(&f, done).await;
        }
        // Polls step over settled rows until the horizon has passed them, which would blur the count.
        outbox::pause(&f.pool, "target", &tester()).await.unwrap();
        f.flood(40_000, "(n % 10000)::text").await;
        let horizon = "SELECT closed FROM outbox.horizon";
        eventually("the horizon has passed them", async || f.db.count(horizon).await == 40_010).await;
        outbox::resume(&f.pool, "target", &tester()).await.unwrap();
        succeeded(&f, 40_010).await;
    })
    .await;
    assert!((40_000..400_000).contains(&read), "40,000 deliveries read {read} rows");
    let scanned = "SELECT sum(seq_tup_read)::bigint FROM pg_stat_user_tables WHERE relname IN ('log', 'ready_batch', 'open_row')";
    assert_eq!(f.db.count(scanned).await, 0);
}

#[tokio::test]
async fn large_payloads_are_read_a_few_at_a_time() {
    let f = Fixture::new(Kind::Sink).await;
    f.script_async(|_| std::future::pending());
    let large = |n: u32| NewEvent::new("test", &"x".repeat(900_000)).unwrap().key(n.to_string());
    f.commit(&(0..30).map(large).collect::<Vec<_>>()).await;
    let _relay = f.relay().await;
    eventually("sends are in flight", async || !f.offered().is_empty()).await;

    let seen = "SELECT (extract(epoch FROM max(seen_at)) * 1e6)::bigint FROM outbox.worker";
    let before = f.db.count(seen).await;
    eventually("the relay has gone round again", async || f.db.count(seen).await > before).await;
    let bytes: usize = f.offered().iter().map(String::len).sum();
    assert!((4_000_000..10_000_000).contains(&bytes), "{bytes} bytes are in flight");
}
