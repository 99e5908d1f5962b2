use super::{events, lines};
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
