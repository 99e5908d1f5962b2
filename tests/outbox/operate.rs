use std::sync::Arc;

use sendoff::model::{DeliveryId, Outcome, Status, Wait};
use sendoff::outbox::{self, Error, Failure};
use tokio::sync::Semaphore;

use super::fixture::{Fixture, Kind, assert_in_key_order, for_both_kinds};
use crate::support::{eventually, tester};

for_both_kinds! {
    two_clicks_on_retry_make_one_new_run,
    a_discard_frees_the_key_and_keeps_its_reason,
    retries_and_discards_racing_the_relay_strand_nothing,
    a_paused_destination_collects_until_resumed,
}

async fn two_clicks_on_retry_make_one_new_run(kind: Kind) {
    let f = Fixture::new(kind).await;
    f.script(|_| Err(Failure::Retry("broken".into())));
    let _relay = f.relay().await;
    f.enqueue(&["A"]).await;
    f.reaches(0, 0, 1).await;
    let failed = f.find("A").await;

    f.heal();
    let click = async || outbox::retry(&f.pool, failed.id, &tester()).await;
    let (first, second) = tokio::join!(click(), click());
    assert!(matches!(
        (first, second),
        (Ok(()), Err(Error::WrongStatus { .. })) | (Err(Error::WrongStatus { .. }), Ok(()))
    ));
    f.reaches(0, 1, 0).await;

    let detail = outbox::delivery(&f.pool, failed.id).await.unwrap();
    assert_eq!((detail.delivery.event_id, detail.delivery.retry_count), (failed.event_id, 0));
    let outcomes: Vec<_> = detail.attempts.iter().map(|attempt| attempt.outcome).collect();
    assert_eq!(outcomes, [&[Outcome::Error; 4][..], &[Outcome::ManualRetry, Outcome::Delivered]].concat());
    assert_eq!(f.arrived().await, ["A"]);
    let again = outbox::retry(&f.pool, failed.id, &tester()).await.unwrap_err().to_string();
    assert_eq!(again, format!("Delivery {} is SUCCESS, so it cannot be retried.", failed.id));
    assert!(matches!(outbox::retry(&f.pool, DeliveryId(999), &tester()).await, Err(Error::NotFound(_))));
}

async fn a_discard_frees_the_key_and_keeps_its_reason(kind: Kind) {
    let f = Fixture::new(kind).await;
    f.reject("K1");
    f.enqueue(&["K1", "K2", "K3", "K4"]).await;
    let _relay = f.relay().await;
    f.reaches(3, 0, 1).await;
    let id = f.find("K1").await.id;
    assert!(matches!(outbox::discard(&f.pool, id, &tester().because(" ")).await, Err(Error::Invalid(_))));

    outbox::discard(&f.pool, f.find("K3").await.id, &tester().because("not wanted")).await.unwrap();
    outbox::discard(&f.pool, id, &tester().because(" sent by hand ")).await.unwrap();
    f.reaches(0, 2, 0).await;
    assert_eq!((f.arrived().await, f.stats().await.discarded), (vec!["K2".into(), "K4".into()], 2));
    let detail = outbox::delivery(&f.pool, id).await.unwrap();
    assert_eq!(
        (detail.delivery.status, detail.discard_reason.unwrap()),
        (Status::Discarded, "sent by hand".into())
    );
    assert!(matches!(
        outbox::discard(&f.pool, id, &tester().because("twice")).await,
        Err(Error::WrongStatus { .. })
    ));
}

async fn retries_and_discards_racing_the_relay_strand_nothing(kind: Kind) {
    let f = Fixture::new(kind).await;
    let _relay = f.relay().await;
    let mut expected = 0;
    for round in 0..40 {
        f.script(|label| if label.ends_with(":0") { Err(Failure::Reject("no".into())) } else { Ok(()) });
        f.commit(&[super::fixture::event(&format!("{round}:0")).key(round.to_string())]).await;
        f.reaches(0, expected, 1).await;
        let id = f.list(Some(Status::Failed)).await[0].id;
        f.heal();

        // The relay shelves these at its next poll. The action lands before, during or after that.
        f.flood(20, &format!("'{round}'")).await;
        tokio::time::sleep(std::time::Duration::from_micros(round / 2 * 500)).await;
        match round % 2 {
            0 => outbox::retry(&f.pool, id, &tester()).await.unwrap(),
            _ => outbox::discard(&f.pool, id, &tester().because("racing")).await.unwrap(),
        }
        expected += 21 - round as i64 % 2;
        f.reaches(0, expected, 0).await;
    }
    assert_in_key_order(&f.arrived().await);
}

async fn a_paused_destination_collects_until_resumed(kind: Kind) {
    let (f, other) = (Fixture::new(kind).await, Fixture::new(Kind::Sink).await);
    let _relays = (f.relay().await, f.relay_for(other.named("other")).await);
    outbox::pause(&f.pool, "target", &tester()).await.unwrap();
    for (label, done) in [("A", 1), ("B", 2), ("C", 3)] {
        f.enqueue(&[label]).await;
        f.reaches(done, done, 0).await;
    }
    assert!(f.list(Some(Status::Pending)).await.iter().all(|delivery| delivery.wait == Some(Wait::Paused)));
    assert!(f.offered().is_empty());

    outbox::resume(&f.pool, "target", &tester()).await.unwrap();
    f.reaches(0, 6, 0).await;
    assert!(matches!(outbox::pause(&f.pool, "nowhere", &tester()).await, Err(Error::NotFound(_))));
}

#[tokio::test]
async fn a_delivery_discarded_after_it_was_read_is_not_sent() {
    let f = Fixture::new(Kind::Sink).await;
    let gate = Arc::new(Semaphore::new(0));
    let waiting = gate.clone();
    f.script_async(move |label| {
        let waiting = waiting.clone();
        async move {
            if label == "K1" {
                drop(waiting.acquire().await);
            }
            Ok(())
        }
    });
    f.enqueue(&["K1", "K2", "K3"]).await;
    let _relay = f.relay().await;
    eventually("K1 is in flight", async || f.offered() == ["K1"]).await;

    outbox::discard(&f.pool, f.find("K2").await.id, &tester().because("mistake")).await.unwrap();
    // Once this has arrived, the relay has polled since the discard.
    f.enqueue(&["L"]).await;
    f.reaches(2, 1, 0).await;
    gate.add_permits(1);
    f.reaches(0, 3, 0).await;
    assert_eq!(f.arrived().await, ["L", "K1", "K3"]);
}
