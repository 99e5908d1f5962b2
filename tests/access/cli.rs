use nix::unistd::{Uid, User};
use serde_json::{Value, json};

use super::fixture::{Browser, PASSWORD};
use crate::support::{Database, Sendoff, Server};

/// A server on which the first `count` deliveries are FAILED, for a payload that mileage cannot read.
async fn with_failures(database: &Database, count: i64) -> Server {
    let server = Server::mileage(database).await;
    database
        .execute(&format!(
            "SELECT outbox.enqueue('member.signed_up', 'k' || n, '[]') FROM generate_series(1, {count}) n"
        ))
        .await;
    assert_eq!(server.settled().await, (0, count));
    server
}

async fn json_of(sendoff: &Sendoff, arguments: &[&str]) -> Value {
    serde_json::from_str(&sendoff.output(&[arguments, &["--json"]].concat()).await).unwrap()
}

#[tokio::test]
async fn status_list_and_show_tell_what_the_api_does() {
    let database = Database::empty().await;
    let server = with_failures(&database, 3).await;
    let sendoff = Sendoff::on(&database);
    assert_eq!(json_of(&sendoff, &["status"]).await["stats"], server.get("stats").await.json);
    assert_eq!(json_of(&sendoff, &["show", "2"]).await, server.get("deliveries/2").await.json);
    let list = ["list", "--status", "failed", "--limit", "2"];
    assert_eq!(json_of(&sendoff, &list).await, server.get("deliveries?status=FAILED&limit=2").await.json);

    assert!(sendoff.output(&["status"]).await.starts_with("3 FAILED, 0 PENDING"));
    assert!(sendoff.output(&list).await.ends_with("--cursor 2\n"));
    assert_eq!(sendoff.output(&["list", "--key", "k1"]).await.lines().count(), 2);
    assert!(sendoff.complaint(&["show", "9"]).await.contains('9'));
}

#[tokio::test]
async fn times_are_printed_in_the_zone_of_tz_and_json_stays_in_utc() {
    let database = Database::empty().await;
    let _server = Server::mileage(&database).await;
    database.execute("UPDATE outbox.token SET expires_at = '2099-07-01 00:00Z'").await;
    for (zone, shown) in [
        ("Asia/Seoul", "2099-07-01T09:00:00+09:00"),
        ("America/New_York", "T20:00:00-04:00"),
        ("UTC", "T00:00:00Z"),
    ] {
        let sendoff = Sendoff::on(&database).env("TZ", zone);
        assert!(sendoff.output(&["tokens", "list"]).await.contains(shown), "{zone}");
        assert_eq!(
            json_of(&sendoff, &["tokens", "list"]).await["items"][0]["expires_at"],
            "2099-07-01T00:00:00Z"
        );
    }
}

#[tokio::test]
async fn actions_are_audited_as_the_operating_systems_user() {
    let database = Database::empty().await;
    let server = with_failures(&database, 2).await;
    let sendoff = Sendoff::on(&database);
    sendoff.output(&["pause", "mileage"]).await;
    sendoff.output(&["discard", "2", "--reason", "a test order"]).await;
    let mixed = sendoff.run(&["retry", "2", "1"]).await;
    assert_eq!(
        mixed.stdout,
        "Delivery 2 is DISCARDED, so it cannot be retried.\nDelivery 1 is back in the queue.\n"
    );
    assert_eq!(mixed.status.code(), Some(1));
    assert_eq!(server.get("deliveries/1").await.json["wait"]["reason"], "paused");
    sendoff.output(&["resume", "mileage"]).await;

    let me = format!("cli:{}", User::from_uid(Uid::current()).unwrap().unwrap().name);
    let log = server.items("audit").await;
    assert!(log.iter().all(|entry| entry["actor"] == me));
    let actions: Vec<_> = log.iter().rev().map(|entry| &entry["action"]).collect();
    assert_eq!(actions, ["destination.pause", "delivery.discard", "delivery.retry", "destination.resume"]);
    assert_eq!(log[2]["reason"], "a test order");
}

