use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};

use futures_util::future::join_all;
use sendoff::outbox::{self, Destination, Event, Failure, Handler, Relay};
use serde_json::json;
use sqlx::postgres::PgPoolOptions;
use sqlx::{PgPool, PgTransaction};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::task::AbortOnDropHandle;

use super::cluster::{Cluster, START};
use super::{alerted, alerts_to, at, delivered, execute, place_orders, ready, serve, unready};
use crate::support::{Api, Condition, Database, Hook, Proxy, eventually};

const READ_ONLY: &str = "The database is read-only.";

/// An address that moves as a DNS name does: new connections go to the new node, and old ones stay.
struct Endpoint {
    port: u16,
    target: Arc<AtomicU16>,
    _task: AbortOnDropHandle<()>,
}

impl Endpoint {
    async fn of(node: &Cluster) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (port, target) = (listener.local_addr().unwrap().port(), Arc::new(AtomicU16::new(node.port)));
        let current = target.clone();
        let task = tokio::spawn(async move {
            loop {
                let (mut client, _) = listener.accept().await.unwrap();
                let port = current.load(Ordering::Relaxed);
                tokio::spawn(async move {
                    let mut server = TcpStream::connect(("127.0.0.1", port)).await?;
                    client.set_nodelay(true)?;
                    server.set_nodelay(true)?;
                    tokio::io::copy_bidirectional(&mut client, &mut server).await
                });
            }
        });
        Self { port, target, _task: AbortOnDropHandle::new(task) }
    }

    fn move_to(&self, node: &Cluster) {
        self.target.store(node.port, Ordering::Relaxed);
    }
}

/// The old primary stays up with its connections, and takes no more writes.
async fn switch_over(old: &Cluster, new: &Cluster) {
    old.set("default_transaction_read_only = on").await;
    let written = sqlx::query_scalar("SELECT pg_current_wal_lsn()::text");
    let (written, pool): (String, _) = (written.fetch_one(&old.pool()).await.unwrap(), new.pool());
    let has_replayed = || sqlx::query_scalar("SELECT pg_last_wal_replay_lsn() >= $1::pg_lsn").bind(&written);
    eventually("the standby has caught up", async || has_replayed().fetch_one(&pool).await.unwrap()).await;
    new.promote().await;
}

/// Signs up many at once, which opens every connection that requests have. A busy machine may turn some away.
async fn crowd(api: &Api, round: &str) {
    join_all((0..30).map(async |number| {
        let signup = json!({ "email": format!("{round}{number}@example.com"), "name": "Ada" });
        eventually("the signup is taken", async || {
            let answer = api.post("signups", signup.clone()).await;
            assert!(answer.status == 201 || answer.problem(503) != READ_ONLY);
            answer.status == 201
        })
        .await;
    }))
    .await;
}

#[tokio::test]
async fn every_pool_leaves_the_old_primary_and_readiness_tells_the_truth() {
    let (old, orders, alerts) = (Cluster::started().await, Hook::start(200).await, Hook::start(200).await);
    let (new, endpoint) = (old.standby().await, Endpoint::of(&old).await);
    let config = format!("apps = ['mileage', 'hr']\n{}{}", orders.as_orders(), alerts_to(&alerts));
    let server = serve(&old.url_through(&[endpoint.port]), &config).await;
    crowd(&server, "before").await;
    place_orders(&old.pool(), 1..=100).await;
    assert_eq!(server.settled().await, (130, 0));

    switch_over(&old, &new).await;
    unready(&server, READ_ONLY).await;
    let signup = server.post("signups", json!({ "email": "ada@example.com", "name": "Ada" })).await;
    assert_eq!(signup.problem(503), READ_ONLY);
    eventually("reads still work", async || server.get("stats").await.status == 200).await;
    alerted(&alerts, "alert.opening", "The database is read-only").await;
    server.logs("The database is read-only").await;

    place_orders(&new.pool(), 101..=200).await;
    endpoint.move_to(&new);
    ready(&server).await;
    crowd(&server, "after").await;
    delivered(&orders, 200).await;
    assert_eq!(server.settled().await, (260, 0));
    assert_eq!(server.act("reconciliations").await.status / 100, 2);
    alerted(&alerts, "alert.recovery", "Resolved: The database was read-only").await;
}

