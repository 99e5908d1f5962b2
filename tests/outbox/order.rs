use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use sendoff::model::{Status, Wait};
use sendoff::outbox::{self, Failure, RetryPolicy};

use super::fixture::{Fixture, Kind, QUICK, assert_in_key_order, event, for_both_kinds};
use crate::support::{eventually, tester};

for_both_kinds! {
    a_late_commit_is_delivered,
    a_position_drawn_before_others_were_delivered_is_not_skipped,
    order_follows_the_common_row_and_not_the_enqueue,
    a_failing_event_holds_its_own_key_only,
    a_delayed_event_joins_the_end_of_its_line,
    events_without_a_key_do_not_block_each_other,
    order_survives_random_failures_and_retries,
    delayed_events_join_busy_lines_amid_failures,
}

async fn a_late_commit_is_delivered(kind: Kind) {
    let f = Fixture::new(kind).await;
    let _relay = f.relay().await;
    let mut slow = f.pool.begin().await.unwrap();
    outbox::enqueue(&mut slow, &event("A1")).await.unwrap();
    f.enqueue(&["A2"]).await;
    f.reaches(0, 1, 0).await;

    slow.commit().await.unwrap();
    f.reaches(0, 2, 0).await;
    assert_eq!(f.arrived().await, ["A2", "A1"]);
}

async fn a_position_drawn_before_others_were_delivered_is_not_skipped(kind: Kind) {
    let f = Fixture::new(kind).await;
    let _relay = f.relay().await;
    f.enqueue(&["A0"]).await;
    eventually("the horizon moves", async || f.db.count("SELECT closed FROM outbox.horizon").await == 1)
        .await;

    let mut slow = f.pool.begin().await.unwrap();
    outbox::enqueue(&mut slow, &event("A1")).await.unwrap();
    sqlx::raw_sql("SET CONSTRAINTS ALL IMMEDIATE").execute(&mut *slow).await.unwrap();
    for (label, done) in [("A2", 2), ("A3", 3), ("A4", 4)] {
        let seen = "SELECT (extract(epoch FROM max(seen_at)) * 1e6)::bigint FROM outbox.worker";
        let before = f.db.count(seen).await;
        eventually("the relay renews its lease", async || f.db.count(seen).await > before).await;
        f.enqueue(&[label]).await;
        f.reaches(0, done, 0).await;
    }
    assert_eq!(f.db.count("SELECT max(floor) FROM outbox.lane").await, 1);

    slow.commit().await.unwrap();
    f.reaches(0, 5, 0).await;
}

async fn order_follows_the_common_row_and_not_the_enqueue(kind: Kind) {
    let f = Fixture::new(kind).await;
    f.db.execute("CREATE TABLE account AS SELECT 0 AS balance").await;
    let (mut a, mut b) = (f.pool.begin().await.unwrap(), f.pool.begin().await.unwrap());
    // An ORM may do this, and enqueue must undo it.
    sqlx::raw_sql("SET CONSTRAINTS ALL IMMEDIATE").execute(&mut *a).await.unwrap();
    outbox::enqueue(&mut a, &event("K from A")).await.unwrap();
    outbox::enqueue(&mut b, &event("K from B")).await.unwrap();
    for mut tx in [b, a] {
        sqlx::raw_sql("UPDATE account SET balance = balance + 1").execute(&mut *tx).await.unwrap();
        tx.commit().await.unwrap();
    }

    let _relay = f.relay().await;
    f.reaches(0, 2, 0).await;
    assert_eq!(f.arrived().await, ["K from B", "K from A"]);
}

async fn a_failing_event_holds_its_own_key_only(kind: Kind) {
    let f = Fixture::new(kind).await;
    let destination = f.destination().retry(RetryPolicy { max: 10_000, ..QUICK });
    let mut relays = Vec::new();
    for _ in 0..3 {
        relays.push(f.relay_for(destination.clone()).await);
    }
    f.script(|label| if label == "K1" { Err(Failure::Retry("not yet".into())) } else { Ok(()) });
    f.enqueue(&["K1", "K2", "K3", "L1", "L2"]).await;

    eventually("K1 has failed twice", async || f.find("K1").await.retry_count >= 2).await;
    f.reaches(3, 2, 0).await;
    assert_eq!(f.arrived().await, ["L1", "L2"]);
    let blocked = Some(Wait::Blocked { by: f.find("K1").await.id });
    eventually("K3 names its blocker", async || f.find("K3").await.wait == blocked).await;

    f.heal();
    f.reaches(0, 5, 0).await;
    assert_eq!(f.arrived().await, ["L1", "L2", "K1", "K2", "K3"]);
}

