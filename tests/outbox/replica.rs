//! Sessions with `session_replication_role = replica`, and rows that a restore or a hand has left where they are not
//! looked for.

use std::time::Duration;

use sendoff::outbox;

use super::fixture::{Fixture, Kind, assert_in_key_order, event, for_both_kinds};
use crate::support::tester;

for_both_kinds! {
    a_sequence_that_was_set_back_loses_and_reorders_nothing,
}

async fn as_replica(f: &Fixture, sql: &str) -> sqlx::Result<()> {
    let sql = format!("SET LOCAL session_replication_role = replica; {sql}");
    sqlx::raw_sql(sqlx::AssertSqlSafe(sql)).execute(&f.pool).await.map(drop)
}

#[tokio::test]
async fn a_restored_event_is_not_sent_again_and_a_new_one_is_not_lost() {
    let f = Fixture::new(Kind::Sink).await;
    as_replica(
        &f,
        r#"SELECT outbox.enqueue('test', 'K', '"K1"');
           INSERT INTO outbox.event (type, key, payload, created_at)
           VALUES ('test', 'K', '"copy"', now()), ('test', 'K', '"K2"', DEFAULT), ('a copy is not checked', 'K', '1', now());
           INSERT INTO outbox.event (type, aggregateid, payload) SELECT 'test', 'K', to_json('K' || n) FROM generate_series(3, 4) AS n"#,
    )
    .await
    .unwrap();
    let refusal = as_replica(&f, "SELECT outbox.enqueue('two words', 'K', '1')").await.unwrap_err();
    assert!(refusal.to_string().contains("The event was refused"), "{refusal}");

    // This is how `pg_restore --disable-triggers` leaves them.
    f.db.execute("ALTER TABLE outbox.event ENABLE TRIGGER ALL").await;
    f.db.execute(
        r#"INSERT INTO outbox.event (type, key, payload, created_at) VALUES ('test', 'K', '"K5"', NULL)"#,
    )
    .await;
    let _relay = f.relay().await;
    f.reaches(0, 5, 0).await;
    assert_eq!((f.arrived().await.concat().as_str(), f.stats().await.unrouted), ("K1K2K3K4K5", 0));
}

async fn a_sequence_that_was_set_back_loses_and_reorders_nothing(kind: Kind) {
    // With few new events the sequence is still behind when the relay starts. With many, only their ids show it.
    for new in [20, 300] {
        let f = Fixture::new(kind).await;
        let relay = f.relay().await;
        f.flood(100, "'old' || n").await;
        f.reaches(0, 100, 0).await;
        relay.shutdown().await;
        f.db.execute("SELECT setval('outbox.position', 10)").await;
        f.flood(new, "'new' || n % 7").await;

        let _relay = f.relay().await;
        f.reaches(0, 100 + i64::from(new), 0).await;
        let (mut arrived, mut seen) = (f.arrived().await, std::collections::HashSet::new());
        arrived.retain(|label| kind == Kind::Handler || seen.insert(label.clone()));
        assert_eq!(arrived.len(), 100 + new as usize);
        assert_in_key_order(&arrived);
    }
}

/// The first format let that happen after a sequence was set back.
#[tokio::test]
async fn an_open_delivery_with_the_id_of_a_finished_one_gets_another() {
    let f = Fixture::new(Kind::Handler).await;
    f.commit(&["K1", "K2"].map(|label| event(label).delay(Duration::from_secs(3600)))).await;
    f.db.execute("SELECT outbox.route(); UPDATE outbox.open_row SET due_at = now() WHERE id = 1").await;
    let relay = f.relay().await;
    f.reaches(1, 1, 0).await;
    relay.shutdown().await;
    f.db.execute("UPDATE outbox.open_row SET id = 1, due_at = now()").await;

    let _relay = f.relay().await;
    f.reaches(0, 2, 0).await;
    assert_eq!(f.arrived().await, ["K1", "K2"]);
    assert_eq!(f.db.count("SELECT count(DISTINCT id) FROM outbox.finished_delivery").await, 2);
}

#[tokio::test]
async fn ready_work_under_a_floor_is_found_at_start_and_while_running() {
    let raise = "UPDATE outbox.lane SET floor = (SELECT last_value FROM outbox.position)";
    let f = Fixture::new(Kind::Sink).await;
    f.enqueue(&["K1"]).await;
    f.db.execute(raise).await;
    f.enqueue(&["K2"]).await;
    let _relay = f.relay().await;
    f.reaches(0, 2, 0).await;

    outbox::pause(&f.pool, "target", &tester()).await.unwrap();
    f.enqueue(&["K3"]).await;
    f.db.execute(raise).await;
    outbox::resume(&f.pool, "target", &tester()).await.unwrap();
    f.reaches(0, 3, 0).await;
    assert_eq!(f.arrived().await, ["K1", "K2", "K3"]);
}

#[tokio::test]
async fn an_event_dated_in_the_future_waits_from_its_commit() {
    let f = Fixture::new(Kind::Sink).await;
    f.db.execute(
        "INSERT INTO outbox.event (type, payload, created_at) VALUES ('test', '\"A\"', '2999-01-01Z')",
    )
    .await;
    assert!(outbox::overview(&f.pool).await.unwrap().oldest_pending_at.is_some());
    let _relay = f.relay().await;
    f.reaches(0, 1, 0).await;
    let steps = outbox::overview(&f.pool).await.unwrap().throughput;
    assert!(matches!(steps.iter().find_map(|step| step.latency_ms), Some(0..600_000)), "{steps:?}");
}
