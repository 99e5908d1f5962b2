//! A record that comes again fares the same alone as in a batch.

use sendoff::inbox::{self, Inbox, Record};

use super::fixture::*;
use crate::support::{Database, tester};

/// The event that the table refuses at first, as the message at `offset`.
fn early(offset: u32) -> Record {
    let mut record = record(0, "early");
    record.origin = format!("topic/0@{offset}");
    record
}

/// Offers the record among `others` more, and says how often it has been applied and how many are parked.
async fn offer(database: &Database, early: Record, others: u32) -> (usize, usize) {
    let mut records: Vec<_> = (1..=others).map(|n| record(n, "other")).collect();
    records.insert(records.len() / 2, early);
    Inbox::new(database.pool.clone(), "test", Effects).receive(&records).await.unwrap();
    let applied = effects(database).await.iter().filter(|word| *word == "early").count();
    (applied, parked(database).await.len())
}

async fn discard(database: &Database) {
    let [record] = parked(database).await.try_into().unwrap();
    inbox::discard(&database.pool, record.id, &tester(), "Not now").await.unwrap();
}

#[tokio::test]
async fn discarded_record_is_parked_or_applied_when_resent_and_left_out_when_read_again() {
    for others in [0, 100] {
        let database = database().await;
        for offset in [1, 2] {
            assert_eq!(offer(&database, early(offset), others).await, (0, 1));
            discard(&database).await;
            assert_eq!(offer(&database, early(1), others).await, (0, 0));
        }
        database.execute("ALTER TABLE effect DROP CONSTRAINT picky").await;
        for (offset, applied) in [(1, 0), (2, 0), (3, 1), (4, 1)] {
            assert_eq!(offer(&database, early(offset), others).await, (applied, 0), "at {offset}");
        }
    }
}

#[tokio::test]
async fn parked_record_is_parked_once_when_resent_and_released_once_it_applies() {
    for others in [0, 100] {
        let database = database().await;
        for offset in [1, 2] {
            assert_eq!(offer(&database, early(offset), others).await, (0, 1));
        }
        database.execute("ALTER TABLE effect DROP CONSTRAINT picky").await;
        assert_eq!(offer(&database, early(3), others).await, (1, 0));
    }
}

#[tokio::test]
async fn discarded_malformed_record_is_parked_again_only_when_resent() {
    let database = database().await;
    let malformed = |origin| Record::new(origin, "{").header("id", event_id(0));
    assert_eq!(offer(&database, malformed("topic/0@1"), 0).await, (0, 1));
    discard(&database).await;
    assert_eq!(offer(&database, malformed("topic/0@1"), 0).await, (0, 0));
    assert_eq!(offer(&database, malformed("topic/0@2"), 0).await, (0, 1));
}
