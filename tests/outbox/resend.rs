use std::time::Duration;

use sendoff::model::{DeliveryFilter, ReplayAction, ReplayRequest};
use sendoff::outbox;

use super::fixture::{Fixture, Kind, assert_in_key_order, event};
use crate::support::{eventually, tester};

fn everything() -> ReplayRequest {
    let mut request = ReplayRequest::new(ReplayAction::Resend, DeliveryFilter::default());
    request.filter.set("from", "2000-01-01").unwrap();
    (request.trial, request.rate) = (Some(0), Some(4000));
    request
}

/// Starts a resend, and checks that it is as large as its preview said.
async fn resend(f: &Fixture, request: &ReplayRequest, count: i64) {
    assert_eq!(outbox::preview_replay(&f.pool, request).await.unwrap().count, count);
    assert_eq!(outbox::start_replay(&f.pool, request, &tester()).await.unwrap().total, count);
}

#[tokio::test]
async fn a_range_that_is_resent_three_times_sends_each_event_once_a_time_in_order() {
    let (f, other) = (Fixture::new(Kind::Sink).await, Fixture::new(Kind::Sink).await);
    let _relays = (f.relay().await, f.relay_for(other.named("other")).await);
    f.flood(120, "(n % 3)::text").await;
    for round in 1..=3 {
        f.reaches(0, 240 * round, 0).await;
        resend(&f, &everything(), 240).await;
    }
    f.reaches(0, 960, 0).await;
    for offered in [f.offered(), other.offered()] {
        assert_eq!(offered.len(), 480);
        offered.chunks(120).for_each(assert_in_key_order);
    }
}

#[tokio::test]
async fn two_deliveries_of_one_event_may_wait_together() {
    let f = Fixture::new(Kind::Sink).await;
    let _relay = f.relay().await;
    f.enqueue(&["K1", "K2"]).await;
    f.reaches(0, 2, 0).await;
    outbox::pause(&f.pool, "target", &tester()).await.unwrap();
    for pending in [2, 4] {
        resend(&f, &everything(), 2).await;
        f.reaches(pending, 2, 0).await;
    }
    outbox::resume(&f.pool, "target", &tester()).await.unwrap();
    f.reaches(0, 6, 0).await;
    assert_eq!(f.offered(), ["K1", "K2", "K1", "K2", "K1", "K2"]);
}

#[tokio::test]
async fn a_delayed_event_is_resent_where_it_joined_its_line() {
    let f = Fixture::new(Kind::Sink).await;
    outbox::pause(&f.pool, "target", &tester()).await.unwrap();
    f.commit(&[event("K late").delay(Duration::from_secs(2)), event("K1"), event("K2")]).await;
    let _relay = f.relay().await;
    let is_due = async || f.find("K late").await.wait == Some(sendoff::model::Wait::Paused);
    eventually("it has come due", is_due).await;
    outbox::resume(&f.pool, "target", &tester()).await.unwrap();
    f.reaches(0, 3, 0).await;
    resend(&f, &everything(), 3).await;
    f.reaches(0, 6, 0).await;
    assert_eq!(f.offered()[3..], f.offered()[..3]);
}

#[tokio::test]
async fn the_order_outlives_the_first_delivery() {
    let f = Fixture::new(Kind::Sink).await;
    let _relay = f.relay().await;
    f.enqueue(&["K1"]).await;
    f.reaches(0, 1, 0).await;
    let first = f.find("K1").await.id;
    tokio::time::sleep(Duration::from_secs(3)).await;
    let between = chrono::Utc::now();
    f.enqueue(&["K2"]).await;
    f.reaches(0, 2, 0).await;
    let mut only_first = everything();
    only_first.ids = Some(vec![first]);
    resend(&f, &only_first, 1).await;
    f.reaches(0, 3, 0).await;

    let age = (chrono::Utc::now() - between).to_std().unwrap();
    outbox::set_retention(&f.pool, age + Duration::from_secs(3)).await.unwrap();
    eventually("the first is purged", async || {
        outbox::purge(&f.pool).await.unwrap();
        outbox::delivery(&f.pool, first).await.is_err()
    })
    .await;
    outbox::set_retention(&f.pool, Duration::from_secs(3600)).await.unwrap();
    resend(&f, &everything(), 2).await;
    f.reaches(0, 4, 0).await;
    assert_eq!(f.offered(), ["K1", "K2", "K1", "K1", "K2"]);
}
