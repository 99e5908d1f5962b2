use futures_util::future::join_all;
use sendoff::inbox::{self, Inbox, Record};
use sendoff::model::Retried;
use sendoff::outbox::{Actor, Error};

use super::fixture::*;
use crate::support::eventually;

#[tokio::test]
async fn each_consumer_applies_an_event_once_however_many_instances_race() {
    let database = database().await;
    let mut records: Vec<_> = (0..200).map(|n| record(n % 100, &format!("w{}", n % 100))).collect();
    let inboxes = ["one", "one", "one", "other"].map(|name| Inbox::new(database.pool.clone(), name, Effects));
    let batches = inboxes.each_ref().map(|_| {
        records.reverse();
        records.clone()
    });
    for outcome in join_all(inboxes.iter().zip(&batches).map(|(inbox, batch)| inbox.receive(batch))).await {
        outcome.unwrap();
    }
    assert_eq!(database.count("SELECT count(*) FROM effect").await, 200);
    assert_eq!(database.count("SELECT count(DISTINCT word) FROM effect").await, 100);
    assert_eq!(
        database.count("SELECT count(DISTINCT xmin::text) FROM effect").await,
        2,
        "one transaction each"
    );
}

#[tokio::test]
async fn bad_records_are_parked_once_with_their_own_reasons_and_the_rest_apply_in_order() {
    let database = database().await;
    let inbox = Inbox::new(database.pool.clone(), "test", Effects);
    let records = [
        record(1, "a"),
        Record::new("no id", "\"x\"").header("id\0", [0xff]),
        Record::new("not text", b"\xff\0").header("id", event_id(2)).key([0xfe]),
        Record::new("not JSON", "{").header("ce_id", event_id(3)),
        Record::new("wrong shape", "[]").header("id", event_id(4)),
        record(5, "b"),
        record(6, "panic"),
        record(7, "early"),
        record(8, "swallow"),
        record(9, "c"),
    ];
    for _ in 0..2 {
        inbox.receive(&records).await.unwrap();
    }

    assert_eq!(effects(&database).await, ["a", "b", "c"]);
    let parked = parked(&database).await;
    let reasons = ["no `id`", "not UTF-8", "not JSON", "not a valid", "on purpose", "picky", "returned Ok"];
    assert_eq!(parked.len(), reasons.len());
    for (record, reason) in parked.iter().zip(reasons) {
        assert!(record.error.contains(reason), "{record:?}");
    }
    assert_eq!((parked[1].key.as_deref(), parked[1].value_preview.as_str()), (Some("\\xfe"), "\\xff\\u{0}"));
    assert_eq!(database.count(r"SELECT count(*) FROM outbox.parked_record WHERE value = '\xff00'").await, 1);
    assert_eq!(database.count("SELECT count(*) FROM outbox.inbox").await, 3);
}

#[tokio::test]
async fn outage_parks_nothing() {
    let database = database().await;
    let inbox = Inbox::new(database.pool.clone(), "test", Effects);
    for word in ["outage", "disconnect"] {
        inbox.receive(&[record(1, word)]).await.unwrap_err();
    }
    assert!(parked(&database).await.is_empty() && effects(&database).await.is_empty());
    inbox.receive(&[record(1, "a")]).await.unwrap();
    assert_eq!(effects(&database).await, ["a"]);
}

#[tokio::test]
async fn retry_is_carried_out_by_the_consumer_and_a_discard_is_final() {
    let database = database().await;
    let (pool, by) = (&database.pool, Actor::new("ada"));
    let inbox = Inbox::new(pool.clone(), "test", Effects);
    let records = [Record::new("junk", "?"), record(1, "early")];
    inbox.receive(&records).await.unwrap();
    let [junk, early] = parked(&database).await.try_into().unwrap();
    let retry = async || {
        let consumer = async {
            eventually("the retry is asked for", async || parked(&database).await[1].is_retrying).await;
            inbox.run_retries().await.unwrap();
        };
        tokio::join!(inbox::retry(pool, early.id, &by), consumer).0.unwrap()
    };

    assert!(matches!(retry().await, Retried::Parked { error } if error.contains("picky")));
    assert_eq!(parked(&database).await[1].retry_count, 1);
    database.execute("ALTER TABLE effect DROP CONSTRAINT picky").await;
    assert_eq!(retry().await, Retried::Applied);
    assert_eq!(inbox::retry(pool, junk.id, &by).await.unwrap(), Retried::Waiting);
    inbox::discard(pool, junk.id, &by, "Not ours").await.unwrap();
    assert!(matches!(inbox::retry(pool, junk.id, &by).await, Err(Error::NotFound(_))));

    inbox.receive(&records).await.unwrap();
    assert_eq!(effects(&database).await, ["early"]);
    assert_eq!(inbox::parked_count(pool).await.unwrap(), 0);
    assert_eq!(database.count("SELECT count(*) FROM outbox.audit WHERE actor = 'ada'").await, 4);
}
