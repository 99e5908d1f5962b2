use super::{assert_copy_is_equal, captured, events, lines, problems};
use crate::support::Database;

#[tokio::test]
async fn rows_that_come_back_after_a_truncation_are_in_the_copy() {
    for key in ["PRIMARY KEY", "PRIMARY KEY DEFERRABLE"] {
        let database = captured(&format!("(id int {key}, price int)")).await;
        database.execute("INSERT INTO orders SELECT n, 0 FROM generate_series(1, 60) n").await;
        database
            .execute(
                "INSERT INTO orders VALUES (99, 0); TRUNCATE orders; INSERT INTO orders SELECT n, 1 FROM generate_series(1, 50) n",
            )
            .await;
        assert_copy_is_equal(&database, "orders", key).await;
        assert_eq!(problems(&database).await, [""; 0]);
    }
}

#[tokio::test]
async fn each_row_of_nested_and_later_partitions_is_deleted_once() {
    let database = Database::new().await;
    database
        .execute(
            "CREATE TABLE orders (id int PRIMARY KEY) PARTITION BY RANGE (id);
             CREATE TABLE low PARTITION OF orders FOR VALUES FROM (0) TO (10) PARTITION BY RANGE (id);
             CREATE TABLE lowest PARTITION OF low FOR VALUES FROM (0) TO (5);
             SELECT outbox.capture('orders');
             CREATE TABLE lower PARTITION OF low DEFAULT; CREATE TABLE high PARTITION OF orders DEFAULT",
        )
        .await;
    database.execute("INSERT INTO orders VALUES (1), (6), (11); TRUNCATE orders").await;
    assert_eq!(events(&database).await.len(), 6);
    assert_eq!(problems(&database).await, [""; 0]);

    // The check has given the new partitions their triggers.
    database.execute("INSERT INTO orders VALUES (1), (6), (11); TRUNCATE high; DROP TABLE high").await;
    assert_copy_is_equal(&database, "orders", "").await;
    assert_eq!(problems(&database).await, [""; 0]);
}

#[tokio::test]
async fn sendoffs_owner_may_read_only_the_columns_that_it_sends() {
    let database = Database::new().await;
    let [own, app] = [database.new_role().await, database.new_role().await];
    database
        .execute(&format!("DROP SCHEMA outbox CASCADE; ALTER DATABASE {} OWNER TO {own}", database.name))
        .await;
    let pool = sqlx::PgPool::connect(&database.url_for(&own)).await.unwrap();
    sendoff::outbox::migrate(&pool).await.unwrap();
    database
        .execute(&format!(
            "CREATE SCHEMA app AUTHORIZATION {app} CREATE TABLE users (id int PRIMARY KEY, hash text);
             INSERT INTO app.users VALUES (1, 'secret'); SELECT outbox.capture('app.users', without => '{{hash}}')"
        ))
        .await;
    database.execute(&format!("SET LOCAL ROLE {app}; TRUNCATE app.users")).await;
    assert_eq!(lines(&database).await, [r#"users.deleted users:1 {"before": {"id": 1}, "after": null}"#]);
    let refusal = database.refusal(&format!("SET LOCAL ROLE {own}; SELECT hash FROM app.users")).await;
    assert!(refusal.contains("permission denied"), "{refusal}");
}

#[tokio::test]
async fn a_test_cleaner_may_truncate_the_table_along_with_the_events() {
    let database = captured("(id int PRIMARY KEY)").await;
    database.execute("INSERT INTO orders VALUES (1)").await;
    database.execute("TRUNCATE orders, outbox.event, outbox.log").await;
    assert_eq!(database.count("SELECT count(*) FROM outbox.log").await, 0);
}

#[tokio::test]
async fn a_new_owner_can_make_partitions() {
    let database = captured("(id int PRIMARY KEY) PARTITION BY LIST (id)").await;
    let heir = database.new_role().await;
    database
        .execute(&format!("ALTER TABLE orders OWNER TO {heir}; GRANT CREATE ON SCHEMA public TO {heir}"))
        .await;
    assert_eq!(problems(&database).await, [""; 0]);
    database.execute(&format!("SET LOCAL ROLE {heir}; CREATE TABLE rest PARTITION OF orders DEFAULT; INSERT INTO orders VALUES (1)")).await;
    assert_eq!(events(&database).await.len(), 1);
}
