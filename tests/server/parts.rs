//! `serve --only`.

use nix::sys::signal::Signal;
use reqwest::Method;
use serde_json::json;

use crate::support::{Database, Hook, Sendoff, eventually};

#[tokio::test]
async fn console_delivers_nothing_and_a_relay_beside_it_carries_out_what_is_asked_there() {
    let (database, orders, later) = (Database::empty().await, Hook::start(400).await, Hook::start(200).await);
    let config = format!("egress.allow = ['127.0.0.1']\n{}", orders.as_orders());
    let sendoff = Sendoff::on(&database).config(&config);
    let console = sendoff.serve(&["--only", "console"]).await;
    let definition = json!({ "kind": "webhook", "types": ["order.*"], "url": later.url });
    assert_eq!(console.put("destinations/later", definition).await.status, 201);
    database
        .execute("SELECT outbox.enqueue('order.placed', 'k' || n, '{}') FROM generate_series(1, 100) n")
        .await;
    eventually("they wait", async || console.get("stats").await.json["pending"] == 200).await;
    assert_eq!(database.count("SELECT count(*) FROM outbox.worker").await, 0);

    let relay = sendoff.serve(&["--only", "relay"]).await;
    assert_eq!(console.settled().await, (100, 100));
    orders.answer(200);
    let failed = &console.items("deliveries?status=FAILED").await[0]["id"];
    console.act(&format!("deliveries/{failed}/retry")).await;
    orders.accepts(1).await;
    assert_eq!(database.count("SELECT count(DISTINCT relay) FROM outbox.worker").await, 1);
    relay.stop().await;
    console.stop().await;
}

#[tokio::test]
async fn relay_answers_only_those_who_monitor_it() {
    let database = Database::empty().await;
    let relay = Sendoff::on(&database).serve(&["--only", "relay"]).await;
    let stranger = relay.with_token(None);
    for path in ["/healthz", "/readyz"] {
        assert_eq!(stranger.get(path).await.status, 200);
    }
    stranger.get("/metrics").await.problem(401);
    let metrics = relay.request(Method::GET, "/metrics").send().await.unwrap().text().await.unwrap();
    assert!(metrics.contains("sendoff_database_up 1"), "{metrics}");
    for path in ["/", "/login", "/setup", "stats"] {
        assert!(relay.get(path).await.problem(404).contains("--only relay"));
    }
    assert_eq!(database.count("SELECT count(*) FROM outbox.setup_link").await, 0);
}

#[tokio::test]
async fn console_records_the_destinations_of_its_file_at_a_reload() {
    let (database, orders) = (Database::empty().await, Hook::start(200).await);
    let sendoff = Sendoff::on(&database).config("");
    let console = sendoff.serve(&["--only", "console"]).await;
    let _sendoff = sendoff.config(&orders.as_orders());
    console.signal(Signal::SIGHUP);
    eventually("it is listed", async || console.items("destinations").await.len() == 1).await;
    assert_eq!(console.items("destinations").await[0]["relays"], 0);
}
