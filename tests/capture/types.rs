//! Columns whose JSON is more than their stored value.

use serde_json::{Value, json};

use super::{assert_copy_is_equal, captured, events, has_virtual_columns, problems};
use crate::support::Database;

/// A type whose cast to JSON tells who ran it, and fails for one value.
const MOOD: &str = "
    CREATE TYPE mood AS ENUM ('good', 'bad');
    CREATE FUNCTION as_json(mood) RETURNS json LANGUAGE plpgsql AS $$ BEGIN
        PERFORM nextval('public.casts');
        ASSERT $1::text = 'good';
        RETURN to_json(current_user::text);
    END $$;
    CREATE SEQUENCE casts;
    GRANT ALL ON casts TO PUBLIC;
    CREATE CAST (mood AS json) WITH FUNCTION as_json;
    CREATE TABLE orders (id int PRIMARY KEY, mood mood, note text);
    GRANT ALL ON orders TO PUBLIC";
const CASTS: &str = "SELECT coalesce(pg_sequence_last_value('casts'), 0)";

#[tokio::test]
async fn a_types_own_cast_runs_as_the_writer_and_cannot_fail_the_write() {
    let database = Database::new().await;
    let writer = database.new_role().await;
    database.execute(&format!("{MOOD}; SELECT outbox.capture('orders')")).await;
    database
        .execute(&format!("SET LOCAL ROLE {writer}; INSERT INTO orders VALUES (1, 'good'), (2, 'bad')"))
        .await;
    let casts = database.count(CASTS).await;
    database.execute("TRUNCATE orders").await;

    let rows = events(&database).await.into_iter().map(|event| event.json());
    let moods = rows.map(|payload| json!([payload["before"]["mood"], payload["after"]["mood"]]));
    assert_eq!(
        Value::from_iter(moods),
        json!([[null, writer], [null, "bad"], ["good", null], ["bad", null]])
    );
    assert_eq!(database.count(CASTS).await, casts);
}

#[tokio::test]
async fn a_column_that_is_not_chosen_is_not_converted() {
    let database = Database::new().await;
    database.execute(&format!("{MOOD}; SELECT outbox.capture('orders', '{{note}}')")).await;
    database.execute("INSERT INTO orders VALUES (1, 'good', 'a'); UPDATE orders SET note = 'b'").await;
    database.execute("CALL outbox.snapshot('orders')").await;
    assert_eq!((events(&database).await.len(), database.count(CASTS).await), (3, 0));
}

/// Before PostgreSQL 18 a generated column is always stored.
#[tokio::test]
async fn a_generated_column_is_sent_with_its_value() {
    let kind = if has_virtual_columns(&Database::empty().await).await { "VIRTUAL" } else { "STORED" };
    let table = format!(
        "(id int PRIMARY KEY, qty int, price int, each int GENERATED ALWAYS AS (price / qty) {kind})"
    );
    let database = captured(&table).await;
    database.execute("INSERT INTO orders VALUES (1, 2, 10); UPDATE orders SET qty = 5").await;
    let update = events(&database).await[1].json();
    assert_eq!([&update["before"]["each"], &update["after"]["each"]], [5, 2]);

    if kind == "VIRTUAL" {
        database.execute("INSERT INTO orders VALUES (2, 0, 10); UPDATE orders SET qty = 1").await;
        assert!(problems(&database).await[0].contains("virtual columns cannot be computed"));
        database.execute("CALL outbox.snapshot('orders')").await;
    }
    assert_eq!(problems(&database).await, [""; 0]);
    assert_copy_is_equal(&database, "orders", "").await;

    if kind == "VIRTUAL" {
        let database = captured("(id int PRIMARY KEY)").await;
        database.execute("ALTER TABLE orders ADD share int GENERATED ALWAYS AS (1 / id) VIRTUAL").await;
        assert_eq!(problems(&database).await, [""; 0]);
        database.execute("INSERT INTO orders VALUES (0)").await;
        assert!(problems(&database).await[0].contains("virtual columns cannot be computed"));
    }
}
