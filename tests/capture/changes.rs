use serde_json::json;
use sqlx::postgres::PgPoolCopyExt;

use super::{captured, events, lines};
use crate::support::Database;

#[tokio::test]
async fn a_writer_with_no_grant_makes_an_event_of_each_change() {
    let database = Database::new().await;
    let (owner, writer) = (database.new_role().await, database.new_role().await);
    database
        .execute(&format!("DROP SCHEMA outbox CASCADE; ALTER DATABASE {} OWNER TO {owner}", database.name))
        .await;
    let pool = sqlx::PgPool::connect(&database.url_for(&owner)).await.unwrap();
    sendoff::outbox::migrate(&pool).await.unwrap();
    let as_role =
        async |role: &str, sql: &str| database.execute(&format!("SET LOCAL ROLE {role}; {sql}")).await;
    as_role(
        &owner,
        &format!("CREATE TABLE orders (id int PRIMARY KEY, total numeric); GRANT ALL ON orders TO {writer}"),
    )
    .await;
    as_role(&owner, "SELECT outbox.capture('orders'); SELECT outbox.capture('public.orders')").await;

    let writes = "INSERT INTO orders VALUES (1, 100000000000000000001.50); UPDATE orders SET total = total;
                  UPDATE orders SET total = 2; UPDATE orders SET id = 7; DELETE FROM orders; TRUNCATE orders";
    as_role(&writer, writes).await;
    database.execute("BEGIN; INSERT INTO orders VALUES (8, 8); ROLLBACK").await;
    as_role(
        &owner,
        "SELECT outbox.stop_capture('orders'); INSERT INTO orders VALUES (9, 9); TRUNCATE orders",
    )
    .await;
    assert_eq!(
        lines(&database).await,
        [
            r#"orders.inserted orders:1 {"before": null, "after": {"id": 1, "total": 100000000000000000001.50}}"#,
            r#"orders.updated orders:1 {"before": {"id": 1, "total": 100000000000000000001.50}, "after": {"id": 1, "total": 2}}"#,
            r#"orders.deleted orders:1 {"before": {"id": 1, "total": 2}, "after": null}"#,
            r#"orders.inserted orders:7 {"before": null, "after": {"id": 7, "total": 2}}"#,
            r#"orders.deleted orders:7 {"before": {"id": 7, "total": 2}, "after": null}"#,
            r#"orders.truncated orders {"before": null, "after": null}"#,
        ]
    );
}

#[tokio::test]
async fn partitions_copy_chosen_columns_and_a_composite_key() {
    let database = Database::new().await;
    database
        .execute(
            r#"CREATE TABLE stock ("Shop's id" text, at timestamptz, cost int, count int, PRIMARY KEY (at, "Shop's id")) PARTITION BY RANGE (at);
               CREATE TABLE old PARTITION OF stock FOR VALUES FROM (MINVALUE) TO ('2026-01-01 00:00Z');
               SELECT outbox.capture('stock', columns => '{count}');
               CREATE TABLE new PARTITION OF stock DEFAULT"#,
        )
        .await;
    let mut copy = database.pool.copy_in_raw("COPY stock FROM STDIN").await.unwrap();
    copy.send("서울\t2025-06-01 00:00Z\t5\t1\n".as_bytes()).await.unwrap();
    copy.finish().await.unwrap();
    database
        .execute(
            "SET LOCAL TimeZone = 'Asia/Seoul'; UPDATE stock SET cost = 6; UPDATE old SET count = 2;
             UPDATE stock SET at = '2026-06-01 00:00Z'; TRUNCATE old",
        )
        .await;

    let events = events(&database).await;
    let told = Vec::from_iter(
        events.iter().map(|event| format!("{} {}", event.event_type, event.key.as_ref().unwrap())),
    );
    assert_eq!(
        told,
        [
            "stock.inserted stock:2025-06-01T00:00:00+00:00:서울",
            "stock.updated stock:2025-06-01T00:00:00+00:00:서울",
            "stock.deleted stock:2025-06-01T00:00:00+00:00:서울",
            "stock.inserted stock:2026-06-01T00:00:00+00:00:서울",
            "stock.truncated stock",
        ]
    );
    assert_eq!(
        events[1].json()["after"],
        json!({ "Shop's id": "서울", "at": "2025-06-01T00:00:00+00:00", "count": 2 })
    );
    assert_eq!(events[4].json()["partition"], "old");
}

