use std::time::Duration;

use sendoff::inbox::{Inbox, Record, UnsentReceipts};
use sendoff::model::{EventId, Receipt, ReceiptStatus, Step};
use sendoff::outbox::{self, Destination};

use crate::outbox::fixture::{Fixture, Kind};
use crate::support::{eventually, tester};

fn expecting(fixture: &Fixture, grace: Duration) -> Destination {
    fixture.destination().expect_receipts(grace)
}

/// Gives how many were recorded, repeated and unknown.
async fn report(fixture: &Fixture, events: &[EventId]) -> (i64, i64, usize) {
    let receipts: Vec<_> = events.iter().copied().map(Receipt::new).collect();
    let tally = outbox::record_receipts(&fixture.pool, "target", &receipts, &tester()).await.unwrap();
    (tally.recorded, tally.repeated, tally.unknown.len())
}

async fn unapplied(fixture: &Fixture) -> i64 {
    outbox::overview(&fixture.pool).await.unwrap().destinations[0].unapplied
}

#[tokio::test]
async fn receipt_is_awaited_then_overdue_then_applied() {
    let fixture = Fixture::new(Kind::Sink).await;
    let _relay = fixture.relay_for(expecting(&fixture, Duration::from_secs(3600))).await;
    let events = fixture.enqueue(&["a1", "b1"]).await;
    fixture.reaches(0, 2, 0).await;
    assert_eq!(
        (fixture.find("a1").await.receipt, unapplied(&fixture).await),
        (Some(ReceiptStatus::Awaited), 0)
    );
    fixture.db.execute("UPDATE outbox.receipt SET published_at = published_at - interval '1 hour'").await;
    assert_eq!(
        (fixture.find("a1").await.receipt, unapplied(&fixture).await),
        (Some(ReceiptStatus::Overdue), 2)
    );

    let stranger = EventId(uuid::Uuid::now_v7());
    assert_eq!(report(&fixture, &[events[0], events[0], stranger]).await, (1, 0, 1));
    assert_eq!(report(&fixture, &events[..1]).await, (0, 1, 0));
    assert_eq!(unapplied(&fixture).await, 1);
    let timeline = outbox::delivery(&fixture.pool, fixture.find("a1").await.id).await.unwrap().timeline;
    let steps: Vec<_> = timeline.into_iter().map(|moment| moment.step).collect();
    assert!(
        matches!(
            steps[..],
            [Step::Committed, Step::Attempt { .. }, Step::Receipt { status: ReceiptStatus::Applied, .. }]
        ),
        "{steps:?}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn receipts_that_race_the_relay_are_all_kept() {
    let fixture = Fixture::new(Kind::Sink).await;
    fixture.flood(3000, "'k' || n % 500").await;
    let events: Vec<EventId> =
        sqlx::query_scalar("SELECT id FROM outbox.event").fetch_all(&fixture.pool).await.unwrap();
    assert_eq!(report(&fixture, &events[..100]).await, (100, 0, 0), "before anything is settled");
    let _relay = fixture.relay_for(expecting(&fixture, Duration::from_millis(1))).await;
    for batch in events[100..].chunks(100) {
        assert_eq!(report(&fixture, batch).await, (100, 0, 0));
    }
    fixture.reaches(0, 3000, 0).await;
    assert_eq!(fixture.db.count("SELECT count(*) FROM outbox.receipt WHERE state = 'applied'").await, 3000);
    assert_eq!(unapplied(&fixture).await, 0);
}

#[tokio::test]
async fn purge_keeps_a_delivery_until_its_receipt_is_closed() {
    let fixture = Fixture::new(Kind::Sink).await;
    let relay = fixture.relay_for(expecting(&fixture, Duration::from_millis(1))).await;
    let events = fixture.enqueue(&["a1", "b1", "c1"]).await;
    eventually("all are overdue", async || unapplied(&fixture).await == 3).await;
    relay.shutdown().await;
    report(&fixture, &events[..1]).await;
    fixture.db.execute("UPDATE outbox.sent_batch SET finished_at = '2000-01-01Z'; UPDATE outbox.finished_delivery SET finished_at = '2000-01-01Z'").await;
    assert_eq!(outbox::purge(&fixture.pool).await.unwrap(), 1);

    let mut tx = fixture.pool.begin().await.unwrap();
    assert_eq!(outbox::supersede_receipts(&mut tx, "target", &["b".to_owned()], &tester()).await.unwrap(), 1);
    tx.commit().await.unwrap();
    assert!(
        outbox::give_up_overdue_receipts(&fixture.pool, "target", &tester()).await.is_err(),
        "it needs a reason"
    );
    assert_eq!(
        outbox::give_up_overdue_receipts(&fixture.pool, "target", &tester().because("Gone")).await.unwrap(),
        1
    );
    assert_eq!(outbox::purge(&fixture.pool).await.unwrap(), 2);
    assert_eq!(fixture.db.count("SELECT count(*) FROM outbox.receipt").await, 0);
}

#[tokio::test]
async fn inbox_keeps_a_receipt_only_with_its_effect() {
    let fixture = Fixture::new(Kind::Handler).await;
    fixture.reject("bad");
    let inbox = Inbox::new(fixture.pool.clone(), "shop", fixture.scripted.clone()).keep_receipts();
    let ids = [(); 2].map(|()| EventId(uuid::Uuid::now_v7()));
    let records = [(ids[0], "good"), (ids[1], "bad")].map(|(id, label)| {
        Record::new(label, format!("{label:?}")).header("ce_id", id.to_string()).header("ce_type", "test")
    });
    inbox.receive(&records).await.unwrap();

    let unsent = UnsentReceipts::read(&fixture.pool, "shop").await.unwrap();
    assert_eq!(unsent.receipts().iter().map(|receipt| receipt.event_id).collect::<Vec<_>>(), ids[..1]);
    unsent.forget(&fixture.pool).await.unwrap();
    assert!(UnsentReceipts::read(&fixture.pool, "shop").await.unwrap().receipts().is_empty());
}