async fn a_delayed_event_joins_the_end_of_its_line(kind: Kind) {
    let f = Fixture::new(kind).await;
    let hours = |n: u64| Duration::from_secs(n * 3600);
    f.commit(&[event("K last").delay(hours(2)), event("K late").delay(hours(1)), event("K1")]).await;
    let _relay = f.relay().await;
    f.reaches(2, 1, 0).await;
    assert!(matches!(f.find("K late").await.wait, Some(Wait::Scheduled { .. })));
    assert_eq!(outbox::overview(&f.pool).await.unwrap().oldest_pending_at, None);

    f.reject("K2");
    f.enqueue(&["K2"]).await;
    f.reaches(2, 1, 1).await;
    f.db.execute("UPDATE outbox.open_row SET due_at = due_at - interval '3 hours'").await;
    let blocker = f.find("K2").await.id;
    eventually("it is blocked", async || f.find("K last").await.wait == Some(Wait::Blocked { by: blocker }))
        .await;

    f.heal();
    outbox::retry(&f.pool, blocker, &tester()).await.unwrap();
    f.reaches(0, 4, 0).await;
    assert_eq!(f.arrived().await, ["K1", "K2", "K late", "K last"]);
}

async fn events_without_a_key_do_not_block_each_other(kind: Kind) {
    let f = Fixture::new(kind).await;
    f.reject("1");
    f.db.execute("SELECT outbox.enqueue('test', NULL, to_json(n::text)) FROM generate_series(1, 40) AS n")
        .await;
    let _relay = f.relay().await;
    f.reaches(0, 39, 1).await;
}

fn fail_at_random(f: &Fixture) {
    let dice = std::sync::Mutex::new(StdRng::seed_from_u64(7));
    f.script(move |_| match dice.lock().unwrap().random_range(0..100) {
        0..2 => Err(Failure::Reject("no".into())),
        2..8 => Err(Failure::Retry("again".into())),
        8..10 => Err(Failure::Unavailable("down".into())),
        _ => Ok(()),
    });
}

async fn all_arrive_in_order_with_retries(f: &Fixture, count: usize) {
    eventually("all have arrived", async || {
        for failed in f.list(Some(Status::Failed)).await {
            outbox::retry(&f.pool, failed.id, &tester()).await.unwrap();
        }
        f.stats().await.success == count as i64
    })
    .await;
    let arrived = f.arrived().await;
    assert_eq!(arrived.len(), count);
    assert_in_key_order(&arrived);
}

async fn order_survives_random_failures_and_retries(kind: Kind) {
    let f = Fixture::new(kind).await;
    fail_at_random(&f);
    let _relays = (f.relay().await, f.relay().await);
    for half in ["n % 7", "7 + n % 60"] {
        f.flood(600, &format!("({half})::text")).await;
    }
    all_arrive_in_order_with_retries(&f, 1200).await;
}

/// A worker may have read later events of its key by the time that it finds a delayed one due.
async fn delayed_events_join_busy_lines_amid_failures(kind: Kind) {
    let f = Fixture::new(kind).await;
    fail_at_random(&f);
    let _relays = (f.relay().await, f.relay().await);
    for n in 0..60 {
        let enqueue = format!(
            "SELECT outbox.enqueue('test', key::text, to_json(format('%s %s:{n}', key, delay IS NULL)), delay => delay)
             FROM generate_series(1, 5) AS key, unnest('{{NULL, 300 ms}}'::interval[]) AS delay"
        );
        f.db.execute(&enqueue).await;
        tokio::time::sleep(Duration::from_millis(15)).await;
    }
    all_arrive_in_order_with_retries(&f, 600).await;
}
