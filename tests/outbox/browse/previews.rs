use sendoff::model::{DeliveryFilter, PageRequest};
use sendoff::outbox::{self, NewEvent};
use sqlx::postgres::{PgConnectOptions, PgPool};

use super::meter::Meter;
use crate::outbox::fixture::{Fixture, Kind};
use crate::support::{Database, tester};

/// Payloads on both sides of the size at which PostgreSQL packs them, and two of nearly 1 MB, of which one packs well.
fn payloads() -> Vec<String> {
    let noise = |bytes: usize| (0..bytes / 32).map(|_| format!("{:032x}", rand::random::<u128>())).collect();
    let sizes = [0, 1900, 1984, 2016, 9000, 990_000];
    let texts = sizes.map(noise).into_iter().chain(["한".repeat(330_000), "x".repeat(3000)]);
    texts.map(|text: String| format!("\"secret 서울 {text}\"")).collect()
}

async fn enqueue(database: &Database, payloads: &[String]) {
    let enqueue =
        sqlx::query("SELECT outbox.enqueue('test', 'K', payload) FROM unnest($1::text[]) AS payload");
    enqueue.bind(payloads).execute(&database.pool).await.unwrap();
}

async fn assert_previews(pool: &PgPool, payloads: &[String]) {
    let listed = outbox::deliveries(pool, &DeliveryFilter::default(), &PageRequest::default()).await.unwrap();
    let ids: Vec<_> = listed.items.iter().map(|delivery| delivery.id).collect();
    assert_eq!(outbox::deliveries_by_id(pool, &ids).await.unwrap(), listed.items);
    let previews: Vec<_> = listed.items.into_iter().rev().map(|delivery| delivery.payload_preview).collect();
    assert_eq!(
        previews,
        payloads.iter().map(|text| text.chars().take(160).collect()).collect::<Vec<String>>()
    );
}

/// Checks that a list reads no large payload, by a meter that does notice when one is read.
async fn assert_nothing_is_unpacked(database: &Database, payloads: &[String]) {
    let meter = Meter::alone_on(database).await;
    let before = meter.large_value_blocks().await;
    assert_previews(&meter.pool, payloads).await;
    // Payloads of about 2 KB are still read.
    let blocks = meter.large_value_blocks().await - before;
    assert!(blocks < 10, "{blocks} blocks were read");

    let listed = outbox::deliveries(&meter.pool, &DeliveryFilter::default(), &PageRequest::first(3)).await;
    let largest = outbox::delivery(&meter.pool, listed.unwrap().items[2].id).await.unwrap();
    assert!(largest.payload == payloads[payloads.len() - 3]);
    assert!(meter.large_value_blocks().await - before > 100);
}

#[tokio::test]
async fn list_shows_the_start_of_a_large_payload_without_unpacking_it() {
    let (f, payloads) = (Fixture::new(Kind::Sink).await, payloads());
    enqueue(&f.db, &payloads).await;
    assert_nothing_is_unpacked(&f.db, &payloads).await;
}

#[tokio::test]
async fn large_payloads_that_the_first_release_stored_are_unpacked_once() {
    let (database, payloads) = (Database::empty().await, [payloads(), payloads()].concat());
    let mut released = sqlx::migrate!("migrations/outbox");
    released.migrations = released.migrations[..10].to_vec().into();
    released.dangerous_set_table_name("outbox.migration");
    database.execute("CREATE SCHEMA outbox").await;
    released.run(&database.pool).await.unwrap();
    enqueue(&database, &payloads).await;

    outbox::migrate(&database.pool).await.unwrap();
    let f = Fixture::on(database, Kind::Sink).await;
    outbox::declare(&f.pool, &[f.destination()]).await.unwrap();
    outbox::route(&f.pool, None, None, &tester()).await.unwrap();

    let options: PgConnectOptions = f.db.url.parse().unwrap();
    let read_only = PgPool::connect_lazy_with(options.options([("default_transaction_read_only", "on")]));
    assert_previews(&read_only, &payloads).await;
    read_only.close().await;

    assert_previews(&f.pool, &payloads).await;
    assert_nothing_is_unpacked(&f.db, &payloads).await;
}

#[tokio::test]
async fn erasure_leaves_no_start_of_a_large_payload_in_any_table() {
    let f = Fixture::new(Kind::Sink).await;
    f.commit(&payloads().iter().map(|text| NewEvent::raw("test", text).key("K")).collect::<Vec<_>>()).await;
    let _relay = f.relay().await;
    f.reaches(0, 8, 0).await;
    let tables_with_it =
        "SELECT count(*) FILTER (WHERE table_to_xml(relid, false, false, '')::text ~ 'secret 서울')
                          FROM pg_stat_user_tables";
    assert!(f.db.count(tables_with_it).await > 0);

    outbox::erase(&f.pool, "K", &tester().because("a request")).await.unwrap();
    assert_eq!(f.db.count(tables_with_it).await, 0);
    assert_previews(&f.pool, &vec!["\"[erased]\"".to_owned(); 8]).await;
}
