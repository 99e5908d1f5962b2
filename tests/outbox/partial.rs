//! A destination that takes some events and is unavailable for others. All run with the default retry policy, under
//! which a probe of each stuck key in turn would outlast the test.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use sendoff::model::Wait;
use sendoff::outbox::{self, Failure, RetryPolicy, RunningRelay};

use super::fixture::{Fixture, Kind, assert_in_key_order, for_both_kinds};
use super::outage::after_a_long_outage;
use crate::support::eventually;

for_both_kinds! {
    healthy_keys_flow_behind_stuck_ones_again_and_again,
    a_total_outage_gets_few_probes_each_time_however_much_arrives,
}

async fn with_stuck_keys(kind: Kind) -> Fixture {
    let f = Fixture::new(kind).await;
    f.script(
        |label| if label.starts_with("stuck") { Err(Failure::Unavailable("503".into())) } else { Ok(()) },
    );
    f
}

async fn relay(f: &Fixture) -> RunningRelay {
    f.relay_for(f.destination().retry(RetryPolicy::default())).await
}

async fn is_down(f: &Fixture) -> bool {
    outbox::overview(&f.pool).await.unwrap().destinations[0].outage.is_some()
}

async fn arrive(f: &Fixture, count: usize) {
    eventually(&format!("{count} have arrived"), async || f.arrived().await.len() >= count).await;
}

fn misses(f: &Fixture) -> usize {
    f.offered().iter().filter(|label| label.starts_with("stuck")).count()
}

async fn healthy_keys_flow_behind_stuck_ones_again_and_again(kind: Kind) {
    let f = with_stuck_keys(kind).await;
    f.flood(300, "'stuck' || n % 100").await;
    let _relay = relay(&f).await;
    eventually("it looks down", async || is_down(&f).await).await;
    for round in 1..=2 {
        f.flood(100, &format!("'healthy{round}-' || n % 10")).await;
        f.reaches(300, 100 * round, 0).await;
    }

    f.heal();
    f.reaches(0, 500, 0).await;
    assert_in_key_order(&f.arrived().await);
    assert!(f.list(None).await.iter().all(|delivery| delivery.retry_count == 0));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn later_events_do_not_wait_until_a_huge_stuck_backlog_has_been_tried() {
    let f = with_stuck_keys(Kind::Sink).await;
    f.flood(60_000, "'stuck' || n").await;
    f.flood(10, "'first' || n").await;
    let _relay = relay(&f).await;
    arrive(&f, 10).await;
    f.flood(400, "CASE WHEN n % 4 = 0 THEN 'stuck-late' ELSE 'second' END || n").await;
    f.flood(300, "'third' || n % 100").await;
    eventually("the last 300 have arrived", async || {
        f.arrived().await.iter().filter(|label| label.starts_with("third")).count() == 300
    })
    .await;
    assert!(misses(&f) < 30_000, "{} misses came first", misses(&f));
    assert_in_key_order(&f.arrived().await);
}

#[tokio::test]
async fn healthy_keys_are_found_between_stuck_ones_and_under_their_lines() {
    let f = with_stuck_keys(Kind::Sink).await;
    f.flood(250, "'stuck-a' || n").await;
    f.flood(40, "'healthy' || n").await;
    f.flood(100, "'stuck-b' || n").await;
    f.flood(3000, "'stuck-a' || n % 100").await;
    let _relay = relay(&f).await;
    arrive(&f, 40).await;
}

#[tokio::test]
async fn one_event_of_a_healthy_type_is_found_among_a_thousand_of_a_stuck_one() {
    let f = with_stuck_keys(Kind::Sink).await;
    f.flood(170, "'stuck-a' || n").await;
    f.db.execute("SELECT outbox.enqueue('other', 'healthy', '\"healthy:1\"')").await;
    f.flood(830, "'stuck-b' || n").await;
    let _relay = relay(&f).await;
    arrive(&f, 1).await;
}

#[tokio::test]
async fn keys_that_hang_do_not_take_every_slot() {
    let f = Fixture::new(Kind::Sink).await;
    f.script_async(
        async |label| if label.starts_with("stuck") { std::future::pending().await } else { Ok(()) },
    );
    f.flood(3000, "'stuck' || n").await;
    f.flood(100, "'healthy' || n").await;
    let destination = f.destination().retry(RetryPolicy::default()).timeout(Duration::from_secs(2));
    let _relay = f.relay_for(destination).await;
    arrive(&f, 100).await;
    assert!(misses(&f) < 1000, "{} misses came first", misses(&f));
}

#[tokio::test]
async fn a_healthy_key_that_misses_once_does_not_queue_behind_the_stuck_ones() {
    let f = Fixture::new(Kind::Sink).await;
    let has_blipped = Mutex::new(false);
    f.script(move |label| {
        let is_blip = label == "blip" && !std::mem::replace(&mut *has_blipped.lock().unwrap(), true);
        if is_blip || label.starts_with("stuck") { Err(Failure::Unavailable("503".into())) } else { Ok(()) }
    });
    f.flood(3000, "'stuck' || n").await;
    let _relay = f.relay_for(f.destination().retry(RetryPolicy::default()).concurrency(200)).await;
    eventually("every stuck key has been tried", async || {
        f.enqueue(&["healthy"]).await;
        misses(&f) > 3200
    })
    .await;
    assert!(matches!(f.find("stuck3000:3000").await.wait, Some(Wait::Backoff { .. } | Wait::Outage)));

    let before = misses(&f);
    f.enqueue(&["blip", "blip, its follower"]).await;
    eventually("both have arrived", async || f.arrived().await.contains(&"blip, its follower".into())).await;
    assert!(misses(&f) - before < 1500);
}

#[tokio::test]
async fn healthy_keys_that_missed_in_a_blip_are_found_among_as_many_stuck_ones() {
    let f = Fixture::new(Kind::Sink).await;
    let missed = Mutex::new(HashSet::new());
    f.script(move |label| {
        let is_blip = label.starts_with("blip") && missed.lock().unwrap().insert(label.to_owned());
        if is_blip || label.starts_with("stuck") { Err(Failure::Unavailable("503".into())) } else { Ok(()) }
    });
    f.flood(400, "CASE WHEN n % 2 = 0 THEN 'stuck' ELSE 'blip' END || n").await;
    let _relay = relay(&f).await;
    eventually("all 200 have arrived", async || {
        f.enqueue(&["healthy"]).await;
        f.arrived().await.iter().filter(|label| label.starts_with("blip")).count() == 200
    })
    .await;
}

#[tokio::test]
async fn a_key_that_missed_all_through_a_long_outage_gets_its_turn_among_newly_stuck_ones() {
    let f = Fixture::new(Kind::Sink).await;
    let unavailable_for = |starts: &'static [&str]| {
        f.script(move |label| match starts.iter().any(|start| label.starts_with(start)) {
            true => Err(Failure::Unavailable("503".into())),
            false => Ok(()),
        });
    };
    unavailable_for(&["old", "stuck"]);
    f.enqueue(&["old"]).await;
    let _relay = f.relay().await;
    eventually("it has missed 30 times", async || f.offered().len() >= 30).await;
    f.flood(300, "'stuck' || n").await;
    eventually("every stuck key has been tried", async || {
        f.enqueue(&["healthy"]).await;
        misses(&f) > 400
    })
    .await;

    unavailable_for(&["stuck"]);
    let before = f.offered().len();
    let end_its_rest = "UPDATE outbox.open_row SET due_at = least(due_at, now() - interval '3 s')
                        WHERE key = 'o' AND state = 'waiting'";
    eventually("it has arrived", async || {
        f.db.execute(end_its_rest).await;
        f.enqueue(&["healthy"]).await;
        f.arrived().await.contains(&"old".into())
    })
    .await;
    let ahead = f.offered()[before..].iter().take_while(|label| *label != "old").count();
    assert!(ahead < 1500, "{ahead} attempts came first");
}

