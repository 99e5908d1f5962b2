use futures_util::StreamExt;
use sendoff::model::DeliveryId;
use sendoff::outbox::{self, Actor};

use super::{all_over, channel, place_orders, texts};
use crate::support::{Database, Hook, RETRY_AFTER_SECS, Sendoff, eventually};

#[tokio::test]
async fn thousands_of_failures_on_three_instances_make_one_opening_and_one_recovery() {
    let (database, orders, slack) = (Database::empty().await, Hook::start(400).await, Hook::start(429).await);
    let timings =
        "[alerting]\ncheck_every = '500ms'\nrecover_after = '1s'\nremind_after = '2s'\nreminders = 3\n";
    let config = ["lease = '2s'\n", timings, &orders.as_orders(), &channel("slack", &slack)].concat();
    let sendoff = Sendoff::on(&database).config(&config);
    let (crashing, server, _third) = tokio::join!(sendoff.serve(&[]), sendoff.serve(&[]), sendoff.serve(&[]));
    place_orders(&database, 5000).await;

    eventually("Slack has refused twice", async || slack.received().len() >= 2).await;
    drop(crashing);
    let _restarted = sendoff.serve(&[]).await;
    assert_eq!(server.settled().await, (0, 5000));
    slack.answer(200);
    slack.accepts(1).await;
    // The recovery gives the highest count that a check saw, so one must see them all before any is retried.
    let is_counted = async || database.count("SELECT count FROM outbox.incident").await == 5000;
    eventually("the incident counts every failure", is_counted).await;

    orders.answer(200);
    let (pool, by) = (&database.pool, &Actor::new("operator"));
    let retry = async |id| outbox::retry(pool, DeliveryId(id), by).await.unwrap();
    futures_util::stream::iter(1..=5000).for_each_concurrent(8, retry).await;
    assert_eq!(server.settled().await, (5000, 0));
    assert_eq!(all_over(&server).await.len(), 1);

    let told = texts(&slack.accepted(), "text");
    let [opening, reminders @ .., recovery] = told.as_slice() else { panic!("{told:?}") };
    assert!(opening.contains("to orders FAILED") && !opening.contains("Still open"), "{told:?}");
    assert!(reminders.len() <= 3 && reminders.iter().all(|text| text.contains("Still open")), "{told:?}");
    assert!(recovery.contains("Resolved: 5,000 deliveries to orders FAILED"), "{told:?}");
    for pair in slack.received().windows(2).filter(|pair| pair[0].status == 429) {
        assert!((pair[1].at - pair[0].at).as_secs() >= RETRY_AFTER_SECS, "Retry-After was not heeded");
    }
}
