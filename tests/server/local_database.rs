use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use sqlx::{Connection, PgConnection, PgPool};

use super::load::Load;
use crate::support::{Sendoff, eventually, free_port};

fn url(data_dir: &Path) -> String {
    fs::read_to_string(data_dir.join("url")).unwrap().trim().to_owned()
}

/// The PostgreSQL that the test's own server started.
fn postmaster(data_dir: &Path) -> Pid {
    let text = fs::read_to_string(data_dir.join("postgres/postmaster.pid")).unwrap();
    Pid::from_raw(text.lines().next().unwrap().parse().unwrap())
}

#[tokio::test]
async fn demo_keeps_its_own_durable_database_across_restarts() {
    let elsewhere = format!("postgres://127.0.0.1:{}/ignored", free_port());
    let sendoff = Sendoff::new().env("DATABASE_URL", &elsewhere);
    let data_dir = sendoff.path(".sendoff");
    let server = sendoff.serve(&["--demo"]).await;
    let member = server.sign_up("ada@example.com").await;
    server.settled().await;
    let pool = PgPool::connect(&url(&data_dir)).await.unwrap();
    let fsync: String = sqlx::query_scalar("SHOW fsync").fetch_one(&pool).await.unwrap();
    assert_eq!(fsync, "on");
    server.stop().await;
    assert!(!data_dir.join("postgres/postmaster.pid").exists(), "PostgreSQL has shut down");

    // The data directory may move, and its port may be taken meanwhile.
    let _squatter = std::net::TcpListener::bind(("127.0.0.1", pool.connect_options().get_port()));
    fs::rename(&data_dir, sendoff.path("moved")).unwrap();
    let server = sendoff.serve(&["--demo", "--data-dir", "moved"]).await;
    assert_eq!(server.balance(member).await, 1000);
    server.stop().await;
}

#[tokio::test]
async fn database_in_a_long_private_path_lets_nobody_else_in() {
    let sendoff = Sendoff::new();
    fs::set_permissions(sendoff.path(""), Permissions::from_mode(0o700)).unwrap();
    let name = format!("it's 자료/{}", "long ".repeat(40));
    let server = sendoff.serve(&["--data-dir", &name]).await;
    let data_dir = sendoff.path(&name);

    for entry in fs::read_dir(&data_dir).unwrap().map(Result::unwrap) {
        assert_eq!(entry.metadata().unwrap().permissions().mode() & 0o077, 0, "{entry:?}");
    }
    let url = url(&data_dir);
    let guess = format!("postgres://sendoff:guess@{}", url.split_once('@').unwrap().1);
    let refusal = PgConnection::connect(&guess).await.unwrap_err();
    assert!(refusal.to_string().contains("password authentication failed"), "{refusal}");
    let doors: (String, String) = sqlx::query_as(
        "SELECT current_setting('listen_addresses'), current_setting('unix_socket_directories')",
    )
    .fetch_one(&PgPool::connect(&url).await.unwrap())
    .await
    .unwrap();
    assert_eq!(doors, ("127.0.0.1".to_owned(), String::new()));
    server.stop().await;
}

#[tokio::test]
async fn second_server_is_refused_and_a_command_joins_the_first() {
    let sendoff = Sendoff::new();
    let server = sendoff.serve(&["--data-dir", "data"]).await;
    let line = sendoff.complaint(&["serve", "--data-dir", "data", "--listen", "127.0.0.1:0"]).await;
    assert!(line.contains("Another Sendoff is using the data directory data"), "{line}");

    let sendoff = sendoff.config("apps = ['mileage']");
    sendoff.output(&["migrate", "--data-dir", "data"]).await;
    assert_eq!(server.items("destinations").await[0]["name"], "mileage");
    server.stop().await;
}

#[tokio::test]
async fn nothing_is_lost_when_sendoff_and_postgres_are_killed() {
    let sendoff = Sendoff::new().config("apps = ['mileage']\nlease = '2s'");
    let (data_dir, mut load) = (sendoff.path("data"), Load::default());
    for kills_postgres in [false, true, false] {
        let server = sendoff.serve(&["--data-dir", "data"]).await;
        load.aim_at(&server);
        load.wait_for_more(50).await;
        if kills_postgres {
            kill(postmaster(&data_dir), Signal::SIGKILL).unwrap();
        }
        server.signal(Signal::SIGKILL);
    }
    let pid_file = data_dir.join("postgres/postmaster.pid");
    eventually("the orphaned PostgreSQL stops", async || !pid_file.exists()).await;

    let server = sendoff.serve(&["--data-dir", "data"]).await;
    load.finish(&server, &PgPool::connect(&url(&data_dir)).await.unwrap()).await;
    server.stop().await;
}

#[tokio::test]
async fn server_outlives_postgres_restarting_under_load() {
    let sendoff = Sendoff::new().config("apps = ['mileage']\nlease = '2s'");
    let (data_dir, mut load) = (sendoff.path("data"), Load::default());
    let server = sendoff.serve(&["--data-dir", "data"]).await;
    load.aim_at(&server);
    // A fast shutdown, as for a restart, and then a crash.
    for signal in [Signal::SIGINT, Signal::SIGKILL] {
        load.wait_for_more(100).await;
        // While its version file is wrong PostgreSQL cannot start, so the outage lasts until it is seen.
        let version_file = data_dir.join("postgres/PG_VERSION");
        let version = fs::read(&version_file).unwrap();
        fs::write(&version_file, "1\n").unwrap();
        kill(postmaster(&data_dir), signal).unwrap();
        for path in ["/readyz", "stats"] {
            eventually("the server says so", async || server.get(path).await.status == 503).await;
        }
        assert_eq!(server.get("/healthz").await.status, 200);
        fs::write(&version_file, version).unwrap();
        eventually("it is ready", async || server.get("/readyz").await.status == 200).await;
    }
    load.wait_for_more(100).await;
    load.finish(&server, &PgPool::connect(&url(&data_dir)).await.unwrap()).await;
    server.stop().await;
}

#[tokio::test]
async fn folder_that_is_not_a_database_is_left_alone() {
    let sendoff = Sendoff::new();
    fs::create_dir_all(sendoff.path("data/postgres")).unwrap();
    fs::write(sendoff.path("data/postgres/notes.txt"), "mine").unwrap();
    let line = sendoff.complaint(&["migrate", "--data-dir", "data"]).await;
    assert!(line.contains("is not a database"), "{line}");
    assert_eq!(fs::read_to_string(sendoff.path("data/postgres/notes.txt")).unwrap(), "mine");
}
