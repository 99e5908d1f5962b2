//! Events that a restore or a hand has taken out of every list.

use std::time::Duration;

use sendoff::outbox;
use sendoff::reconcile::Reconciler;

use super::fixture::{Fixture, Kind, assert_in_key_order};
use crate::support::{eventually, tester};

#[tokio::test]
async fn events_committed_while_both_sequences_were_set_back_arrive_in_order() {
    // With few, the sequences are still behind when the relay starts. With many, they have run past the router.
    for (new, relay_runs) in [(20, false), (300, false), (20, true)] {
        let f = Fixture::new(Kind::Handler).await;
        let mut relay = Some(f.relay().await);
        f.flood(100, "'old' || n").await;
        f.reaches(0, 100, 0).await;
        outbox::set_retention(&f.pool, Duration::from_secs(1)).await.unwrap();
        eventually("they are purged", async || {
            outbox::purge(&f.pool).await.is_ok() && f.stats().await.success == 0
        })
        .await;
        outbox::set_retention(&f.pool, Duration::from_secs(3600)).await.unwrap();
        if let Some(relay) = relay.take_if(|_| !relay_runs) {
            relay.shutdown().await;
        }

        let set_back = "SELECT setval('outbox.position', 10), setval('outbox.position_passed', 10)";
        f.db.execute(&format!(
            "SET CONSTRAINTS ALL IMMEDIATE; {set_back};
             INSERT INTO outbox.event (type, key, payload)
             SELECT 'test', 'new' || n % 7, to_json('new' || n % 7 || ':' || n) FROM generate_series(1, {new}) AS n"
        ))
        .await;
        let _other = f.relay().await;
        f.reaches(0, new, 0).await;
        assert_in_key_order(&f.arrived().await);
        assert!(Reconciler::new(f.pool.clone()).run().await.unwrap().is_clean());
    }
}

#[tokio::test]
async fn the_check_finds_an_event_without_an_outcome_and_its_repair_delivers_it() {
    let f = Fixture::new(Kind::Handler).await;
    let reconciler = Reconciler::new(f.pool.clone());
    f.enqueue(&["K1", "K2"]).await;
    f.db.execute("SELECT outbox.route(); DELETE FROM outbox.ready_batch").await;
    f.enqueue(&["K3"]).await;
    f.db.execute("DELETE FROM outbox.log WHERE id = 3").await;
    f.enqueue(&["L1"]).await;

    let found = reconciler.run().await.unwrap().differences;
    assert!(found.len() == 1 && found[0].problem.starts_with("3 events are stored"), "{found:?}");
    reconciler.repair(found[0].id, &tester()).await.unwrap();
    let _relay = f.relay().await;
    f.reaches(0, 4, 0).await;
    let mut arrived = f.arrived().await;
    arrived.retain(|label| label != "L1");
    assert_eq!(arrived, ["K1", "K2", "K3"]);
    assert!(reconciler.run().await.unwrap().is_clean());
}

#[tokio::test]
async fn a_repair_sends_a_lost_delivery_after_a_newer_one_whatever_other_destinations_have_had() {
    let f = Fixture::new(Kind::Sink).await;
    outbox::declare(&f.pool, &[f.named("other")]).await.unwrap();
    f.enqueue(&["K1"]).await;
    f.db.execute("SELECT outbox.route(); DELETE FROM outbox.ready_batch WHERE destination_id = 1").await;
    outbox::declare(&f.pool, &[f.named("later")]).await.unwrap();
    f.enqueue(&["K2"]).await;
    let _relay = f.relay().await;
    f.reaches(3, 1, 0).await;

    let reconciler = Reconciler::new(f.pool.clone());
    reconciler.repair(reconciler.run().await.unwrap().differences[0].id, &tester()).await.unwrap();
    f.reaches(3, 2, 0).await;
    assert_eq!((f.arrived().await.concat().as_str(), f.stats().await.unrouted), ("K2K1", 0));
    assert_eq!(f.db.count("SELECT count(*) FROM outbox.out_of_order").await, 1);
}
