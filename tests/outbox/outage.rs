use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use sendoff::model::{Outcome, Status, Wait};
use sendoff::outbox::{self, Failure, Relay, RetryPolicy};

use super::fixture::{Fixture, Kind, QUICK, assert_in_key_order, event, for_both_kinds};
use crate::support::{Database, Proxy, eventually, tester};

for_both_kinds! {
    an_outage_longer_than_the_retry_schedule_fails_nothing,
    an_outage_is_forgotten_when_nothing_waits_for_it,
    timeouts_for_everyone_spend_no_retries,
    an_event_that_times_out_while_others_pass_ends_failed,
    nothing_is_sent_before_retry_after,
    work_resumes_after_the_database_was_unreachable,
}

async fn an_outage_longer_than_the_retry_schedule_fails_nothing(kind: Kind) {
    let f = Fixture::new(kind).await;
    f.script(|_| Err(Failure::Unavailable("connection refused".into())));
    f.flood(1000, "(n % 200)::text").await;
    let _relay = f.relay().await;
    let outage = async || outbox::overview(&f.pool).await.unwrap().destinations.remove(0).outage;
    eventually("the outage shows", async || outage().await.is_some()).await;
    assert_eq!(outage().await.unwrap().error, "connection refused");
    assert_eq!(f.list(None).await[0].wait, Some(Wait::Outage));

    // Past its first few, probes are 100 ms apart or more, so twenty outlast the retry schedule many times.
    let (started, before) = (Instant::now(), f.offered().len());
    eventually("twenty more probes are made", async || f.offered().len() >= before + 20).await;
    assert!(started.elapsed() >= Duration::from_secs(1), "probes came too close together");
    let probed: std::collections::HashSet<_> = f.offered().split_off(before).into_iter().collect();
    assert!(probed.len() >= 10, "probes did not rotate over keys: {probed:?}");
    f.reaches(1000, 0, 0).await;

    f.heal();
    f.reaches(0, 1000, 0).await;
    assert_in_key_order(&f.arrived().await);
    assert!(f.list(None).await.iter().all(|delivery| delivery.retry_count == 0));
    eventually("the outage ends", async || outage().await.is_none()).await;
    let chart = outbox::overview(&f.pool).await.unwrap().throughput;
    assert!(chart.iter().all(|step| step.retried == 0));
    assert!(chart.iter().map(|step| step.probed).sum::<i64>() >= 20);
}

async fn an_outage_is_forgotten_when_nothing_waits_for_it(kind: Kind) {
    let f = Fixture::new(kind).await;
    f.script(|_| Err(Failure::Unavailable("connection refused".into())));
    let _relay = f.relay().await;
    let is_down = async || outbox::overview(&f.pool).await.unwrap().destinations[0].outage.is_some();
    for label in ["A", "B"] {
        f.enqueue(&[label]).await;
        eventually("the outage shows", is_down).await;
        outbox::discard(&f.pool, f.find(label).await.id, &tester().because("Not needed")).await.unwrap();
        eventually("it is forgotten", async || !is_down().await).await;
    }
}

/// Lets `count` deliveries miss, and leaves them as hours of that would, with no relay running.
pub(super) async fn after_a_long_outage(f: &Fixture, count: i64) {
    let relay = f.relay().await;
    let stuck = "SELECT count(*) FROM outbox.open_row WHERE outage_count > 0";
    eventually("all have missed", async || f.db.count(stuck).await == count).await;
    relay.shutdown().await;
    f.db.execute("UPDATE outbox.open_row SET outage_count = 1000 WHERE outage_count > 0").await;
}

async fn timeouts_for_everyone_spend_no_retries(kind: Kind) {
    let f = Fixture::new(kind).await;
    let _relay = f.relay().await;
    f.enqueue(&["before"]).await;
    f.reaches(0, 1, 0).await;

    f.script(|_| Err(Failure::Unanswered("504 Gateway Timeout".into())));
    f.enqueue(&["A", "B"]).await;
    let id = f.find("A").await.id;
    let attempts = async || outbox::delivery(&f.pool, id).await.unwrap().attempts;
    eventually("A has timed out six times", async || attempts().await.len() >= 6).await;
    assert!(attempts().await.iter().all(|attempt| attempt.outcome == Outcome::Unavailable));
    assert_eq!(f.find("A").await.retry_count, 0);
}

