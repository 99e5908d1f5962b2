use std::net::TcpListener;

use nix::sys::signal::Signal;

use crate::support::{Database, Sendoff, Server, eventually, free_port};

const SERVE: [&str; 3] = ["serve", "--listen", "127.0.0.1:0"];

async fn schemas(database: &Database) -> Vec<String> {
    sqlx::query_scalar(
        "SELECT DISTINCT relnamespace::regnamespace::text FROM pg_class WHERE oid >= 16384 AND relkind = 'r'
         ORDER BY 1",
    )
    .fetch_all(&database.pool)
    .await
    .unwrap()
}

#[tokio::test]
async fn without_a_database_it_says_how_to_choose() {
    let line = Sendoff::new().complaint(&SERVE).await;
    assert!(["DATABASE_URL", "--data-dir", "--demo"].iter().all(|way| line.contains(way)), "{line}");
}

#[tokio::test]
async fn port_in_use_gets_one_line() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let sendoff = Sendoff::new();
    let line = sendoff.complaint(&["serve", "--demo", "--listen", &address]).await;
    assert!(line.contains(&format!("{address} is already in use")), "{line}");
    assert!(!sendoff.path(".sendoff").exists());
}

#[tokio::test]
async fn only_loopback_is_listened_on() {
    let line = Sendoff::new().complaint(&["serve", "--demo", "--listen", "0.0.0.0:0"]).await;
    assert!(line.contains("loopback"), "{line}");
}

#[tokio::test]
async fn unusable_database_gets_one_line_without_the_password() {
    let database = Database::empty().await;
    let (closed, open) = (free_port(), database.port);
    for (url, cause) in [
        (format!("postgres://app:hunter2@127.0.0.1:{closed}/app?sslpassword=hunter2"), "refused"),
        (format!("postgres://postgres:hunter2@127.0.0.1:{open}/app"), "password authentication failed"),
        (format!("{}_missing", database.url), "does not exist"),
        (format!("postgres://localhost:{closed}/hunter2@127.0.0.1/app"), "percent-encoded"),
        (format!("jdbc:postgresql://127.0.0.1:{closed}/app?password=hunter2"), "must look like"),
    ] {
        let line =
            Sendoff::new().env("RUST_BACKTRACE", "1").env("DATABASE_URL", &url).complaint(&SERVE).await;
        assert!(line.contains(cause) && !line.contains("hunter2"), "{line}");
    }
}

#[tokio::test]
async fn it_starts_though_a_login_takes_longer_than_a_request_would_wait() {
    let database = Database::empty().await;
    let url = format!("{}?options[post_auth_delay]=2", database.url);
    let server = Sendoff::new().env("DATABASE_URL", &url).config("apps = ['hr']").start(&["serve"]).await;
    assert!(server.setup_link().await.starts_with(&server.url));
}

#[tokio::test]
async fn without_apps_only_the_outbox_schema_is_made() {
    let database = Database::empty().await;
    let server = Sendoff::on(&database).config("apps = []").serve(&[]).await;
    assert_eq!(server.settled().await, (0, 0));
    assert_eq!(schemas(&database).await, ["outbox"]);
}

#[tokio::test]
async fn migrate_records_destinations_and_the_payload_limit() {
    let database = Database::empty().await;
    let sendoff = Sendoff::on(&database).config("apps = ['mileage']\npayload_limit = 20");
    sendoff.output(&["migrate"]).await;
    assert_eq!(schemas(&database).await, ["members", "mileage", "outbox"]);

    let enqueue = |payload| sqlx::query("SELECT outbox.enqueue('member.signed_up', NULL, $1)").bind(payload);
    let refusal = enqueue(r#"{"member_id": 1234567}"#).execute(&database.pool).await.unwrap_err();
    assert!(refusal.to_string().contains("20"), "{refusal}");
    enqueue(r#"{"member_id": 1}"#).execute(&database.pool).await.unwrap();
    assert_eq!(sendoff.serve(&["--no-migrate"]).await.settled().await, (1, 0));
}

#[tokio::test]
async fn printed_sql_stands_in_for_migrating() {
    let database = Database::empty().await;
    let sendoff = Sendoff::on(&database).config("apps = ['mileage', 'hr']");
    let line = sendoff.complaint(&[&SERVE[..], &["--no-migrate"]].concat()).await;
    assert!(line.contains("sendoff migrate"), "{line}");
    let sql = sendoff.output(&["migrate", "--print"]).await;
    assert!(schemas(&database).await.is_empty());

    database.execute(&sql).await;
    let server = sendoff.serve(&["--no-migrate"]).await;
    server.sign_up("ada@example.com").await;
    assert_eq!(server.settled().await, (1, 0));
}

#[tokio::test]
async fn stop_signal_lets_a_signup_finish_and_frees_the_lanes() {
    for signal in [Signal::SIGINT, Signal::SIGTERM] {
        let database = Database::empty().await;
        let server = Server::mileage(&database).await;
        let api = server.api.clone();
        let lock = database.pool.begin_with("BEGIN; LOCK members.member").await.unwrap();
        let signup = tokio::spawn(async move { api.sign_up("ada@example.com").await });
        let waiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'";
        eventually("the signup waits", async || database.count(waiting).await == 1).await;

        server.signal(signal);
        server.logs("stopping").await;
        lock.rollback().await.unwrap();
        assert_eq!(signup.await.unwrap(), 1);
        assert!(server.ended().await.success());
        assert_eq!(database.count("SELECT count(*) FROM outbox.worker WHERE leased_until > now()").await, 0);
    }
}
