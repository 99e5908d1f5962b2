//! An online major upgrade: logical replication into another cluster, and the cut-over that docs/deployment.md gives.

use serde_json::json;
use sqlx::PgPool;

use super::cluster::{Cluster, START};
use super::{at, execute, place_orders, serve};
use crate::support::{Hook, eventually, postgresql};

async fn subscribe(old: &Cluster, new: &Cluster) {
    let [pg_dump, psql] = ["pg_dump", "psql"].map(|name| postgresql::program(name).display().to_string());
    let (from, to) = (old.url(), new.url());
    new.run(&format!("'{pg_dump}' --schema-only '{from}' | '{psql}' -Xq -v ON_ERROR_STOP=1 '{to}'")).await;
    execute(&old.pool(), "CREATE PUBLICATION upgrade FOR ALL TABLES").await;
    execute(&new.pool(), &format!("CREATE SUBSCRIPTION upgrade CONNECTION '{from}' PUBLICATION upgrade"))
        .await;
}

/// Waits until every table is copied, and a change made now has arrived.
async fn caught_up(old: &PgPool, new: &PgPool, mark: i32) {
    execute(old, &format!("INSERT INTO shop VALUES ({mark})")).await;
    let question = "SELECT EXISTS (SELECT FROM shop WHERE id = $1) AND bool_and(srsubstate = 'r') FROM pg_subscription_rel";
    eventually("the subscriber has caught up", async || {
        sqlx::query_scalar(question).bind(mark).fetch_one(new).await.unwrap()
    })
    .await;
}

#[tokio::test]
async fn subscriber_takes_over_with_nothing_lost_or_repeated() {
    let (old, new, hook) = (Cluster::new().await, Cluster::new().await, Hook::start(200).await);
    let settings =
        "printf 'wal_level = logical\\nwal_retrieve_retry_interval = 100ms\\n' >> data/postgresql.conf";
    for cluster in [&old, &new] {
        cluster.run(&format!("{settings}\n{START}")).await;
    }
    let (old_pool, new_pool) = (old.pool(), new.pool());
    let config = format!("apps = ['mileage', 'hr']\n{}", hook.as_orders());
    let server = serve(&old.url(), &config).await;
    execute(&old_pool, "CREATE TABLE shop (id integer PRIMARY KEY)").await;
    place_orders(&old_pool, 1..=100).await;
    server.sign_up("copied@example.com").await;
    server.settled().await;

    subscribe(&old, &new).await;
    caught_up(&old_pool, &new_pool, 1).await;
    place_orders(&old_pool, 101..=200).await;
    server.sign_up("streamed@example.com").await;
    assert_eq!(server.settled().await, (202, 0));
    server.act("destinations/orders/pause").await;
    execute(
        &old_pool,
        "SELECT outbox.enqueue('order.placed', 'K', n::text) FROM generate_series(201, 210) AS n",
    )
    .await;
    let mut api = server.api.clone();
    server.stop().await;
    caught_up(&old_pool, &new_pool, 2).await;
    execute(&new_pool, "DROP SUBSCRIPTION upgrade").await;

    // A producer may well be there before Sendoff is.
    execute(
        &new_pool,
        "SELECT outbox.enqueue('order.placed', 'K', n::text) FROM generate_series(211, 500) AS n",
    )
    .await;
    let server = at(&new.url()).config(&config).start(&["serve"]).await;
    api.url.clone_from(&server.url);
    assert_eq!(api.act("destinations/orders/resume").await.status, 204);
    assert_eq!(api.sign_up("new@example.com").await, 3);
    assert_eq!(api.settled().await, (503, 0));

    let mut arrived = Vec::from_iter(hook.accepted().iter().map(|request| request.json().as_u64().unwrap()));
    arrived[..200].sort_unstable();
    assert_eq!(arrived, Vec::from_iter(1..=500));
    assert_eq!([api.balance(1).await, api.balance(2).await, api.balance(3).await], [1000; 3]);
    assert_eq!(api.act("reconciliations").await.json["differences"], json!([]));
}
