use serde_json::json;

use super::fixture::add_token;
use crate::support::{Database, Sendoff, Server, eventually};

#[tokio::test]
async fn token_in_use_is_refused_once_it_expires() {
    let database = Database::empty().await;
    let (server, sendoff) = (Server::mileage(&database).await, Sendoff::on(&database));
    let secret = sendoff.output(&["tokens", "create", "ci", "--role", "viewer", "--expires-in", "90d"]).await;
    let client = server.with_token(Some(secret.trim()));
    assert_eq!(client.get("me").await.status, 200);
    let days = "SELECT round(extract(epoch FROM expires_at - created_at) / 86400)::bigint FROM outbox.token WHERE name = 'ci'";
    assert_eq!(database.count(days).await, 90);
    assert!(server.items("audit").await[0]["target"].as_str().unwrap().contains(", until "));

    database.execute("UPDATE outbox.token SET expires_at = now() WHERE name = 'ci'").await;
    eventually("it is refused", async || client.get("me").await.status == 401).await;
    assert_eq!(client.get("me").await.status, 401);
    assert!(sendoff.output(&["tokens", "list"]).await.contains("Expired"));
}

#[tokio::test]
async fn expiry_must_lie_ahead() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    let create = async |at: &str| {
        server.post("tokens", json!({ "name": "ci", "role": "viewer", "expires_at": at })).await
    };
    for at in ["2020-01-01T00:00:00Z", "9999-01-01T00:00:00Z"] {
        assert!(create(at).await.problem(422).contains("next 100 years"));
    }
    assert_eq!(create("2099-01-01T09:00:00+09:00").await.json["expires_at"], "2099-01-01T00:00:00Z");
}

#[tokio::test]
async fn list_marks_the_tokens_that_are_long_unused() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    for name in ["never", "once", "lately"] {
        add_token(&server, name, "viewer").await;
    }
    database
        .execute(
            "UPDATE outbox.token
             SET created_at = now() - interval '200 days 2 hours',
                 last_used_at = now() - CASE name WHEN 'once' THEN interval '91 days 2 hours' WHEN 'never' THEN NULL ELSE '89 days' END",
        )
        .await;
    let page = server.request(reqwest::Method::GET, "/access").send().await.unwrap().text().await.unwrap();
    for text in [Sendoff::on(&database).output(&["tokens", "list"]).await, page] {
        let notes =
            Vec::from_iter(text.split("Unused for ").skip(1).filter_map(|rest| rest.split(' ').next()));
        assert_eq!(notes, ["91", "200"]);
    }
}
