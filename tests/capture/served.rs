//! What a running server makes of a capture's trouble.

use serde_json::json;

use super::captured;
use crate::access::fixture::{Browser, add_user};
use crate::alerts::QUICK;
use crate::support::{Hook, Sendoff, eventually};

#[tokio::test]
async fn people_hear_of_a_broken_capture_and_of_its_mending() {
    let (database, hook) = (captured("(id int PRIMARY KEY)").await, Hook::start(200).await);
    let config = format!(
        "{QUICK}[[alerts]]\nkind = 'webhook'\nurl = '{}'\n[[destinations]]\nname = 'all'\nkind = 'sql'\ntypes = ['*']\nstatement = 'SELECT 1'",
        hook.url
    );
    let (configured, sendoff) = (Sendoff::on(&database).config(&config), Sendoff::on(&database));
    let server = configured.serve(&[]).await;
    assert!(sendoff.output(&["captures"]).await.contains("working"));

    database.execute("ALTER TABLE orders DISABLE TRIGGER ALL; INSERT INTO orders VALUES (1)").await;
    let opening = hook.accepts(1).await[0].json();
    assert_eq!(opening["incident_kind"], "capture_broken");
    assert!(
        opening["detail"].as_str().unwrap().contains("CALL outbox.snapshot('public.orders')"),
        "{opening}"
    );
    assert_eq!(sendoff.run(&["captures"]).await.status.code(), Some(1));
    add_user(&server, "ada", "viewer").await;
    let browser = Browser::logged_in(&server, "ada").await;
    eventually("the verdict is red", async || {
        let page = browser.open("/").await.text;
        page.contains("verdict failed") && page.contains("1 captured table has missed changes")
    })
    .await;

    database.execute("CALL outbox.snapshot('orders')").await;
    eventually("the recovery is told", async || {
        hook.accepted().iter().any(|one| one.json()["type"] == "alert.recovery")
    })
    .await;
    assert!(sendoff.output(&["captures"]).await.contains("1 done"));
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