#[tokio::test]
async fn a_later_alter_table_never_fails_a_write() {
    let database = captured("(id int PRIMARY KEY, note text)").await;
    let alterations = [
        "ALTER TABLE orders ADD total int DEFAULT 3; INSERT INTO orders VALUES (1)",
        "ALTER TABLE orders DROP note, ALTER total TYPE text; INSERT INTO orders VALUES (2)",
        "ALTER TABLE orders RENAME id TO no; ALTER TABLE orders RENAME TO sales; INSERT INTO sales VALUES (3)",
        "ALTER TABLE sales DROP no; INSERT INTO sales VALUES ('4')",
    ];
    for sql in alterations {
        database.execute(sql).await;
    }
    assert_eq!(
        lines(&database).await,
        [
            r#"orders.inserted orders:1 {"before": null, "after": {"id": 1, "note": null, "total": 3}}"#,
            r#"orders.inserted orders:2 {"before": null, "after": {"id": 2, "total": "3"}}"#,
            r#"orders.inserted orders:3 {"before": null, "after": {"no": 3, "total": "3"}}"#,
            r#"orders.inserted orders {"before": null, "after": {"total": "4"}}"#,
        ]
    );
}

#[tokio::test]
async fn what_breaks_an_events_limits_gives_an_event_that_says_so() {
    let database = captured("(id text PRIMARY KEY, note json)").await;
    database
        .execute(
            r#"INSERT INTO orders VALUES ('big', to_json(repeat('x', 1100000))), ('nul', '"\u0000"'),
                   (repeat('k', 300) || '1', NULL), (repeat('k', 300) || '2', NULL), (E'two\nlines', NULL)"#,
        )
        .await;
    sendoff::outbox::set_payload_limit(&database.pool, 1).await.unwrap();
    database.execute("INSERT INTO orders VALUES ('tiny', NULL)").await;

    let events = events(&database).await;
    assert_eq!(events.len(), 6);
    for (event, id, cause) in
        [(&events[0], "big", "the limit is 1000000"), (&events[1], "nul", "cannot be written as JSON")]
    {
        assert_eq!(event.json()["after"], json!({ "id": id }));
        assert!(event.json()["omitted"].as_str().unwrap().contains(cause), "{event:?}");
        assert_eq!(event.headers["sendoff-omitted"], event.json()["omitted"]);
    }
    assert!(events[2..5].iter().all(|event| event.headers["sendoff-key-changed"] == "true"));
    assert_ne!(events[2].key, events[3].key);
    assert_eq!(events[4].json()["after"]["id"], "two\nlines");
    assert!(events[5].headers["sendoff-omitted"].is_string());
}

#[tokio::test]
async fn a_table_that_cannot_be_captured_is_refused_with_the_reason() {
    let database = captured("(id int PRIMARY KEY)").await;
    database
        .execute("CREATE TABLE bare (a int); CREATE VIEW seen AS SELECT 1; CREATE SCHEMA eu; CREATE TABLE eu.orders (id int PRIMARY KEY)")
        .await;
    for (call, reason) in [
        ("capture('bare')", "it has no primary key"),
        ("capture('seen')", "it is no lasting table"),
        ("capture('outbox.event')", "one of Sendoff's own"),
        ("capture('orders', '{nope}')", "it has no column nope"),
        ("capture('eu.orders')", "another table's events are named orders"),
        ("stop_capture('bare')", "bare is not captured"),
    ] {
        let refusal = database.refusal(&format!("SELECT outbox.{call}")).await;
        assert!(refusal.contains(reason), "{refusal}");
    }
    database
        .execute("SELECT outbox.capture('eu.orders', name => 'eu_orders'); INSERT INTO eu.orders VALUES (1)")
        .await;
    assert_eq!(events(&database).await[0].event_type, "eu_orders.inserted");
}
