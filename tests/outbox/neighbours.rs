//! One part is slow or broken, and the rest must not notice.

use std::sync::Arc;
use std::time::Duration;

use sendoff::model::{Outcome, PageRequest, Status, Step};
use sendoff::outbox::{self, Destination, NewEvent, Relay};
use sqlx::PgPool;
use sqlx::postgres::PgPoolOptions;
use tokio::sync::Semaphore;

use super::fixture::{Fixture, Kind};
use crate::support::{Database, Proxy, eventually, tester};

/// Makes the attempts at labels that end in `!` wait until the semaphore is closed.
fn gate(f: &Fixture) -> Arc<Semaphore> {
    let gate = Arc::new(Semaphore::new(0));
    let waiting = gate.clone();
    f.script_async(move |label| {
        let waiting = waiting.clone();
        async move {
            if label.ends_with('!') {
                drop(waiting.acquire().await);
            }
            Ok(())
        }
    });
    gate
}

async fn is_in_flight(f: &Fixture, label: &str) {
    eventually(&format!("{label} is in flight"), async || f.offered().contains(&label.to_owned())).await;
}

async fn purge_all(f: &Fixture) {
    outbox::set_retention(&f.pool, Duration::from_secs(1)).await.unwrap();
    eventually("all that has finished is purged", async || {
        outbox::purge(&f.pool).await.unwrap();
        let stats = f.stats().await;
        (stats.success, stats.discarded) == (0, 0)
    })
    .await;
    outbox::set_retention(&f.pool, Duration::from_secs(3600)).await.unwrap();
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn two_hundred_destinations_share_four_connections_with_handlers_that_hang() {
    let f = Fixture::on(Database::new().await, Kind::Sink).await;
    let gate = gate(&f);
    let pool = PgPoolOptions::new().max_connections(4).connect(&f.db.url).await.unwrap();
    let sinks = (0..200).map(|n| Destination::sink(format!("sink-{n}"), ["test"], f.scripted.clone()));
    let handler = |n| Destination::handler(format!("handler-{n}"), ["slow"], f.scripted.clone());
    let handlers = (0..6).map(|n| handler(n).timeout(Duration::from_secs(600)));
    let _relay = sinks.chain(handlers).fold(Relay::new(pool), Relay::destination).start().await.unwrap();
    f.commit(&[NewEvent::new("slow", &"slow!").unwrap()]).await;
    eventually("three handlers hang", async || f.offered().len() == 3).await;

    f.enqueue(&["K1", "K2"]).await;
    f.reaches(6, 400, 0).await;
    gate.close();
    f.reaches(0, 406, 0).await;
}

#[tokio::test]
async fn the_purge_waits_for_no_handler() {
    let f = Fixture::new(Kind::Handler).await;
    let _gate = gate(&f);
    let _relay = f.relay_for(f.destination().timeout(Duration::from_secs(600))).await;
    f.enqueue(&["K1"]).await;
    f.reaches(0, 1, 0).await;
    f.enqueue(&["K2!"]).await;
    is_in_flight(&f, "K2!").await;
    purge_all(&f).await;
    assert_eq!((f.stats().await.pending, f.offered().len()), (1, 2));
}

#[tokio::test]
async fn a_discard_is_noticed_though_the_purge_has_just_removed_another() {
    let f = Fixture::new(Kind::Sink).await;
    let gate = gate(&f);
    f.enqueue(&["K0", "K1!", "K2", "K3"]).await;
    outbox::discard(&f.pool, f.find("K0").await.id, &tester().because("old")).await.unwrap();
    let pool = PgPoolOptions::new().max_connections(1).connect(&f.db.url).await.unwrap();
    let relay = Relay::new(pool.clone()).lease(Duration::from_secs(600)).destination(f.destination());
    let _relay = relay.start().await.unwrap();
    is_in_flight(&f, "K1!").await;

    // Without its connection the relay cannot look between the two.
    let connection = pool.acquire().await.unwrap();
    purge_all(&f).await;
    outbox::discard(&f.pool, f.find("K2").await.id, &tester().because("new")).await.unwrap();
    drop(connection);
    f.enqueue(&["L"]).await;
    f.reaches(2, 1, 0).await;
    gate.close();
    f.reaches(0, 3, 0).await;
    assert_eq!(
        (f.arrived().await, f.stats().await.discarded),
        (vec!["L".into(), "K1!".into(), "K3".into()], 1)
    );
}

#[tokio::test]
async fn after_a_database_error_a_slow_send_holds_up_neither_the_lease_nor_other_keys() {
    let f = Fixture::new(Kind::Sink).await;
    let (gate, proxy) = (gate(&f), Proxy::start(f.db.port).await);
    let pool = PgPoolOptions::new().acquire_timeout(Duration::from_secs(2));
    let relay = Relay::new(pool.connect(&f.db.url_through(proxy.port)).await.unwrap());
    let destination = f.destination().timeout(Duration::from_secs(600));
    let _relay = relay.lease(Duration::from_secs(3)).destination(destination).start().await.unwrap();
    f.enqueue(&["K1!", "K2"]).await;
    is_in_flight(&f, "K1!").await;

    for (done, label) in [(1, "L"), (2, "M")] {
        let relays = async || outbox::overview(&f.pool).await.unwrap().destinations[0].relays;
        proxy.cut();
        eventually("its lease has run out", async || relays().await == 0).await;
        proxy.restore();
        f.enqueue(&[label]).await;
        f.reaches(2, done, 0).await;
    }
    gate.close();
    f.reaches(0, 4, 0).await;
    assert_eq!(f.offered(), ["K1!", "L", "M", "K2"]);
}

#[tokio::test]
async fn a_delivery_that_is_discarded_in_flight_and_arrives_says_so() {
    let f = Fixture::new(Kind::Sink).await;
    let gate = gate(&f);
    let _relay = f.relay().await;
    f.enqueue(&["K1!", "K2"]).await;
    is_in_flight(&f, "K1!").await;
    let id = f.find("K1!").await.id;
    outbox::discard(&f.pool, id, &tester().because("too late")).await.unwrap();
    gate.close();
    f.reaches(0, 1, 0).await;

    let detail = outbox::delivery(&f.pool, id).await.unwrap();
    assert_eq!((detail.delivery.status, f.arrived().await.len()), (Status::Discarded, 2));
    let steps: Vec<_> = detail.timeline.into_iter().map(|moment| moment.step).collect();
    assert!(
        matches!(
            steps[..],
            [Step::Committed, Step::Discarded { .. }, Step::Attempt { outcome: Outcome::Delivered, .. }]
        ),
        "{steps:?}"
    );
    let entry = outbox::audit_log(&f.pool, &PageRequest::first(1)).await.unwrap().items.remove(0);
    assert_eq!((entry.action, entry.target), ("delivery.arrived".into(), format!("delivery {id}")));
}

#[tokio::test]
async fn a_database_that_refuses_the_relays_work_shows_as_an_outage_with_the_cause() {
    let f = Fixture::new(Kind::Sink).await;
    let role = format!("{}_relay", f.db.name);
    f.db.execute(&format!(
        "CREATE ROLE {role}; GRANT USAGE ON SCHEMA outbox TO {role};
         GRANT ALL ON ALL TABLES IN SCHEMA outbox TO {role}; GRANT ALL ON ALL SEQUENCES IN SCHEMA outbox TO {role};
         REVOKE SELECT ON outbox.event FROM {role}"
    ))
    .await;
    let pool = PgPool::connect(&format!("{}?options=-c%20role%3D{role}", f.db.url)).await.unwrap();
    let _relay = Relay::new(pool).destination(f.destination()).start().await.unwrap();
    f.enqueue(&["A"]).await;
    let outage = async || outbox::overview(&f.pool).await.unwrap().destinations.remove(0).outage;
    eventually("it shows", async || outage().await.is_some()).await;
    assert!(outage().await.unwrap().error.ends_with("permission denied for table event"));

    f.db.execute(&format!("GRANT SELECT ON outbox.event TO {role}")).await;
    f.reaches(0, 1, 0).await;
    eventually("it is over", async || outage().await.is_none()).await;
}
