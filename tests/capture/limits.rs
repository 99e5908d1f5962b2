//! Rows that do not fit an event.

use serde_json::json;

use super::{captured, events};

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
async fn an_update_of_a_large_row_leaves_out_of_before_what_has_not_changed() {
    let database = captured("(id int PRIMARY KEY, status text, scan bytea)").await;
    database
        .execute("INSERT INTO orders VALUES (1, 'new', repeat('x', 260000)::bytea); UPDATE orders SET status = 'signed'")
        .await;
    let events = events(&database).await;
    assert_eq!(events[1].headers, json!({ "sendoff-before-shortened": "true" }));
    assert_eq!(events[1].json()["before"], json!({ "id": 1, "status": "new" }));
    assert_eq!(events[1].json()["after"]["scan"], events[0].json()["after"]["scan"]);
}
