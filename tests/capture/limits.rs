//! Rows that do not fit an event.

use serde_json::json;

use super::{captured, events};
use crate::support::{Hook, Sendoff, eventually};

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

#[tokio::test]
async fn an_event_that_lacks_its_data_is_failed_until_it_is_amended() {
    let (database, hook) = (captured("(id int PRIMARY KEY, note text)").await, Hook::start(200).await);
    let destination = |name: &str, rest: &str| {
        format!(
            "[[destinations]]\nname = '{name}'\nkind = 'webhook'\ntypes = ['*']\nurl = '{}'\n{rest}\n",
            hook.url
        )
    };
    let config = destination("all", "") + &destination("some", "filter = 'payload.after.note is defined'");
    let server = Sendoff::on(&database).config(&config).serve(&[]).await;
    database.execute("INSERT INTO orders VALUES (1, repeat('x', 1100000))").await;

    eventually("both fail", async || server.items("deliveries?status=FAILED").await.len() == 2).await;
    assert!(hook.accepted().is_empty());
    for delivery in server.items("deliveries?status=FAILED").await {
        let error = delivery["last_error"].as_str().unwrap();
        assert!(error.contains("lacks its data") && error.contains("the limit is 1000000"), "{error}");
        let amendment =
            json!({ "payload": r#"{"after": {"id": 1, "note": "short"}}"#, "reason": "shortened" });
        let answer = server
            .post(&format!("deliveries/{}/amend", delivery["id"].to_string().trim_matches('"')), amendment)
            .await;
        assert!(answer.status < 300, "{}", answer.json);
    }
    for request in hook.accepts(2).await {
        assert_eq!(request.json()["after"]["note"], "short");
    }
}
