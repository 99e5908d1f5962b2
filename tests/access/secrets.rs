use serde_json::json;

use super::fixture::{Browser, PASSWORD, Seen, add_user};
use crate::support::{Database, Sendoff};

/// Every row of the outbox's schema, as text.
const DUMP: &str = "SELECT string_agg(query_to_xml(format('SELECT t::text FROM outbox.%I t', tablename), false, false, '')::text, '')
                    FROM pg_tables WHERE schemaname = 'outbox'";

#[tokio::test]
async fn no_secret_reaches_the_log_a_later_answer_or_the_database() {
    let database = Database::empty().await;
    let server = Sendoff::on(&database).env("RUST_LOG", "debug").serve(&[]).await;
    let code = server.setup_link().await.split_once("code=").unwrap().1.to_owned();
    let mut browser = Browser::new(&server);
    let mut answers =
        vec![browser.submit("set-up", &[("code", &code), ("name", "ada"), ("password", PASSWORD)]).await];
    let created = server.post("tokens", json!({ "name": "ci", "role": "viewer" })).await;
    let token = created.json["secret"].as_str().unwrap();
    assert_eq!(server.with_token(Some(token)).get("me").await.status, 200);
    add_user(&server, "bob", "viewer").await;

    answers.push(browser.log_in("ada", "a-mistyped-password").await);
    browser.log_in("password-typed-as-name", "ada").await;
    answers.push(
        browser.submit("add-user", &[("name", "bob"), ("password", PASSWORD), ("role", "admin")]).await,
    );
    answers.push(browser.submit("change-password", &[("current", PASSWORD), ("new", "too-short")]).await);
    let unquoted = server
        .post("users", json!({ "name": "eve", "role": "admin", "password": 314_159_265_358_u64 }))
        .await;
    let wrong_token = server.with_token(Some("a-mistyped-token")).get("me").await;
    for path in ["/access", "/access/users/1", "/audit", "/api/v1/users", "/api/v1/tokens", "/api/v1/audit"] {
        let seen = browser.open(path).await;
        assert_eq!(seen.status, 200, "{seen:?}");
        answers.push(seen);
    }
    // A failed statement's error describes its row, which holds the password's hash.
    database.execute("ALTER TABLE outbox.console_user ADD CHECK (false) NOT VALID").await;
    let failed = server.post("users", json!({ "name": "eve", "role": "admin", "password": PASSWORD })).await;

    let problems = [unquoted.problem(422), wrong_token.problem(401), failed.problem(500)].concat();
    let shown = answers.iter().map(|seen: &Seen| seen.text.as_str()).collect::<String>() + &problems;
    let log = server.log();
    let stored: String = sqlx::query_scalar(DUMP).fetch_one(&database.pool).await.unwrap();
    assert!(log.contains("wrong name or password") && log.contains("request failed"));
    assert!(stored.contains("$argon2id$") && !shown.contains("$argon2") && !log.contains("$argon2"));

    let session = browser.cookie.split_once('=').unwrap().1;
    let typed =
        ["a-mistyped-password", "password-typed-as-name", "too-short", "314159265358", "a-mistyped-token"];
    for secret in [PASSWORD, &code, token, session].into_iter().chain(typed) {
        let hex: String = secret.bytes().map(|byte| format!("{byte:02x}")).collect();
        for (place, text) in [("an answer", &shown), ("the log", &log), ("the database", &stored)] {
            assert!(!text.contains(secret) && !text.contains(&hex), "{place} holds {secret}");
        }
    }
}