#[tokio::test]
async fn of_two_hosts_it_uses_the_one_that_takes_writes_and_follows_a_promotion() {
    let (old, orders) = (Cluster::started().await, Hook::start(200).await);
    let new = old.standby().await;
    let insisting = format!("{}?target_session_attrs=read-write", new.url());
    let line = at(&insisting).complaint(&["migrate"]).await;
    assert!(line.contains("it is read-only, and target_session_attrs"), "{line}");

    let url = format!("{}?target_session_attrs=read-write", old.url_through(&[new.port, old.port]));
    let server = serve(&url, &orders.as_orders()).await;
    place_orders(&old.pool(), 1..=10).await;
    assert_eq!(server.settled().await, (10, 0));

    old.stop().await;
    unready(&server, READ_ONLY).await;
    eventually("a standby can be read", async || at(&new.url()).run(&["status"]).await.status.success())
        .await;
    new.promote().await;
    place_orders(&new.pool(), 11..=20).await;
    delivered(&orders, 20).await;
    ready(&server).await;

    // And back again, with the first primary as the standby.
    let follow = format!("host=127.0.0.1 port={} user=postgres password={}", new.port, new.password);
    old.run(&format!("touch data/standby.signal\n{START}")).await;
    old.set(&format!("primary_conninfo = '{follow}'")).await;
    switch_over(&new, &old).await;
    place_orders(&old.pool(), 21..=30).await;
    delivered(&orders, 30).await;
    ready(&server).await;
}

#[tokio::test]
async fn it_leaves_a_node_that_vanished_and_ends_the_statements_that_wait_on_it() {
    let database = Database::empty().await;
    let first = Proxy::start(database.port).await;
    let url = database.url.replace('@', &format!("@127.0.0.1:{},", first.port));
    let server = serve(&url, "apps = ['mileage']").await;
    crowd(&server, "before").await;

    let lock = database.pool.begin_with("BEGIN; LOCK members.member").await.unwrap();
    let vanish = async {
        let waiting =
            "SELECT count(*) FROM pg_locks WHERE relation = 'members.member'::regclass AND NOT granted
                       AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
        eventually("the signup waits", async || database.count(waiting).await > 0).await;
        first.set(Condition::BlackHole);
    };
    let signup = server.post("signups", json!({ "email": "ada@example.com", "name": "Ada" }));
    assert_eq!(tokio::join!(signup, vanish).0.problem(503), "The database cannot be reached.");

    // Now the old node's sessions end too, and let go of their locks.
    first.cut();
    lock.rollback().await.unwrap();
    ready(&server).await;
    crowd(&server, "after").await;
    assert_eq!(server.settled().await, (60, 0));
}

struct Shipping;

impl Handler for Shipping {
    async fn handle(&self, tx: &mut PgTransaction<'_>, events: &[Event]) -> Result<(), Failure> {
        for event in events {
            let insert = sqlx::query("INSERT INTO shipment VALUES ($1)").bind(event.parse::<i32>()?);
            insert.execute(&mut **tx).await?;
        }
        Ok(())
    }
}

async fn shipped(pool: &PgPool, count: i64) {
    let shipments = || sqlx::query_scalar::<_, i64>("SELECT count(*) FROM shipment").fetch_one(pool);
    eventually("all are shipped", async || shipments().await.unwrap() == count).await;
}

#[tokio::test]
async fn relay_on_a_plain_pool_leaves_the_old_primary_too() {
    let old = Cluster::started().await;
    let (new, endpoint) = (old.standby().await, Endpoint::of(&old).await);
    let pool = PgPoolOptions::new().min_connections(20).max_connections(20);
    let pool = pool.connect(&old.url_through(&[endpoint.port])).await.unwrap();
    outbox::migrate(&pool).await.unwrap();
    execute(&pool, "CREATE TABLE shipment (number integer PRIMARY KEY)").await;
    let relay = Relay::new(pool).destination(Destination::handler("shipping", ["order.*"], Shipping));
    let relay = relay.start().await.unwrap();
    place_orders(&old.pool(), 1..=100).await;
    shipped(&new.pool(), 100).await;

    switch_over(&old, &new).await;
    endpoint.move_to(&new);
    place_orders(&new.pool(), 101..=200).await;
    shipped(&new.pool(), 200).await;
    relay.shutdown().await;
}
