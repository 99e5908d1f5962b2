//! Walking through all pages of a list, as an export does, reads each row a few times at most.

use std::collections::HashSet;

use sendoff::model::{DeliveryFilter, Page, PageRequest, Status};
use sendoff::outbox::{self, Error, Failure};

use super::meter::Meter;
use crate::outbox::fixture::{Fixture, Kind};
use crate::support::{Database, tester};

const COUNT: u32 = 2000;

/// Gives the items of a list, after checking the work for its hundred pages.
async fn walk<T>(meter: &Meter, list: impl AsyncFn(&PageRequest) -> Result<Page<T>, Error>) -> Vec<T> {
    let (before, mut all, mut request) = (meter.rows().await, Vec::new(), PageRequest::first(COUNT / 100));
    loop {
        let page = list(&request).await.unwrap();
        all.extend(page.items);
        request.cursor = page.next_cursor;
        if request.cursor.is_none() {
            break;
        }
    }
    let (rows, count) = (meter.rows().await - before, i64::from(COUNT));
    assert!((count..20 * count).contains(&rows), "{rows} rows were read for {} items", all.len());
    assert_eq!(all.len(), COUNT as usize);
    all
}

/// An error's digits do not tell causes apart, so this spells them as letters.
fn error_for(label: &str) -> String {
    label.bytes().filter(u8::is_ascii_digit).map(|digit| char::from(digit - b'0' + b'g')).collect()
}

async fn with_causes(count: u32) -> Fixture {
    let f = Fixture::new(Kind::Sink).await;
    f.script(|label| Err(Failure::Reject(error_for(label))));
    f.flood(count, "n::text").await;
    let relay = f.relay().await;
    f.reaches(0, 0, count.into()).await;
    relay.shutdown().await;
    f
}

#[tokio::test]
async fn failures_blocked_keys_and_failed_deliveries_are_read_in_linear_work() {
    let f = with_causes(COUNT).await;
    f.flood(COUNT, "n::text").await;
    let meter = Meter::alone_on(&f.db).await;

    let groups = walk(&meter, async |page| outbox::failure_groups(&meter.pool, None, page).await).await;
    let errors: HashSet<_> = groups.iter().map(|group| group.example.clone()).collect();
    assert_eq!(errors, (1..=COUNT).map(|n| error_for(&format!("{n}:{n}"))).collect());
    assert!(groups.is_sorted_by_key(|group| &group.cause));

    // After a burst, the planner has no statistics at first.
    for _ in ["without", "with"] {
        walk(&meter, async |page| outbox::blocked_keys(&meter.pool, page).await).await;
        let failed = DeliveryFilter { status: Some(Status::Failed), ..Default::default() };
        walk(&meter, async |page| outbox::deliveries(&meter.pool, &failed, page).await).await;
        meter.analyze().await;
    }
}

#[tokio::test]
async fn unrouted_types_are_read_in_linear_work() {
    let database = Database::new().await;
    let enqueue = "SELECT outbox.enqueue('type.' || n % 2000, NULL, '{}') FROM generate_series(1, 2030) n";
    database.execute(enqueue).await;
    let meter = Meter::alone_on(&database).await;
    let groups = walk(&meter, async |page| outbox::unrouted(&meter.pool, page).await).await;
    assert!(groups.is_sorted_by(|a, b| (-a.count, &a.event_type) < (-b.count, &b.event_type)));
    assert_eq!(groups.iter().map(|group| group.count).sum::<i64>(), 2030);
}

#[tokio::test]
async fn search_that_matches_only_pending_or_only_finished_deliveries_is_read_in_linear_work() {
    let f = Fixture::new(Kind::Sink).await;
    let enqueue =
        |name| format!("SELECT outbox.enqueue('{name}', NULL, '\"A\"') FROM generate_series(1, {COUNT})");
    f.db.execute(&enqueue("finished")).await;
    let relay = f.relay().await;
    f.reaches(0, COUNT.into(), 0).await;
    relay.shutdown().await;
    f.db.execute(&enqueue("pending")).await;
    let meter = Meter::alone_on(&f.db).await;
    for name in ["finished", "pending", "finished"] {
        let filter = DeliveryFilter { event_type: Some(name.to_owned()), ..Default::default() };
        walk(&meter, async |page| outbox::deliveries(&meter.pool, &filter, page).await).await;
        meter.analyze().await;
    }
}

#[tokio::test]
async fn first_page_reads_little_of_a_history_of_small_batches() {
    let f = Fixture::new(Kind::Sink).await;
    f.db.execute(
        "INSERT INTO outbox.log (id, event_id, created_at, payload_bytes, type)
         SELECT n, gen_random_uuid(), now(), 2, 'test' FROM generate_series(1, 50000) AS n;
         INSERT INTO outbox.sent_batch (
             block, first_id, last_id, type_bits, first_created, last_created, finished_at, destination_id, relay, ids,
             lanes, durations_ms
         )
         SELECT outbox.block_of(id), id, id, -1, now(), now(), now(), 1, 'test', ARRAY[id], '{0}', '{1}' FROM outbox.log;
         UPDATE outbox.round SET ahead = ahead - '{(,50000]}';
         SELECT setval('outbox.position', 50000), setval('outbox.position_passed', 50000)",
    )
    .await;
    let meter = Meter::alone_on(&f.db).await;
    meter.analyze().await;
    let (before, filter) =
        (meter.rows().await, DeliveryFilter { status: Some(Status::Success), ..Default::default() });
    let page = outbox::deliveries(&meter.pool, &filter, &PageRequest::first(50)).await.unwrap();
    let rows = meter.rows().await - before;
    assert_eq!((page.items.len(), page.items[0].id.0), (50, 50_000));
    assert!(rows < 5000, "{rows} rows were read");
}

#[tokio::test]
async fn cursor_of_a_ranking_can_be_used_again_and_a_walk_outlasts_changes() {
    let f = with_causes(8).await;
    let page = async |cursor: Option<&str>| {
        let request = PageRequest { limit: Some(2), cursor: cursor.map(str::to_owned) };
        outbox::failure_groups(&f.pool, None, &request).await
    };
    let all = outbox::failure_groups(&f.pool, None, &PageRequest::default()).await.unwrap().items;
    let first = page(None).await.unwrap();
    let second = page(first.next_cursor.as_deref()).await.unwrap();
    assert_eq!(page(first.next_cursor.as_deref()).await.unwrap(), second);
    assert_eq!(page(Some("2")).await.unwrap().items, all[2..4]);
    assert!(matches!(page(Some("2.?")).await, Err(Error::Invalid(_))));

    for delivery in f.list(None).await {
        outbox::discard(&f.pool, delivery.id, &tester().because("a test")).await.unwrap();
    }
    assert_eq!(page(second.next_cursor.as_deref()).await.unwrap().items, all[4..6]);
    assert!(page(None).await.unwrap().items.is_empty());
}
