//! A row's events come in the order of its changes, whatever else the statement sets off.

use super::{assert_copy_is_equal, captured, events, told};

#[tokio::test]
async fn a_trigger_that_updates_the_new_row_comes_after_the_insert() {
    let database = captured("(id int PRIMARY KEY, number text)").await;
    database
        .execute(
            r#"CREATE FUNCTION numbered() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                   UPDATE orders SET number = 'INV-' || id WHERE id = NEW.id; RETURN NULL; END $$;
               CREATE TRIGGER "SetNumber" AFTER INSERT ON orders FOR EACH ROW EXECUTE FUNCTION numbered();
               INSERT INTO orders (id) VALUES (1)"#,
        )
        .await;
    assert_eq!(told(&database).await, ["orders.inserted orders:1", "orders.updated orders:1"]);
    assert_eq!(events(&database).await[1].json()["after"]["number"], "INV-1");
}

#[tokio::test]
async fn a_trigger_that_updates_a_later_row_of_the_statement_has_the_last_word() {
    let database = captured("(id int PRIMARY KEY, parent int, status text, open_children int)").await;
    database
        .execute(
            "CREATE FUNCTION roll_up() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                 UPDATE orders SET open_children = open_children - 1 WHERE id = NEW.parent; RETURN NULL; END $$;
             CREATE TRIGGER roll_up AFTER UPDATE OF status ON orders FOR EACH ROW EXECUTE FUNCTION roll_up();
             INSERT INTO orders VALUES (2, 1, 'open', 0), (1, NULL, 'open', 1); UPDATE orders SET status = 'done'",
        )
        .await;
    assert_copy_is_equal(&database, "orders", "").await;
}

#[tokio::test]
async fn a_deferrable_key_gets_one_event_for_what_the_transaction_made_of_it() {
    let database = captured("(pos int PRIMARY KEY DEFERRABLE, step text)").await;
    database.execute("INSERT INTO orders VALUES (1, 'a'), (2, 'b')").await;
    database
        .execute(
            "SET CONSTRAINTS ALL IMMEDIATE; UPDATE orders SET pos = pos + 1;
             INSERT INTO orders VALUES (9, 'c'); DELETE FROM orders WHERE pos = 9",
        )
        .await;
    assert_eq!(
        told(&database).await[2..],
        ["orders.deleted orders:1", "orders.updated orders:2", "orders.inserted orders:3"]
    );
    assert_copy_is_equal(&database, "orders", "").await;
    assert_eq!(database.count("SELECT count(*) FROM outbox.staged_change").await, 0);
}

#[tokio::test]
async fn serializable_writers_of_a_deferrable_key_do_not_fail_each_other() {
    let database = captured("(id int PRIMARY KEY DEFERRABLE)").await;
    let mut writers = Vec::new();
    for _ in 0..3 {
        writers.push(database.pool.begin_with("BEGIN ISOLATION LEVEL SERIALIZABLE").await.unwrap());
    }
    for id in 0..6 {
        let insert = format!("INSERT INTO orders VALUES ({id}); SET CONSTRAINTS ALL IMMEDIATE");
        sqlx::raw_sql(sqlx::AssertSqlSafe(insert)).execute(&mut *writers[id % 3]).await.unwrap();
    }
    for writer in writers {
        writer.commit().await.unwrap();
    }
    database.execute("INSERT INTO orders VALUES (7), (8); RESET ALL; DELETE FROM orders WHERE id = 7").await;
    assert_copy_is_equal(&database, "orders", "").await;
}
