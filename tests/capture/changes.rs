use serde_json::json;
use sqlx::postgres::PgPoolCopyExt;

use super::{captured, events, lines, problems, told};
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
                  UPDATE orders SET total = 2; UPDATE orders SET id = 7; DELETE FROM orders;
                  INSERT INTO orders VALUES (3, 4); TRUNCATE orders";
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
            r#"orders.inserted orders:3 {"before": null, "after": {"id": 3, "total": 4}}"#,
            r#"orders.deleted orders:3 {"before": {"id": 3, "total": 4}, "after": null}"#,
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
             UPDATE stock SET at = '2026-06-01 00:00Z'; TRUNCATE stock",
        )
        .await;

    let events = events(&database).await;
    assert_eq!(
        told(&database).await,
        [
            "stock.inserted stock:2025-06-01T00:00:00+00:00:서울",
            "stock.updated stock:2025-06-01T00:00:00+00:00:서울",
            "stock.deleted stock:2025-06-01T00:00:00+00:00:서울",
            "stock.inserted stock:2026-06-01T00:00:00+00:00:서울",
            "stock.deleted stock:2026-06-01T00:00:00+00:00:서울",
        ]
    );
    assert_eq!(
        events[1].json()["after"],
        json!({ "Shop's id": "서울", "at": "2025-06-01T00:00:00+00:00", "count": 2 })
    );
    assert_eq!(events[4].json()["before"], events[3].json()["after"]);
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
        ("capture('orders', without => '{nope}')", "it has no column nope"),
        ("capture('orders', without => '{id}')", "cannot be left out"),
        ("capture('orders', operations => '{truncate}')", "some of insert, update and delete"),
        ("capture('orders', operations => '{}')", "some of insert, update and delete"),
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

#[tokio::test]
async fn composite_keys_never_collide() {
    let database = captured("(a text, b text, PRIMARY KEY (a, b))").await;
    database.execute(r"INSERT INTO orders VALUES ('x:y', 'z'), ('x', 'y:z'), ('x\', 'y:z')").await;
    assert_eq!(
        told(&database).await,
        [r"orders.inserted orders:x\:y:z", "orders.inserted orders:x:y:z", r"orders.inserted orders:x\\:y:z"]
    );
}

#[tokio::test]
async fn a_session_in_the_replica_role_is_captured_too() {
    let database = captured("(id int PRIMARY KEY)").await;
    database
        .execute(
            "SET LOCAL session_replication_role = replica; INSERT INTO orders VALUES (1); TRUNCATE orders",
        )
        .await;
    assert_eq!(told(&database).await, ["orders.inserted orders:1", "orders.deleted orders:1"]);
}

#[tokio::test]
async fn a_transaction_that_is_older_than_the_capture_is_captured() {
    let database = Database::new().await;
    database.execute("CREATE TABLE orders (id int PRIMARY KEY)").await;
    let mut old = database.pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1").await.unwrap();
    database.execute("SELECT outbox.capture('orders')").await;
    sqlx::query("INSERT INTO orders VALUES (1)").execute(&mut *old).await.unwrap();
    old.commit().await.unwrap();
    assert_eq!(told(&database).await, ["orders.inserted orders:1"]);
    assert_eq!(problems(&database).await, [""; 0]);
}

#[tokio::test]
async fn a_role_that_cannot_write_the_table_cannot_make_its_events() {
    let database = captured("(id int PRIMARY KEY)").await;
    let reader = database.new_role().await;
    database.execute(&format!("GRANT USAGE ON SCHEMA outbox TO {reader}")).await;
    let call = |table: &str| {
        format!(
            r#"SET LOCAL ROLE {reader}; CREATE TEMP TABLE own ON COMMIT DROP AS SELECT 1;
               SELECT outbox.capture_row('orders', '{{id}}', '{{}}', '{{insert}}', false, '{table}'::regclass, NULL, NULL, NULL, '{{"id": 1}}')"#
        )
    };
    assert!(database.refusal(&call("orders")).await.contains("Only the triggers"));
    database.execute(&call("own")).await;
    assert_eq!(told(&database).await, [""; 0]);
}
