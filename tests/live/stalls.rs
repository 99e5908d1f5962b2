//! One destination's trouble, or a change to it, holds up nothing else.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use super::fixture::{LOOPBACK, Site, in_order, lines, text_of};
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
async fn a_list_says_when_the_router_is_behind_and_an_export_waits_for_it() {
    let site = Site::new().await;
    site.define("partner", json!({})).await;
    let mut router = site.database.pool.begin().await.unwrap();
    sqlx::query("SELECT pg_advisory_xact_lock(hashtext('sendoff router'))")
        .execute(&mut *router)
        .await
        .unwrap();
    site.place(0..3, 1).await;
    let lists = ["deliveries", "unrouted", "blocked-keys", "deliveries?status=FAILED"];
    let flags = async || {
        join_all(lists.map(async |list| site.get(list).await.json["has_routing_backlog"].as_bool().unwrap()))
            .await
    };
    let (behind, export) = tokio::join!(flags(), site.get("deliveries?format=csv"));
    assert_eq!(behind, [true, true, true, false]);
    assert!(export.status == 503 && export.json["detail"].to_string().contains("routed"), "{export:?}");

    router.rollback().await.unwrap();
    assert_eq!(flags().await, [false; 4]);
    assert_eq!(text_of(&site, "deliveries?format=csv").await.lines().count(), 4);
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
async fn an_edit_that_asks_for_a_backfill_does_not_deadlock_with_one_under_way() {
    let site = Site::new().await;
    site.place(0..10, 3).await;
    site.define("partner", json!({})).await;
    let lock = "BEGIN; SELECT FROM outbox.lane FOR NO KEY UPDATE";
    let holder = site.database.pool.begin_with(lock).await.unwrap();
    site.post("destinations/partner/backfills", json!({ "from": "earliest" })).await;
    eventually("the backfill waits", async || site.database.waiting_for_locks().await == 1).await;

    let is_edited = AtomicBool::new(false);
    let edit = async {
        site.define("partner", json!({ "start_from": "earliest" })).await;
        is_edited.store(true, Ordering::Relaxed);
    };
    let release = async {
        let is_staged =
            async || is_edited.load(Ordering::Relaxed) || site.database.waiting_for_locks().await > 1;
        eventually("the edit is made, or waits too", is_staged).await;
        holder.rollback().await.unwrap();
    };
    tokio::join!(edit, release);
    site.backfilled("partner").await;
    assert_eq!(lines(&site.sent("partner")), in_order(0..10, 3));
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
    assert!(grown < 240_000_000, "{grown}");
}

#[tokio::test]
async fn a_slow_receiver_gets_its_large_payload_while_others_hang_on_theirs() {
    let (silent, slow) =
        (TcpListener::bind("127.0.0.1:0").await.unwrap(), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let [silent_url, slow_url] =
        [&silent, &slow].map(|listener| format!("http://{}", listener.local_addr().unwrap()));
    let answer_slowly = axum::Router::new()
        .fallback(async |_: axum::body::Bytes| tokio::time::sleep(Duration::from_secs(2)).await);
    let _receiver = AbortOnDropHandle::new(tokio::spawn(axum::serve(slow, answer_slowly).into_future()));
    let stalled: String = (0..20)
        .map(|n| webhook(&format!("stalled-{n}"), &silent_url, "'order.*'", "timeout = '10m'"))
        .collect();
    let site = Site::with(|_| stalled + &webhook("slow", &slow_url, "'report'", "")).await;
    site.database.execute("SELECT outbox.enqueue('order.placed', 'k' || n, to_json(repeat('x', 990000))) FROM generate_series(1, 9) AS n").await;
    eventually("they hang", async || {
        site.items("destinations").await.iter().any(|state| state["outage"].is_object())
    })
    .await;
    site.database.execute("SELECT outbox.enqueue('report', 'k', to_json(repeat('x', 990000)))").await;
    eventually("it has arrived", async || site.get("stats").await.json["success"] == 1).await;
}
