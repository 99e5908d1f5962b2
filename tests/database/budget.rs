use futures_util::future::join_all;
use serde_json::json;

use super::{alerts_to, at, place_orders, serve};
use crate::support::{Database, Hook, eventually};

const CONNECTIONS: &str = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'sendoff'";

/// The most connections that Sendoff has while `work` runs.
async fn peak(database: &Database, work: impl Future<Output = ()>) -> i64 {
    let mut peak = 0;
    let count = async {
        loop {
            peak = peak.max(database.count(CONNECTIONS).await);
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
    };
    tokio::select! {
        () = work => peak,
        () = count => unreachable!(),
    }
}

/// Delivers to 200 webhooks and the two applications, while requests and checks crowd in.
async fn peak_with_202_destinations(setting: &str) -> i64 {
    let (database, hook, alerts) = (Database::new().await, Hook::start(200).await, Hook::start(200).await);
    let webhooks = (0..200).map(|n| hook.as_orders().replace("'orders'", &format!("'orders-{n}'")));
    let config = format!("apps = ['mileage', 'hr']\n{setting}\n{}", String::from_iter(webhooks));
    let token = at(&database.url).output(&["tokens", "create", "tests", "--role", "admin"]).await;
    let server = at(&database.url).config(&(config + &alerts_to(&alerts))).start(&["serve"]).await;
    let api = server.with_token(Some(token.trim()));
    peak(&database, async {
        place_orders(&database.pool, 1..=2).await;
        let signups = (0..40).map(async |number| {
            let signup = json!({ "email": format!("{number}@example.com"), "name": "Ada" });
            eventually("it is taken", async || api.post("signups", signup.clone()).await.status == 201).await;
        });
        tokio::join!(join_all(signups), join_all((0..5).map(|_| api.act("reconciliations"))));
        hook.accepts(400).await;
    })
    .await
}

#[tokio::test]
async fn with_202_destinations_it_keeps_to_30_connections_or_to_what_is_set() {
    let peak = peak_with_202_destinations("").await;
    assert!((13..=30).contains(&peak), "{peak}");
    let peak = peak_with_202_destinations("max_connections = 12").await;
    assert!((5..=12).contains(&peak), "{peak}");
}

#[tokio::test]
async fn small_setup_opens_few_however_many_it_may() {
    let (database, hook) = (Database::empty().await, Hook::start(200).await);
    let _server = serve(&database.url, &format!("max_connections = 200\n{}", hook.as_orders())).await;
    let peak = peak(&database, async {
        place_orders(&database.pool, 1..=300).await;
        hook.accepts(300).await;
    })
    .await;
    assert!((1..=12).contains(&peak), "{peak}");
}

#[tokio::test]
async fn relay_that_waits_on_all_its_connections_leaves_requests_theirs() {
    let (database, hook) = (Database::empty().await, Hook::start(200).await);
    let webhooks = (0..10).map(|n| hook.as_orders().replace("'orders'", &format!("'orders-{n}'")));
    let config = format!("apps = ['mileage']\nmax_connections = 12\n{}", String::from_iter(webhooks));
    let server = serve(&database.url, &config).await;

    // Whichever tables the relay keeps its work in, it needs some that a list of members does not.
    let lock = "BEGIN; DO $$ BEGIN LOOP BEGIN
        EXECUTE (SELECT 'LOCK ' || string_agg(format('outbox.%I', tablename), ', ') || ' IN EXCLUSIVE MODE NOWAIT'
                 FROM pg_tables WHERE schemaname = 'outbox' AND tablename <> 'token');
        RETURN;
    EXCEPTION WHEN lock_not_available THEN PERFORM pg_sleep(0.005); END; END LOOP; END $$";
    let _lock = database.pool.begin_with(lock).await.unwrap();
    server.logs("pool timed out").await;
    super::unready(&server, "Writes to the database are blocked.").await;
    assert_eq!(server.get("members").await.status, 200);
}
