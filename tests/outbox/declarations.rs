//! Instances whose configurations differ, as they do in every rollout.

use std::time::Duration;

use sendoff::model::PageRequest;
use sendoff::outbox::{self, Destination, NewEvent, Relay, RunningRelay};
use sqlx::PgPool;

use super::fixture::{Fixture, Kind};
use crate::support::{Database, Proxy, eventually, tester};

const WIDE: [&str; 2] = ["order.*", "refund.*"];
const NARROW: [&str; 1] = ["order.*"];

async fn fixture() -> Fixture {
    Fixture::on(Database::new().await, Kind::Sink).await
}

fn orders(f: &Fixture, types: &[&str]) -> Destination {
    Destination::sink("orders", types.iter().copied(), f.scripted.clone())
}

async fn start(pool: &PgPool, name: &str, destination: Destination) -> RunningRelay {
    Relay::new(pool.clone())
        .name(name)
        .lease(Duration::from_secs(1))
        .destination(destination)
        .start()
        .await
        .unwrap()
}

async fn refund(f: &Fixture) {
    f.commit(&[NewEvent::new("refund.paid", &"refund").unwrap()]).await;
}

async fn types(f: &Fixture) -> Vec<String> {
    outbox::overview(&f.pool).await.unwrap().destinations.remove(0).types
}

async fn changes(f: &Fixture) -> Vec<String> {
    let entries = outbox::audit_log(&f.pool, &PageRequest::default()).await.unwrap().items.into_iter().rev();
    let changes = entries.filter(|entry| entry.action == "destination.change");
    changes.map(|entry| format!("{} {}", entry.actor, entry.target)).collect()
}

#[tokio::test]
async fn an_older_file_takes_nothing_from_a_running_instance() {
    let f = fixture().await;
    let _a = start(&f.pool, "a", orders(&f, &WIDE).expect_receipts(Duration::from_secs(60))).await;
    for round in 1..=2 {
        let b = start(&f.pool, "b", orders(&f, &NARROW)).await;
        refund(&f).await;
        b.shutdown().await;
        outbox::declare(&f.pool, &[orders(&f, &NARROW)]).await.unwrap();
        refund(&f).await;
        f.reaches(0, 2 * round, 0).await;
    }
    let destination = outbox::overview(&f.pool).await.unwrap().destinations.remove(0);
    assert_eq!(
        (destination.types, destination.receipt_grace_secs),
        (WIDE.map(String::from).into(), Some(60.0))
    );
    assert_eq!(
        changes(&f).await,
        ["relay:b destination orders: declared with order.*; keeps refund.* for a running instance"]
    );
}

#[tokio::test]
async fn a_type_goes_with_the_last_instance_that_wanted_it_and_the_audit_log_says_so() {
    let f = fixture().await;
    let a = start(&f.pool, "a", orders(&f, &WIDE)).await;
    let _b = start(&f.pool, "b", orders(&f, &NARROW)).await;
    a.shutdown().await;
    eventually("it is narrowed", async || types(&f).await == NARROW).await;
    refund(&f).await;
    assert_eq!(f.stats().await.unrouted, 1);
    assert_eq!(changes(&f).await[1..], ["configuration destination orders: stops collecting refund.*"]);
}

#[tokio::test]
async fn a_lone_instance_changes_its_destination_at_once() {
    let f = fixture().await;
    start(&f.pool, "a", orders(&f, &WIDE)).await.shutdown().await;
    start(&f.pool, "a", orders(&f, &["refund.*", "order.*"])).await.shutdown().await;
    outbox::retire(&f.pool, "orders", &tester()).await.unwrap();
    let _b =
        start(&f.pool, "b", Destination::handler("orders", ["order.*", "cart.*"], f.scripted.clone())).await;
    assert_eq!(
        changes(&f).await,
        [
            "relay:b destination orders: no longer retired; handler in place of sink; declared with order.*, cart.*; \
          starts collecting cart.*; stops collecting refund.*"
        ]
    );
}

#[tokio::test]
async fn an_instance_that_is_cut_off_keeps_its_types_for_many_leases_and_gets_them_back() {
    let f = fixture().await;
    let proxy = Proxy::start(f.db.port).await;
    let _a =
        start(&PgPool::connect(&f.db.url_through(proxy.port)).await.unwrap(), "a", orders(&f, &WIDE)).await;
    let _b = start(&f.pool, "b", orders(&f, &NARROW)).await;
    proxy.cut();
    for round in 1..=4 {
        tokio::time::sleep(Duration::from_secs(1)).await;
        refund(&f).await;
        f.reaches(0, round, 0).await;
    }
    eventually("it is narrowed", async || types(&f).await == NARROW).await;
    proxy.restore();
    eventually("it is widened", async || types(&f).await == WIDE).await;
    assert_eq!(changes(&f).await[2..], ["configuration destination orders: starts collecting refund.*"]);
}

#[tokio::test]
async fn an_outage_of_the_database_that_outlasts_every_lease_narrows_nothing() {
    let f = fixture().await;
    let proxies = [Proxy::start(f.db.port).await, Proxy::start(f.db.port).await];
    let mut relays = Vec::new();
    for (proxy, types) in proxies.iter().zip([&WIDE[..], &NARROW]) {
        let pool = PgPool::connect(&f.db.url_through(proxy.port)).await.unwrap();
        let relay = Relay::new(pool).name(types.len().to_string()).lease(Duration::from_secs(6));
        relays.push(relay.destination(orders(&f, types)).start().await.unwrap());
    }
    let serving = async |count| {
        let relays = async || outbox::overview(&f.pool).await.unwrap().destinations[0].relays;
        eventually(&format!("{count} relays serve it"), async || relays().await == count).await;
    };
    proxies.iter().for_each(Proxy::cut);
    serving(0).await;
    outbox::declare(&f.pool, &[orders(&f, &NARROW)]).await.unwrap();
    proxies[1].restore();
    serving(1).await;
    refund(&f).await;
    proxies[0].restore();
    serving(2).await;
    f.reaches(0, 1, 0).await;
    assert_eq!(changes(&f).await.len(), 1);
}

#[tokio::test]
async fn a_declaration_does_not_deadlock_with_a_retirement() {
    let f = Fixture::new(Kind::Sink).await;
    let all = ["new", "held", "target"].map(|name| f.named(name));
    outbox::declare(&f.pool, &all[1..]).await.unwrap();
    let lock = "BEGIN; SELECT FROM outbox.destination WHERE name = 'held' FOR NO KEY UPDATE";
    let holder = f.pool.begin_with(lock).await.unwrap();
    let waiting =
        async |count| eventually("it waits", async || f.db.waiting_for_locks().await == count).await;
    let retire = async {
        waiting(1).await;
        outbox::retire(&f.pool, "target", &tester()).await
    };
    let release = async {
        waiting(2).await;
        holder.rollback().await
    };
    let (declared, retired, _) = tokio::join!(outbox::declare(&f.pool, &all), retire, release);
    declared.and(retired).unwrap();
    assert_eq!(f.db.count("SELECT count(*) FROM outbox.destination WHERE retired").await, 1);
}
