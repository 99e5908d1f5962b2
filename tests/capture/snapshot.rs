use std::collections::BTreeMap;

use futures_util::future::join_all;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;
use sqlx::AssertSqlSafe;

use super::events;
use crate::support::{Database, eventually};

async fn filled(rows: i64) -> Database {
    let database = Database::new().await;
    database
        .execute(&format!(
            "CREATE TABLE orders (id int PRIMARY KEY, version int NOT NULL DEFAULT 0);
             INSERT INTO orders SELECT generate_series(1, {rows}); SELECT outbox.capture('orders')"
        ))
        .await;
    database
}

/// The model is a map to which the events are applied in their order.
#[tokio::test]
async fn events_rebuild_a_table_that_is_written_during_its_snapshots() {
    let database = &filled(3000).await;
    let writer = async |seed| {
        let mut random = StdRng::seed_from_u64(seed);
        for _ in 0..250 {
            let (id, other) = (random.random_range(1..3300), random.random_range(1..3300));
            let change = match random.random_range(0..6) {
                0 => format!("INSERT INTO orders VALUES ({id})"),
                1 => format!("DELETE FROM orders WHERE id = {id}"),
                2 => format!("UPDATE orders SET id = {other} WHERE id = {id}"),
                _ => format!("UPDATE orders SET version = version + 1 WHERE id = {}", id % 5 * 700 + 1),
            };
            let done = sqlx::raw_sql(AssertSqlSafe(format!("{change}; SELECT pg_sleep(0.002)")))
                .execute(&database.pool)
                .await;
            if let Err(error) = done {
                assert!(error.as_database_error().unwrap().is_unique_violation(), "{error}");
            }
        }
    };
    let snapshots = async {
        for _ in 0..2 {
            database.execute("CALL outbox.snapshot('orders')").await;
        }
    };
    tokio::join!(join_all((0..4).map(writer)), snapshots);

    let mut model = BTreeMap::<String, Value>::new();
    for event in events(database).await {
        let (key, payload) = (event.key.clone().unwrap(), event.json());
        let known = model.insert(key, payload["after"].clone());
        let stood = if event.event_type == "orders.snapshot" { "after" } else { "before" };
        assert!(known.as_ref().is_none_or(|known| *known == payload[stood]), "{event:?} follows {known:?}");
    }
    let rebuilt = Vec::from_iter(
        model.values().filter(|row| !row.is_null()).map(|row| format!("{} {}", row["id"], row["version"])),
    );
    assert_eq!(
        rebuilt,
        database.texts(r#"SELECT id || ' ' || version FROM orders ORDER BY id::text COLLATE "C""#).await
    );
}

#[tokio::test]
async fn a_snapshot_that_was_cut_off_goes_on_where_it_stopped() {
    let database = filled(2500).await;
    let mut writer = database.pool.begin().await.unwrap();
    sqlx::query("UPDATE orders SET version = 1 WHERE id = 1500").execute(&mut *writer).await.unwrap();
    let cut_off = async {
        let progress = async || database.count("SELECT snapshot_rows FROM outbox.captured_table").await;
        eventually("it waits for the writer", async || progress().await == 1499).await;
        let stop = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'CALL%'";
        database.execute(stop).await;
    };
    tokio::join!(database.refusal("CALL outbox.snapshot('orders')"), cut_off);
    writer.commit().await.unwrap();
    database.execute("CALL outbox.snapshot('orders')").await;

    let mut events = events(&database).await;
    assert_eq!(events.remove(1499).event_type, "orders.updated");
    assert!(events.iter().map(|event| event.json()["after"]["id"].as_i64().unwrap()).eq(1..=2500));
    assert_eq!(events[1499].json()["after"]["version"], 1);
    assert_eq!(database.count("SELECT count(snapshot_ended_at) FROM outbox.captured_table").await, 1);
}
