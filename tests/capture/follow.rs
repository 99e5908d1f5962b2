use super::{events, lines, problems};
use crate::support::Database;

#[tokio::test]
async fn a_home_made_outbox_is_followed_from_its_unsent_rows_on() {
    let database = Database::new().await;
    let writer = database.new_role().await;
    database
        .execute(&format!(
            r#"CREATE TABLE old (no int PRIMARY KEY, kind text, customer int, body text, status text);
               GRANT INSERT ON old TO {writer};
               INSERT INTO old VALUES (3, 'order.paid', 1, '3', 'NEW'), (1, 'order.placed', 1, '1', 'SENT'),
                                      (2, 'order.changed', 1, '{{"z": 1,  "a":2}}', 'NEW')"#
        ))
        .await;
    let follow = "SELECT outbox.follow('old', type => 'kind', key => 'customer', payload => 'body', unsent => $$status = 'NEW'$$)";
    assert_eq!((database.count(follow).await, database.count(follow).await), (2, 0));
    database
        .execute(&format!(
            "SET LOCAL ROLE {writer}; INSERT INTO old VALUES (4, 'order.sent', NULL, '4', 'NEW')"
        ))
        .await;
    database.execute("UPDATE old SET status = 'SENT'; DELETE FROM old").await;
    assert_eq!(
        lines(&database).await,
        [r#"order.changed 1 {"z": 1,  "a":2}"#, "order.paid 1 3", "order.sent  4"]
    );

    database
        .execute("INSERT INTO old VALUES (5, 'Order Paid', 1, 'not JSON', 'NEW'), (6, NULL, 1, NULL, 'NEW')")
        .await;
    let events = events(&database).await;
    assert_eq!([&events[3].event_type, &events[4].event_type], ["Order_Paid", "old.unreadable"]);
    assert_eq!(events[3].json()["text"], "not JSON");
    assert!(events[3].headers["sendoff-omitted"].as_str().unwrap().starts_with("The row cannot be read"));
}

#[tokio::test]
async fn a_debezium_table_keeps_its_ids_though_its_rows_are_deleted_at_once() {
    let database = Database::new().await;
    database
        .execute(
            "CREATE TABLE outboxevent (id uuid PRIMARY KEY, aggregateid text, type text, payload jsonb);
             SELECT outbox.follow('outboxevent', type => 'type', key => 'aggregateid', payload => 'payload', id => 'id')",
        )
        .await;
    let id = "0194f3a2-7c1e-7d40-9b55-3f0c2e6a8d11";
    for _ in 0..2 {
        database.execute(&format!("INSERT INTO outboxevent VALUES ('{id}', '42', 'OrderCreated', '{{}}'); DELETE FROM outboxevent")).await;
    }
    assert_eq!(lines(&database).await, ["OrderCreated 42 {}"]);
    assert_eq!(database.texts("SELECT id::text FROM outbox.event").await, [id]);
}

#[tokio::test]
async fn a_column_of_the_wrong_type_is_refused() {
    let database = Database::new().await;
    database.execute("CREATE TABLE old (no bigint PRIMARY KEY, kind text, body text, lob oid)").await;
    for (columns, reason) in [
        ("'body', id => 'no'", "no is of type bigint, and an event's id must be a UUID"),
        ("'lob'", "lob holds the numbers of large objects"),
        ("'no'", "a payload must be json, jsonb, text or bytea"),
        ("'nope'", "it has no column nope"),
    ] {
        let refusal =
            database.refusal(&format!("SELECT outbox.follow('old', 'kind', NULL, {columns})")).await;
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[tokio::test]
async fn following_again_sends_only_the_rows_that_were_missed() {
    for key in ["PRIMARY KEY", ""] {
        let database = Database::new().await;
        database
            .execute(&format!(
                "CREATE TABLE old (no int {key}, kind text DEFAULT 'ping', body json DEFAULT '1')"
            ))
            .await;
        let add = async |no: usize| {
            let no = if key.is_empty() { 0 } else { no };
            database.execute(&format!("INSERT INTO old VALUES ({no})")).await;
        };
        let follow = "SELECT outbox.follow('old', 'kind', NULL, 'body', unsent => 'true', order_by => 'no')";
        add(1).await;
        add(2).await;
        assert_eq!(database.count(follow).await, 2);
        database.execute("SELECT outbox.stop_capture('old')").await;
        add(3).await;
        assert_eq!(database.count(follow).await, 1);

        database.execute("ALTER TABLE old DISABLE TRIGGER ALL").await;
        add(4).await;
        assert!(problems(&database).await[0].contains("call outbox.follow again"));
        assert_eq!(database.count(follow).await, 1);
        assert_eq!(problems(&database).await, [""; 0]);

        // A new row that equals an old one is a new event.
        database.execute("DELETE FROM old").await;
        add(1).await;
        assert_eq!(events(&database).await.len(), 5);
    }
}

#[tokio::test]
async fn a_missed_row_says_that_it_may_follow_a_later_one_of_its_key() {
    let database = Database::new().await;
    let follow = "SELECT outbox.follow('old', 'kind', 'kind', 'no', unsent => $$no = '1'$$)";
    database
        .execute(&format!(
            "CREATE TABLE old (no text PRIMARY KEY, kind text DEFAULT 'ping'); {follow};
             ALTER TABLE old DISABLE TRIGGER ALL; INSERT INTO old VALUES (1); ALTER TABLE old ENABLE TRIGGER ALL"
        ))
        .await;
    database.execute("INSERT INTO old VALUES (2)").await;
    database.execute(follow).await;
    database.execute("SET LOCAL session_replication_role = replica; INSERT INTO old VALUES (3)").await;
    let marks = events(&database)
        .await
        .into_iter()
        .map(|one| (one.payload, one.headers["sendoff-out-of-order"] == "true"));
    assert_eq!(
        Vec::from_iter(marks),
        [("2".to_owned(), false), ("1".to_owned(), true), ("3".to_owned(), false)]
    );
}
