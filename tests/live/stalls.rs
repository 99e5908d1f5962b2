//! One destination's trouble, or a change to it, holds up nothing else.

use futures_util::future::join_all;
use nix::sys::signal::Signal;
use serde_json::json;
use tokio::net::TcpListener;

use super::fixture::{LOOPBACK, Site, in_order, lines};
use crate::support::{Database, Hook, Sendoff, eventually};

fn webhook(name: &str, url: &str, types: &str, more: &str) -> String {
    format!(
        "[[destinations]]\nname = '{name}'\nkind = 'webhook'\ntypes = [{types}]\nurl = '{url}/{name}'\n{more}\n"
    )
}

#[tokio::test]
async fn a_change_leaves_a_backlog_to_the_router_and_to_the_definitions_of_its_time() {
    let (database, hook) = (Database::empty().await, Hook::start(200).await);
    let config = |types: &str, late: &str| {
        let others: String = (0..40).map(|n| webhook(&format!("d{n}"), &hook.url, "'old'", "")).collect();
        Sendoff::on(&database).config(&(webhook("changed", &hook.url, types, "") + &others + late))
    };
    let enqueue = async |event_type: &str, count: u32| {
        database
            .execute(&format!(
                "SELECT outbox.enqueue('{event_type}', 'k', '1') FROM generate_series(1, {count})"
            ))
            .await;
    };
    config("'old'", "").output(&["migrate"]).await;
    enqueue("old", 1000).await;
    enqueue("new", 3).await;
    config("'new'", "").output(&["migrate"]).await;
    enqueue("old", 10).await;
    enqueue("new", 5).await;
    config("'new'", &webhook("late", &hook.url, "'*'", "")).output(&["migrate"]).await;
    enqueue("new", 7).await;
    let tail = "SELECT count(*) FROM outbox.tail";
    assert!(database.count(tail).await > 500);

    let counts = async || {
        let overview = sendoff::outbox::overview(&database.pool).await.unwrap();
        let pending = |name| overview.destinations.iter().find(|state| state.name == name).unwrap().pending;
        [pending("changed"), pending("d0"), pending("late"), overview.stats.unrouted]
    };
    assert_eq!(counts().await, [1012, 1010, 7, 3]);
    assert_eq!(database.count("SELECT count(*) FROM outbox.open_delivery").await, 1012 + 40 * 1010 + 7);
    database.execute("DO $$ BEGIN WHILE (outbox.route()).has_more LOOP END LOOP; END $$").await;
    assert_eq!((database.count(tail).await, counts().await), (0, [1012, 1010, 7, 3]));
    assert_eq!(database.count("SELECT count(*) FROM outbox.former_subscription").await, 0);
}

#[tokio::test]
async fn a_filtered_statement_that_hangs_holds_up_no_other_filter() {
    let slow = "[[destinations]]\nname = 'slow'\nkind = 'sql'\ntypes = ['order.*']\nfilter = 'payload.n is even'\ntimeout = '10m'\n\
                statement = 'SELECT pg_advisory_xact_lock(7)'\n";
    let site = Site::with(|_| format!("{LOOPBACK}{slow}")).await;
    site.define("quick", json!({ "filter": "payload.n is even" })).await;
    let mut holder = site.database.pool.begin().await.unwrap();
    sqlx::query("SELECT pg_advisory_xact_lock(7)").execute(&mut *holder).await.unwrap();
    site.place(0..1, 1).await;
    let waiting = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = 7 AND NOT granted
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
    eventually("the statement hangs", async || site.database.count(waiting).await == 1).await;
    for n in 1..20 {
        site.place(n..n + 1, 1).await;
    }
    assert_eq!(lines(&site.hook.accepts(10).await), in_order((0..20).step_by(2), 1));
    holder.rollback().await.unwrap();
    assert_eq!(site.settled().await, (20, 0));
}

#[tokio::test]
async fn edits_backfills_and_retirements_do_not_deadlock() {
    let site = Site::new().await;
    site.place(0..9000, 50).await;
    let names = ["a", "b", "c"];
    for name in names {
        site.define(name, json!({})).await;
        site.act(&format!("destinations/{name}/pause")).await;
    }
    let edit = async |name: &str| {
        for n in 0..10 {
            site.define(
                name,
                json!({ "types": ["order.*", format!("other.{n}")], "start_from": "earliest" }),
            )
            .await;
        }
    };
    let retire = async {
        for _ in 0..10 {
            site.define("spare", json!({ "types": ["none"] })).await;
            assert_eq!(site.act("destinations/spare/retire").await.status, 204);
        }
    };
    tokio::join!(join_all(names.map(edit)), retire);
    let running = "SELECT count(*) FROM outbox.backfill WHERE reached IS NOT NULL";
    eventually("all are routed", async || site.database.count(running).await == 0).await;
    assert_eq!(site.database.count("SELECT count(*) FROM outbox.open_delivery").await, 27_000);
    assert!(!site.log().contains("deadlock"));
}

#[tokio::test]
async fn stalled_destinations_use_bounded_memory_and_leave_some_to_a_healthy_one() {
    // The kernel takes the connections, and nobody reads them.
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let silent_url = format!("http://{}", silent.local_addr().unwrap());
    let stalled =
        (0..200).map(|n| webhook(&format!("stalled-{n}"), &silent_url, "'order.*'", "timeout = '10m'"));
    let stalled: String = stalled.collect();
    let site = Site::with(|hook| stalled + &webhook("healthy", &hook.url, "'order.*', 'report'", "")).await;
    let before = site.peak_memory_bytes();
    let large = |event_type| {
        format!(
            "SELECT outbox.enqueue('{event_type}', 'k' || n, to_json(repeat('x', 990000))) FROM generate_series(1, 12) AS n"
        )
    };
    site.database.execute(&large("order.placed")).await;
    site.hook.accepts(12).await;
    site.database.execute(&large("report")).await;
    assert!(site.hook.accepts(24).await.iter().all(|request| request.body.len() == 990_002));
    let grown = site.peak_memory_bytes() - before;
    assert!(grown < 220_000_000, "{grown}");
}

#[tokio::test]
async fn a_thawed_relay_that_wins_its_lanes_back_sends_nothing_from_its_old_window() {
    let slow = |hook: &Hook| {
        format!("lease = '1s'\n{}", webhook("orders", &hook.url, "'order.*'", "rate_limit = 20"))
    };
    let site = Site::with(slow).await;
    site.place(0..200, 200).await;
    site.hook.accepts(3).await;
    site.signal(Signal::SIGSTOP);
    let other =
        Sendoff::on(&site.database).config(&slow(&site.hook).replace("rate_limit = 20", "")).serve(&[]).await;
    assert_eq!(other.settled().await, (200, 0));
    other.stop().await;

    let before = site.sent("orders").len();
    site.signal(Signal::SIGCONT);
    // These have their turns after all that its window held.
    site.place(200..205, 200).await;
    assert_eq!(site.settled().await, (205, 0));
    assert!(site.sent("orders").len() - before <= 7, "{} more", site.sent("orders").len() - before);
}
