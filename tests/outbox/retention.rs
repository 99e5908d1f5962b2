use std::time::Duration;

use sendoff::model::{DeliveryFilter, PageRequest, ReplayAction, ReplayRequest, Status};
use sendoff::outbox::{self, Destination, Error, Failure, NewEvent};

use super::fixture::{Fixture, Kind, event};
use crate::support::{Database, eventually, tester};

const AGE_ALL: &str = "
    UPDATE outbox.event SET created_at = created_at - interval '8 days';
    UPDATE outbox.unrouted SET created_at = created_at - interval '8 days';
    UPDATE outbox.log SET created_at = created_at - interval '8 days';
    UPDATE outbox.open_row SET created_at = created_at - interval '8 days';
    UPDATE outbox.sent_batch SET finished_at = finished_at - interval '8 days';
    UPDATE outbox.finished_delivery
    SET created_at = created_at - interval '8 days', finished_at = finished_at - interval '8 days'";

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn only_long_finished_rows_go_in_small_batches() {
    let f = Fixture::on(Database::new().await, Kind::Sink).await;
    f.commit(&[NewEvent::raw("unrouted", "1")]).await;
    f.script(|label| if label.ends_with('!') { Err(Failure::Reject("no".into())) } else { Ok(()) });
    let relay = f.relay().await;
    f.flood(2500, "n::text").await;
    f.enqueue(&["F!", "F blocked", "D!", "R!"]).await;
    f.reaches(1, 2500, 3).await;
    outbox::discard(&f.pool, f.find("D!").await.id, &tester().because("test")).await.unwrap();
    // This event's other delivery stays PENDING, so the event has to outlive its finished one.
    outbox::declare(&f.pool, &[Destination::sink("idle", ["shared"], f.scripted.clone())]).await.unwrap();
    f.commit(&[NewEvent::raw("shared", "\"shared\"")]).await;
    f.reaches(2, 2501, 2).await;
    relay.shutdown().await;
    f.db.execute(AGE_ALL).await;
    outbox::retry(&f.pool, f.find("R!").await.id, &tester()).await.unwrap();

    let mut batches = Vec::new();
    for _ in 0..4 {
        batches.push(outbox::purge(&f.pool).await.unwrap());
    }
    assert_eq!(batches, [1000, 1000, 502, 0]);
    let stats = f.stats().await;
    assert_eq!(
        (stats.pending, stats.success, stats.failed, stats.discarded, stats.unrouted),
        (3, 0, 1, 0, 1)
    );
    assert_eq!(f.db.count("SELECT count(*) FROM outbox.event").await, 5);
    assert_eq!(f.db.count("SELECT count(DISTINCT delivery_id) FROM outbox.attempt").await, 2);

    f.heal();
    let _relay = f.relay().await;
    f.reaches(2, 1, 1).await;
    assert_eq!(outbox::purge(&f.pool).await.unwrap(), 0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_purge_racing_a_resend_leaves_no_delivery_without_its_event() {
    let f = Fixture::new(Kind::Sink).await;
    let _relay = f.relay_for(f.destination().concurrency(500)).await;
    f.flood(6000, "n::text").await;
    f.reaches(0, 6000, 0).await;
    let mut request = ReplayRequest::new(ReplayAction::Resend, DeliveryFilter::default());
    request.filter.set("from", "2000-01-01").unwrap();
    (request.rate, request.trial) = (Some(2000), Some(0));
    let id = outbox::start_replay(&f.pool, &request, &tester()).await.unwrap().id;
    eventually("the resend has begun", async || outbox::replay(&f.pool, id).await.unwrap().released > 0)
        .await;

    f.db.execute("UPDATE outbox.sent_batch SET finished_at = finished_at - interval '8 days'").await;
    eventually("both have ended", async || {
        outbox::purge(&f.pool).await.unwrap() == 0
            && outbox::replay(&f.pool, id).await.unwrap().finished_at.is_some()
    })
    .await;
    let replay = outbox::replay(&f.pool, id).await.unwrap();
    assert!(replay.succeeded > 0 && replay.succeeded + replay.skipped == 6000, "{replay:?}");
    f.reaches(0, replay.succeeded, 0).await;
    assert_eq!(f.db.count("SELECT count(*) FROM outbox.event").await, replay.succeeded);
}

#[tokio::test]
async fn a_relay_purges_by_itself_after_the_set_retention() {
    let f = Fixture::new(Kind::Handler).await;
    assert_eq!(outbox::overview(&f.pool).await.unwrap().retention_secs, 7 * 86_400);
    outbox::set_retention(&f.pool, Duration::from_secs(1)).await.unwrap();
    f.enqueue(&["A"]).await;
    let _relay = f.relay().await;
    eventually("the event is gone", async || f.db.count("SELECT count(*) FROM outbox.event").await == 0)
        .await;
    assert_eq!((f.arrived().await.len(), f.stats().await.success), (1, 0));
}

#[tokio::test]
async fn erasing_a_key_removes_its_payloads_and_errors_everywhere() {
    let f = Fixture::on(Database::new().await, Kind::Sink).await;
    f.commit(&[event("K secret, unrouted")]).await;
    f.script(
        |label| if label.ends_with('!') { Err(Failure::Reject(format!("bad {label}"))) } else { Ok(()) },
    );
    let _relay = f.relay().await;
    f.commit(&[event("K secret").header("who", "secret"), event("K secret!"), event("L kept")]).await;
    f.reaches(0, 2, 1).await;
    f.db.execute(
        "INSERT INTO outbox.parked_record (consumer, fingerprint, origin, key, header_names, header_values, value, error)
         VALUES ('billing', '1', 'topic', 'K', '{}', '{}', '{secret', 'bad secret')",
    )
    .await;
    let by = tester().because("Privacy request 12");
    assert!(matches!(outbox::erase(&f.pool, "K", &by).await, Err(Error::Conflict(_))));
    outbox::discard(&f.pool, f.list(Some(Status::Failed)).await[0].id, &by).await.unwrap();

    assert_eq!(outbox::erase(&f.pool, "K", &by).await.unwrap(), 4);
    assert_eq!(f.db.count("SELECT sum(length(value)) FROM outbox.parked_record").await, 0);
    for table in ["event", "log", "finished_delivery", "attempt", "audit", "parked_record"] {
        let holding = format!("SELECT count(*) FROM outbox.{table} AS row WHERE row::text LIKE '%secret%'");
        assert_eq!(f.db.count(&holding).await, 0, "{table}");
    }
    assert_eq!(f.find("L kept").await.status, Status::Success);
    let entry = outbox::audit_log(&f.pool, &PageRequest::first(1)).await.unwrap().items.remove(0);
    assert_eq!((entry.action.as_str(), entry.reason.as_deref()), ("key.erase", Some("Privacy request 12")));

    let mut resend = ReplayRequest::new(ReplayAction::Resend, DeliveryFilter::default());
    resend.filter.set("from", "2000-01-01").unwrap();
    let id = outbox::start_replay(&f.pool, &resend, &by).await.unwrap().id;
    eventually("it has ended", async || outbox::replay(&f.pool, id).await.unwrap().finished_at.is_some())
        .await;
    assert_eq!(outbox::replay(&f.pool, id).await.unwrap().skipped, 1);
}
