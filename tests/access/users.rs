use reqwest::Method;
use serde_json::{Value, json};

use super::fixture::{Browser, PASSWORD, add_token, add_user};
use crate::support::{Answer, Api, Database, Sendoff, Server, eventually};

async fn set_role(api: &Api, name: &str, grant: Value) -> Answer {
    Answer::to(api.request(Method::PUT, &format!("users/{name}/role")).json(&grant)).await
}

async fn delete(api: &Api, path: &str) -> Answer {
    Answer::to(api.request(Method::DELETE, path)).await
}

#[tokio::test]
async fn bad_user_is_refused_with_the_cause() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    add_user(&server, "ada", "viewer").await;
    for (name, role, password, status, cause) in [
        ("ADA", "viewer", PASSWORD, 409, "already"),
        ("token:ci", "viewer", PASSWORD, 422, "A name"),
        ("", "viewer", PASSWORD, 422, "A name"),
        ("bob", "owner", PASSWORD, 422, "owner"),
        ("bob", "viewer", "short", 422, "12 to 256"),
        ("bob", "viewer", &"x".repeat(257), 422, "12 to 256"),
    ] {
        let answer = server.post("users", json!({ "name": name, "role": role, "password": password })).await;
        assert!(answer.problem(status).contains(cause), "{answer:?}");
    }
    delete(&server, "users/bob").await.problem(404);
    assert_eq!(server.items("users").await.len(), 1);
}

#[tokio::test]
async fn role_and_removal_hold_for_a_session_that_is_open() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    server.sign_up("mina@example.com").await;
    add_user(&server, "ada", "operator").await;
    let browser = Browser::logged_in(&server, "ada").await;
    for (grant, email) in [
        (json!({ "role": "viewer" }), "[hidden]"),
        (json!({ "role": "viewer", "sees_data": true }), "mina@example.com"),
        (json!({ "role": "operator", "sees_data": false }), "mina@example.com"),
    ] {
        assert_eq!(set_role(&server, "ada", grant).await.status, 200);
        assert_eq!(browser.open("/api/v1/members/1").await.json()["email"], email);
    }
    assert_eq!(delete(&server, "users/ada").await.status, 204);
    assert!(!browser.is_logged_in().await);
}

#[tokio::test]
async fn last_admin_stays_even_when_two_go_at_once() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    add_user(&server, "ada", "admin").await;
    assert!(delete(&server, "users/ada").await.problem(409).contains("last admin"));
    set_role(&server, "ada", json!({ "role": "operator" })).await.problem(409);

    add_user(&server, "bob", "admin").await;
    // Held here, each request has looked at the admins, or waits to, before either commits.
    let lock = database.pool.begin_with("BEGIN; LOCK outbox.audit").await.unwrap();
    let release = async {
        let waiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'";
        eventually("both wait", async || database.count(waiting).await == 2).await;
        lock.rollback().await.unwrap();
    };
    let (removed, demoted, ()) = tokio::join!(
        delete(&server, "users/ada"),
        set_role(&server, "bob", json!({ "role": "viewer" })),
        release
    );
    assert!(matches!((removed.status, demoted.status), (204, 409) | (409, 200)), "{removed:?} {demoted:?}");
}

#[tokio::test]
async fn only_admins_sessions_end_from_the_console_the_api_and_the_command_line() {
    let database = Database::empty().await;
    let (server, sendoff) = (Server::mileage(&database).await, Sendoff::on(&database));
    add_user(&server, "ada", "admin").await;
    add_user(&server, "bob", "viewer").await;
    let bystander = Browser::logged_in(&server, "bob").await;
    for way in ["console", "api", "command"] {
        let (mut own, stolen) =
            (Browser::logged_in(&server, "ada").await, Browser::logged_in(&server, "ada").await);
        assert!(stolen.is_logged_in().await);
        match way {
            "console" => {
                assert_eq!(own.submit("end-sessions", &[("name", "ada")]).await.json()["next"], "/login")
            }
            "api" => assert_eq!(delete(&server, "users/ada/sessions").await.status, 204),
            _ => {
                assert!(sendoff.output(&["users", "end-sessions", "ada"]).await.contains("ended: 2"));
                eventually("the server has heard", async || !stolen.is_logged_in().await).await;
            }
        }
        assert!(!stolen.is_logged_in().await && !own.is_logged_in().await, "{way}");
    }
    assert!(bystander.is_logged_in().await);
    delete(&server, "users/nobody/sessions").await.problem(404);
    database.execute("UPDATE outbox.console_user SET name = 'sso:bob' WHERE name = 'bob'").await;
    assert!(sendoff.complaint(&["users", "end-sessions", "bob"]).await.ends_with("Did you mean sso:bob?"));
    assert_eq!(
        database.count("SELECT count(*) FROM outbox.audit WHERE action = 'user.end_sessions'").await,
        3
    );
}

#[tokio::test]
async fn token_works_until_it_is_revoked_on_any_instance() {
    let database = Database::empty().await;
    let (server, other) = (Server::mileage(&database).await, Server::mileage(&database).await);
    let ci = add_token(&server, "ci", "operator").await;
    assert_eq!(ci.get("me").await.json, json!({ "name": "token:ci", "role": "operator", "sees_data": true }));
    eventually("its use is noted", async || server.items("tokens").await[0]["last_used_at"].is_string())
        .await;
    server.post("tokens", json!({ "name": "ci", "role": "viewer" })).await.problem(409);

    assert_eq!(delete(&other, "tokens/ci").await.status, 204);
    eventually("it is refused", async || ci.get("me").await.status == 401).await;
    let refusal = ci.get("stats").await;
    refusal.problem(401);
    assert_eq!(refusal.headers["www-authenticate"], "Bearer");
}

#[tokio::test]
async fn each_change_of_access_is_audited_or_does_not_happen() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    add_user(&server, "ada", "viewer").await;
    Browser::logged_in(&server, "ada").await.submit("log-out", &[]).await;
    set_role(&server, "ada", json!({ "role": "viewer", "sees_data": true })).await;
    add_token(&server, "ci", "admin").await;
    delete(&server, "tokens/ci").await;
    delete(&server, "users/ada").await;
    let line =
        |entry: &Value| ["actor", "action", "target"].map(|field| entry[field].as_str().unwrap()).join(" ");
    let log: Vec<_> = server.items("audit").await.iter().rev().map(line).collect();
    assert_eq!(
        log,
        [
            "token:tests user.add user ada as viewer",
            "ada user.login user ada",
            "ada user.logout user ada",
            "token:tests user.set_role user ada as viewer with data",
            "token:tests token.create token ci as admin",
            "token:tests token.revoke token ci",
            "token:tests user.remove user ada",
        ]
    );

    database.execute("ALTER TABLE outbox.audit ADD CHECK (false) NOT VALID").await;
    server.post("tokens", json!({ "name": "unrecorded", "role": "admin" })).await.problem(500);
    assert_eq!(server.items("tokens").await.len(), 1);
}

#[tokio::test]
async fn demo_needs_no_login_and_audits_its_switches() {
    let database = Database::empty().await;
    let server = Server::demo(&database).await;
    let anyone = server.with_token(None);
    anyone.set_fault("mileage", "fail").await;
    let entry = &anyone.items("audit").await[0];
    assert_eq!([&entry["actor"], &entry["target"]], ["demo", "destination mileage to fail"]);
    assert_eq!(database.count("SELECT count(*) FROM outbox.setup_link").await, 0);
}