async fn an_event_that_times_out_while_others_pass_ends_failed(kind: Kind) {
    let f = Fixture::new(kind).await;
    f.script_async(async |label| if label == "hangs" { std::future::pending().await } else { Ok(()) });
    let _relay = f.relay_for(f.destination().timeout(Duration::from_millis(200))).await;
    f.enqueue(&["hangs"]).await;
    eventually("it is FAILED", async || {
        f.enqueue(&["passes"]).await;
        f.stats().await.failed == 1
    })
    .await;

    let failed = f.list(Some(Status::Failed)).await.remove(0);
    assert_eq!((failed.key.unwrap().as_str(), failed.retry_count), ("h", 3));
    assert_eq!(failed.last_error.unwrap(), "No answer within 200ms.");
}

async fn nothing_is_sent_before_retry_after(kind: Kind) {
    let f = Fixture::new(kind).await;
    let (times, retry_after) = (Arc::new(Mutex::new(Vec::new())), Duration::from_millis(1500));
    let noted = times.clone();
    f.script(move |_| {
        let mut times = noted.lock().unwrap();
        times.push(Instant::now());
        if times.len() == 1 { Err(Failure::Throttled { reason: "429".into(), retry_after }) } else { Ok(()) }
    });
    let _relay = f.relay().await;
    f.enqueue(&["A"]).await;
    eventually("A is throttled", async || f.find("A").await.last_error.is_some()).await;
    f.enqueue(&["B"]).await;
    f.reaches(0, 2, 0).await;

    let times = times.lock().unwrap().clone();
    assert!(times[1] - times[0] >= retry_after);
    assert_eq!(f.find("A").await.retry_count, 0);
}

async fn work_resumes_after_the_database_was_unreachable(kind: Kind) {
    let f = Fixture::new(kind).await;
    let proxy = Arc::new(Proxy::start(f.db.port).await);
    let pool = sqlx::PgPool::connect(&f.db.url_through(proxy.port)).await.unwrap();
    let (cutter, cuts) = (proxy.clone(), Mutex::new(vec!["0:100", "0:500", "0:900"]));
    let cut_count = Arc::new(Mutex::new(0));
    let counted = cut_count.clone();
    f.script(move |label| {
        if cuts.lock().unwrap().extract_if(.., |cut| *cut == label).count() > 0 {
            cutter.cut();
            *counted.lock().unwrap() += 1;
        }
        Ok(())
    });
    f.flood(1000, "(n % 50)::text").await;
    let destination = f.destination().retry(RetryPolicy { max: 0, ..QUICK });
    let _relay = Relay::new(pool).destination(destination).start().await.unwrap();
    eventually("all have arrived", async || {
        proxy.restore();
        f.stats().await.success == 1000
    })
    .await;

    assert_eq!(*cut_count.lock().unwrap(), 3);
    assert_eq!(f.arrived().await.len(), 1000);
    assert_in_key_order(&f.arrived().await);
}

#[tokio::test]
async fn a_sink_that_never_answers_holds_no_transaction_and_no_other_destination() {
    let (f, other) = (Fixture::new(Kind::Sink).await, Fixture::new(Kind::Sink).await);
    f.script_async(|_| std::future::pending());
    let relay = Relay::new(f.pool.clone()).destination(f.destination()).destination(other.named("other"));
    let _relay = relay.start().await.unwrap();
    f.commit(&[event("A"), event("B")]).await;
    f.reaches(2, 2, 0).await;
    eventually("both sends hang", async || f.offered().len() == 2).await;

    let began = "SELECT (extract(epoch FROM now()) * 1e6)::bigint";
    let older = format!(
        "SELECT count(*) FROM pg_stat_activity
         WHERE datname = current_database() AND extract(epoch FROM xact_start) * 1e6 < {}",
        f.db.count(began).await
    );
    eventually("no transaction is older than the sends", async || f.db.count(&older).await == 0).await;
    assert_eq!((f.offered().len(), f.find("A").await.last_error), (2, None));
}

#[tokio::test]
async fn a_database_closed_to_connections_counts_as_unreachable() {
    let (closed, other) = (Database::new().await, Database::empty().await);
    other.execute(&format!("ALTER DATABASE {} ALLOW_CONNECTIONS false", closed.name)).await;
    let pool = sqlx::PgPool::connect_lazy(&closed.url).unwrap();
    assert!(outbox::overview(&pool).await.unwrap_err().is_unavailable());
}