#[tokio::test]
async fn keys_that_were_stuck_for_hours_follow_the_first_that_passes_without_waiting_their_minutes() {
    let f = with_stuck_keys(Kind::Sink).await;
    f.flood(30, "'stuck' || n").await;
    after_a_long_outage(&f, 30).await;
    f.heal();
    let _relay = relay(&f).await;
    f.reaches(0, 30, 0).await;
}

async fn a_total_outage_gets_few_probes_each_time_however_much_arrives(kind: Kind) {
    let f = Fixture::new(kind).await;
    let _relay = f.relay_for(f.destination().retry(RetryPolicy { max: 0, ..RetryPolicy::default() })).await;
    let mut committed = 0;
    for round in 0..2 {
        f.script(|_| Err(Failure::Unanswered("503".into())));
        let before = f.offered().len();
        f.flood(200, &format!("'{round}-' || n")).await;
        committed += 200;
        eventually("it is down", async || is_down(&f).await).await;
        let (began_at, opened) = (Instant::now(), f.offered().len());
        assert!(opened - before < 50, "{} were sent before the breaker opened", opened - before);
        eventually("four probes are made", async || {
            committed += 10;
            f.flood(10, &format!("'{committed}-' || n")).await;
            f.offered().len() >= opened + 5
        })
        .await;
        assert!(began_at.elapsed() >= Duration::from_secs(4));

        f.heal();
        f.reaches(0, committed, 0).await;
        eventually("it is up", async || !is_down(&f).await).await;
    }
}
