use std::time::Duration;

use sendoff::model::Wait;
use sendoff::outbox::{self, Destination, Event, Failure, NewEvent, Sink};

use super::fixture::{Fixture, Kind};
use crate::support::{Database, tester};

struct Accepts;

impl Sink for Accepts {
    async fn send(&self, _: &Event) -> Result<(), Failure> {
        Ok(())
    }
}

async fn routes(f: &Fixture) -> Vec<String> {
    let mut routes: Vec<_> =
        f.list(None).await.iter().map(|d| format!("{} > {}", d.event_type, d.destination)).collect();
    routes.sort();
    routes
}

#[tokio::test]
async fn an_event_goes_to_each_matching_destination_or_is_kept_as_unrouted() {
    let f = Fixture::on(Database::new().await, Kind::Sink).await;
    let destinations = [
        Destination::sink("orders", ["order.*", "order.placed"], Accepts),
        Destination::sink("audit", ["*.placed", "user_new", "100%"], Accepts),
    ];
    outbox::declare(&f.pool, &destinations).await.unwrap();
    let types = ["order.placed", "order.paid", "user_new", "userXnew", "1000", "Order.paid"];
    f.commit(&types.map(|event_type| NewEvent::raw(event_type, "{}"))).await;

    let expected =
        ["order.paid > orders", "order.placed > audit", "order.placed > orders", "user_new > audit"];
    assert_eq!(routes(&f).await, expected);
    assert_eq!(f.stats().await.unrouted, 3);
    assert!(f.list(None).await.iter().all(|delivery| delivery.wait == Some(Wait::NoRelay)));
}

#[tokio::test]
async fn one_destinations_failure_leaves_the_others_delivery_alone() {
    let f = Fixture::new(Kind::Handler).await;
    f.reject("K1");
    let _relays = (f.relay().await, f.relay_for(Destination::sink("other", ["*"], Accepts)).await);
    f.enqueue(&["K1", "K2"]).await;
    f.reaches(1, 2, 1).await;

    let destinations = outbox::overview(&f.pool).await.unwrap().destinations;
    let counts: Vec<_> =
        destinations.iter().map(|d| (d.name.as_str(), d.pending, d.success, d.failed)).collect();
    assert_eq!(counts, [("other", 0, 2, 0), ("target", 1, 0, 1)]);
}

#[tokio::test]
async fn a_retired_destination_keeps_its_deliveries_and_gets_no_more_until_declared_again() {
    let f = Fixture::new(Kind::Sink).await;
    f.enqueue(&["before"]).await;
    outbox::retire(&f.pool, "target", &tester()).await.unwrap();
    f.enqueue(&["while retired"]).await;
    let _relay = f.relay().await;
    f.enqueue(&["after"]).await;

    f.reaches(0, 2, 0).await;
    assert_eq!(f.stats().await.unrouted, 1);
}

#[tokio::test]
async fn a_bad_destination_is_refused_with_its_cause() {
    let db = Database::new().await;
    let named = |name: &str| Destination::sink(name, ["*"], Accepts);
    for (destinations, cause) in [
        (vec![named("two words")], "its name must be"),
        (vec![named("twin"), named("twin")], "it is declared twice"),
        (vec![Destination::sink("a", [""; 0], Accepts)], "types must list at least one"),
        (vec![named("a").concurrency(0)], "concurrency must be between 1 and 2000"),
        (vec![named("a").timeout(Duration::ZERO)], "timeout must be"),
        (vec![named("a").rate_limit(f64::NAN)], "rate_limit must be"),
    ] {
        let message = outbox::declare(&db.pool, &destinations).await.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(db.count("SELECT count(*) FROM outbox.destination").await, 0);
}

#[tokio::test]
async fn migrating_adds_only_the_outbox_schema() {
    let db = Database::new().await;
    outbox::migrate(&db.pool).await.unwrap();
    let outside = "SELECT count(*) FROM pg_tables WHERE schemaname NOT IN ('outbox', 'pg_catalog', 'information_schema')";
    assert_eq!(db.count(outside).await, 0);
}
