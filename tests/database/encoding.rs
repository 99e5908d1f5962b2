use std::process::Stdio;

use axum::http::StatusCode;
use sqlx::PgPool;
use tokio::io::AsyncWriteExt;

use super::{at, execute, place_orders, serve};
use crate::alerts::QUICK;
use crate::support::{Database, eventually, postgresql};

const SERVE: [&str; 3] = ["serve", "--listen", "127.0.0.1:0"];

async fn encoded(encoding: &str) -> (String, PgPool) {
    let beside = Database::empty().await;
    let create = format!("CREATE DATABASE {}_other ENCODING {encoding} TEMPLATE template0", beside.name);
    beside.execute(&create).await;
    let url = format!("{}_other", beside.url);
    let pool = PgPool::connect(&url).await.unwrap();
    (url, pool)
}

/// A database as a release that did not refuse it left it, some migrations ago.
async fn migrated(encoding: &str) -> (String, PgPool) {
    let (url, pool) = encoded(encoding).await;
    let mut earlier = sqlx::migrate!("migrations/outbox");
    earlier.migrations = earlier.migrations[..9].to_vec().into();
    earlier.dangerous_set_table_name("outbox.migration");
    execute(&pool, "CREATE SCHEMA outbox").await;
    earlier.run(&pool).await.unwrap();
    (url, pool)
}

/// Runs the printed script as psql does by default, going on after errors, and gives its complaints.
async fn run_script(url: &str) -> String {
    let script = at(url).config("apps = ['mileage', 'hr']").output(&["migrate", "--print"]).await;
    let mut psql = tokio::process::Command::new(postgresql::program("psql"));
    let mut psql = psql.args(["-Xq", url]).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut input = psql.stdin.take().unwrap();
    let feed = async move { input.write_all(script.as_bytes()).await.unwrap() };
    String::from_utf8(tokio::join!(feed, psql.wait_with_output()).1.unwrap().stderr).unwrap()
}

#[tokio::test]
async fn new_database_that_is_not_utf8_is_refused_and_left_empty() {
    for (encoding, before) in [("LATIN1", ""), ("SQL_ASCII", ""), ("EUC_KR", "CREATE SCHEMA outbox")] {
        let (url, pool) = encoded(encoding).await;
        execute(&pool, before).await;
        let cause = format!("encoding is {encoding}, and Sendoff needs UTF8");
        for command in [&["migrate"][..], &SERVE, &[&SERVE[..], &["--no-migrate"]].concat()] {
            let line = at(&url).complaint(command).await;
            assert!(line.contains(&cause), "{line}");
        }
        assert!(sendoff::outbox::migrate(&pool).await.unwrap_err().to_string().contains(&cause));
        assert!(run_script(&url).await.lines().next().unwrap().contains(&cause));
        let made = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM pg_class WHERE oid >= 16384");
        assert_eq!(made.fetch_one(&pool).await.unwrap(), 0);
    }
}

#[tokio::test]
async fn one_that_was_already_migrated_takes_new_migrations_with_a_warning() {
    const WARNING: &str = "encoding is LATIN1, which cannot hold";
    let (url, _) = migrated("LATIN1").await;
    let finished = at(&url).config("apps = ['mileage', 'hr']").run(&["migrate"]).await;
    assert!(finished.status.success() && finished.stderr.contains(WARNING), "{finished:?}");

    let (url, _) = migrated("LATIN1").await;
    let complaints = run_script(&url).await;
    assert!(complaints.contains(WARNING) && !complaints.contains("ERROR"), "{complaints}");
    let server = at(&url).config("apps = ['mileage', 'hr']").serve(&["--no-migrate"]).await;
    assert!(server.log().contains(WARNING));
    server.sign_up("ada@example.com").await;
    assert_eq!(server.settled().await, (1, 0));
}

#[tokio::test]
async fn channel_error_that_it_cannot_store_does_not_stop_the_alerts() {
    let (url, pool) = migrated("LATIN1").await;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let channel = format!("[[alerts]]\nkind = 'webhook'\nurl = 'http://{}'", listener.local_addr().unwrap());
    let (status, answer) = tokio::sync::watch::channel(StatusCode::BAD_REQUEST);
    let routes = axum::Router::new().fallback(async move || (*answer.borrow(), "오류 closed"));
    tokio::spawn(axum::serve(listener, routes).into_future());
    let server = serve(&url, &format!("{QUICK}{channel}")).await;

    place_orders(&pool, 1..=1).await;
    let alert = async || server.get("incidents").await.json["items"][0]["alerts"][0].clone();
    eventually("the refusal is stored", async || alert().await["last_error"].is_string()).await;
    assert!(alert().await["last_error"].as_str().unwrap().contains("?? closed"));
    status.send_replace(StatusCode::OK);
    eventually("it is sent", async || alert().await["state"] == "sent").await;
}

#[tokio::test]
async fn text_that_it_cannot_store_or_read_stops_no_delivery() {
    for encoding in ["LATIN1", "SQL_ASCII"] {
        let (url, pool) = migrated(encoding).await;
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let hook = format!("url = 'http://{}'", listener.local_addr().unwrap());
        let answer =
            async |body: String| (if body == "3" { StatusCode::BAD_REQUEST } else { StatusCode::OK }, "오류");
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
        let server = serve(
            &url,
            &format!("[[destinations]]\nname = 'orders'\nkind = 'webhook'\ntypes = ['*']\n{hook}"),
        )
        .await;

        place_orders(&pool, 1..=100).await;
        execute(&pool, "SELECT outbox.enqueue('order.placed', 'é', to_json(repeat('é', 100)))").await;
        let unreadable =
            "SELECT outbox.enqueue('order.placed', 'k', to_json(convert_from('\\xe9', 'SQL_ASCII')))";
        let is_taken = sqlx::query(unreadable).execute(&pool).await.is_ok();
        assert_eq!(is_taken, encoding == "LATIN1");
        assert_eq!(server.settled().await, (100 + i64::from(is_taken), 1));
        assert_eq!(server.items("deliveries?limit=200").await.len(), 101 + usize::from(is_taken));
        let error = &server.items("deliveries?status=FAILED").await[0]["last_error"];
        assert_eq!(error, r"The webhook answered 400 Bad Request: \u{c624}\u{b958}");
    }
}
