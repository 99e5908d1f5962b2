use futures_util::future::join_all;
use serde_json::json;

use super::cluster::{Cluster, START};
use super::{alerted, alerts_to, delivered, place_orders, ready, role, serve, unready};
use crate::support::{Condition, Database, Hook, Proxy, Server, eventually};

/// Checks that `/readyz`, the log and an alert all give this cause.
async fn tells(server: &Server, alerts: &Hook, cause: &str) {
    unready(server, &format!("{cause}.")).await;
    alerted(alerts, "alert.opening", cause).await;
    server.logs(cause).await;
}

#[tokio::test]
async fn full_disk_is_named_though_nothing_waits_and_reads_work() {
    let (cluster, alerts) = (Cluster::new().await, Hook::start(200).await);
    std::fs::write(cluster.folder.join("full_disk.c"), include_str!("full_disk.c")).unwrap();
    let build = "cc -shared -fPIC -o full_disk.so full_disk.c -ldl";
    cluster.run(&format!("{build}\nFULL_DISK=$PWD/full LD_PRELOAD=$PWD/full_disk.so {START}")).await;
    let server = serve(&cluster.url(), &format!("apps = ['mileage']\n{}", alerts_to(&alerts))).await;

    cluster.run("touch full").await;
    tells(&server, &alerts, "The database's disk is full").await;
    let signup = server.post("signups", json!({ "email": "ada@example.com", "name": "Ada" })).await;
    assert_eq!(signup.problem(503), "The database's disk is full.");
    assert_eq!(server.get("stats").await.status, 200);
    let page = server.request(reqwest::Method::GET, "/").send().await.unwrap().text().await.unwrap();
    assert!(page.contains("<strong>The database's disk is full."), "{page}");

    cluster.run("rm full").await;
    ready(&server).await;
    server.sign_up("ada@example.com").await;
    assert_eq!(server.settled().await, (1, 0));
    alerted(&alerts, "alert.recovery", "Resolved: The database's disk was full").await;
}

#[tokio::test]
async fn commits_that_wait_for_a_missing_synchronous_standby_are_a_stall() {
    let (cluster, alerts) = (Cluster::started().await, Hook::start(200).await);
    // The cause shows only once a write has hung for a while, which the default `down_after` allows for.
    let server = serve(&cluster.url(), &alerts_to(&alerts).replace("down_after = '500ms'", "")).await;
    cluster.set("synchronous_standby_names = 'absent'").await;
    tells(&server, &alerts, "Writes to the database are blocked").await;
    cluster.set("synchronous_standby_names = ''").await;
    ready(&server).await;
    alerted(&alerts, "alert.recovery", "Resolved: Writes to the database were blocked").await;
}

#[tokio::test]
async fn lock_that_holds_up_only_producers_is_a_stall() {
    let (database, orders, alerts) =
        (Database::empty().await, Hook::start(200).await, Hook::start(200).await);
    let server = serve(&database.url, &(orders.as_orders() + &alerts_to(&alerts))).await;
    // As CREATE INDEX takes it.
    let lock = database.pool.begin_with("BEGIN; LOCK outbox.event IN SHARE MODE").await.unwrap();
    let told = async {
        tells(&server, &alerts, "Writes to the database are blocked").await;
        server.logs("a lock on outbox.event").await;
        lock.rollback().await.unwrap();
    };
    tokio::join!(place_orders(&database.pool, 1..=1), told);
    delivered(&orders, 1).await;
    ready(&server).await;
}

#[tokio::test]
async fn database_that_falls_silent_raises_an_alert() {
    let (database, alerts) = (Database::empty().await, Hook::start(200).await);
    let proxy = Proxy::start(database.port).await;
    let server = serve(&database.url_through(proxy.port), &alerts_to(&alerts)).await;
    proxy.set(Condition::BlackHole);
    unready(&server, "The database cannot be reached.").await;
    alerted(&alerts, "alert.opening", "The database is unreachable").await;
    proxy.restore();
    ready(&server).await;
}

#[tokio::test]
async fn refused_logins_are_named_by_their_reason() {
    for (change, undo, cause) in [
        ("CONNECTION LIMIT 0", "CONNECTION LIMIT -1", "The database is out of connections"),
        ("NOLOGIN", "LOGIN", "The database is refusing Sendoff's login"),
    ] {
        let (database, alerts) = (Database::empty().await, Hook::start(200).await);
        let (name, url) = role(&database, "owner").await;
        database.execute(&format!("CREATE SCHEMA outbox AUTHORIZATION {name}")).await;
        // An ended session looks like a lost database until the next login, which the alert must wait for.
        let server =
            serve(&url, &alerts_to(&alerts).replace("down_after = '500ms'", "down_after = '3s'")).await;

        database.execute(&format!("ALTER ROLE {name} {change}")).await;
        let end =
            format!("SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE usename = '{name}'");
        eventually("its sessions have ended", async || database.count(&end).await == 0).await;
        tells(&server, &alerts, cause).await;
        database.execute(&format!("ALTER ROLE {name} {undo}")).await;
        ready(&server).await;
    }
}

/// Sends signups that wait on a lock until `/readyz` gives the cause, and checks that those turned away do too.
async fn crowd_until(database: &Database, server: &Server, cause: &str) {
    let lock = database.pool.begin_with("BEGIN; LOCK members.member").await.unwrap();
    let (told, was_told) = tokio::sync::watch::channel(false);
    let signups = join_all((0..30).map(async |number| {
        let signup = json!({ "email": format!("{number}@example.com"), "name": "Ada" });
        while !*was_told.borrow() {
            if server.post("signups", signup.clone()).await.json["detail"] == cause {
                told.send_replace(server.get("/readyz").await.json["detail"] == cause || *was_told.borrow());
            }
        }
    }));
    let release = async {
        eventually(cause, async || *was_told.borrow()).await;
        lock.rollback().await.unwrap();
    };
    tokio::join!(signups, release);
    ready(server).await;
}

#[tokio::test]
async fn busy_pool_is_told_from_a_limit_in_the_database() {
    let database = Database::empty().await;
    let (name, url) = role(&database, "owner").await;
    database.execute(&format!("GRANT CREATE ON DATABASE {} TO {name}", database.name)).await;
    let server = serve(&url, "apps = ['mileage']").await;
    crowd_until(&database, &server, "Sendoff's connections to the database are all busy.").await;
    let mut api = server.api.clone();
    server.stop().await;

    // The server may take every connection, and leave none for a command that makes another token.
    database.execute(&format!("ALTER ROLE {name} CONNECTION LIMIT 13")).await;
    let mut server = super::at(&url).config("apps = ['mileage']").start(&["serve"]).await;
    api.url.clone_from(&server.url);
    server.api = api;
    crowd_until(&database, &server, "The database is out of connections.").await;
}