#[tokio::test]
async fn filter_is_counted_first_and_then_replayed_with_progress() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    database.execute("ALTER TABLE mileage.entry ADD CONSTRAINT broken CHECK (false)").await;
    for n in 0..8 {
        server.sign_up(&format!("member{n}@example.com")).await;
    }
    database.execute("SELECT outbox.enqueue('member.signed_up', 'unreadable', '[]')").await;
    assert_eq!(server.settled().await, (0, 9));
    database.execute("ALTER TABLE mileage.entry DROP CONSTRAINT broken").await;

    let sendoff = Sendoff::on(&database);
    assert!(sendoff.complaint(&["retry", "--yes"]).await.contains("Give ids"));
    assert!(
        sendoff.complaint(&["retry", "--status", "failed", "--key", "", "--yes"]).await.contains("empty")
    );
    assert_eq!(sendoff.run(&["retry", "1", "--key", "unreadable"]).await.status.code(), Some(2));
    let counted = sendoff.run(&["retry", "--error", "broken"]).await;
    assert!(counted.stdout.starts_with("Matching: 8.") && counted.stderr.contains("--yes"), "{counted:?}");
    assert_eq!(server.settled().await, (0, 9));

    let progress = sendoff.output(&["retry", "--error", "broken", "--yes"]).await;
    assert!(progress.ends_with("(done): 8 of 8 done, 0 failed again, 0 skipped\n"), "{progress}");
    assert!(sendoff.complaint(&["retry", "--status", "failed", "--yes"]).await.contains("sendoff show 9"));
    sendoff.output(&["discard", "--key", "unreadable", "--reason", "a test", "--yes"]).await;
    assert_eq!(server.settled().await, (8, 0));
}

#[tokio::test]
async fn stored_text_sends_no_escape_code_to_the_terminal() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    let (key, payload) = ("\u{202e}김", "[\"\u{9b}31m\u{7f}\",\r\n1]");
    let enqueue = sqlx::query("SELECT outbox.enqueue('member.signed_up', $1, $2)").bind(key).bind(payload);
    enqueue.execute(&database.pool).await.unwrap();
    server.settled().await;
    let sendoff = Sendoff::on(&database);
    sendoff.output(&["discard", "1", "--reason", "\u{1b}]0;title\u{7}"]).await;

    for arguments in [&["list"][..], &["show", "1"], &["list", "--json"], &["show", "1", "--json"]] {
        let output = sendoff.output(arguments).await;
        assert!(output.contains("\\u202e김"), "{output:?}");
        assert!(!output.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'), "{output:?}");
    }
    assert!(sendoff.output(&["show", "1"]).await.contains("\\u001b]0;title"));
    let detail = json_of(&sendoff, &["show", "1"]).await;
    assert_eq!([&detail["key"], &detail["payload"]], [key, payload]);
}

#[tokio::test]
async fn users_and_tokens_are_managed_with_no_password_in_an_argument() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    let sendoff = Sendoff::on(&database);
    let added = json_of(&sendoff, &["users", "add", "ada", "--role", "admin"]).await;
    assert!(
        Browser::new(&server).log_in("ada", added["password"].as_str().unwrap()).await.session().is_some()
    );

    let piped = Sendoff::on(&database).stdin(&format!("{PASSWORD}\r\n"));
    assert!(!piped.output(&["users", "reset-password", "ada", "--password-stdin"]).await.contains(PASSWORD));
    Browser::logged_in(&server, "ada").await;
    piped.output(&["users", "add", "bob", "--role", "operator", "--password-stdin"]).await;
    sendoff.output(&["users", "set-role", "bob", "--role", "viewer", "--sees-data"]).await;
    assert!(sendoff.output(&["users", "list"]).await.contains("bob   viewer with data"));
    sendoff.output(&["users", "remove", "bob"]).await;
    assert!(sendoff.complaint(&["users", "remove", "ada"]).await.contains("last admin"));
    assert_eq!(json_of(&sendoff, &["users", "list"]).await, server.get("users").await.json);

    let secret = sendoff.output(&["tokens", "create", "ci", "--role", "viewer"]).await;
    let me = server.with_token(Some(secret.trim())).get("me").await.json;
    assert_eq!(me, json!({ "name": "token:ci", "role": "viewer", "sees_data": false }));
    sendoff.output(&["tokens", "revoke", "ci"]).await;
    assert_eq!(sendoff.output(&["tokens", "list"]).await.lines().count(), 2);
}

#[tokio::test]
async fn data_directory_is_used_running_or_stopped_and_never_made() {
    let sendoff = Sendoff::new();
    let status = ["status", "--data-dir", "data"];
    assert!(sendoff.complaint(&status).await.contains("holds no database"));
    assert!(!sendoff.path("data").exists());

    let server = sendoff.serve(&["--demo", "--data-dir", "data"]).await;
    server.sign_up("ada@example.com").await;
    server.settled().await;
    assert!(sendoff.output(&status).await.contains("1 SUCCESS"));
    server.stop().await;
    assert!(sendoff.output(&status).await.contains("no relay"));
    assert!(!sendoff.path("data/postgres/postmaster.pid").exists());
}

#[tokio::test]
async fn database_without_the_schema_is_left_alone() {
    let database = Database::empty().await;
    assert!(Sendoff::on(&database).complaint(&["status"]).await.contains("sendoff migrate"));
}
