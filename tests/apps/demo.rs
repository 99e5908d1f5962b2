use serde_json::json;

use crate::support::{Database, Server, eventually};

async fn generated(server: &Server, total: u32) {
    eventually("the demo users are signed up", async || {
        server.get("demo").await.json["generation"] == json!({ "done": total, "total": total, "error": null })
    })
    .await;
}

async fn generate(server: &Server, count: u32) {
    assert_eq!(server.post("demo/signups", json!({ "count": count })).await.status, 202);
    generated(server, count).await;
}

#[tokio::test]
async fn failed_delivery_is_credited_once_after_a_retry() {
    let database = Database::empty().await;
    let server = Server::demo(&database).await;
    assert_eq!(server.set_fault("mileage", "fail").await.status, 200);
    let member = server.sign_up("ada@example.com").await;
    assert_eq!(server.settled().await, (0, 1));
    let failed = &server.items("deliveries?status=FAILED").await[0];
    assert_eq!(failed["retry_count"], 3);
    assert!(failed["last_error"].as_str().unwrap().ends_with("(demo fault)"));
    assert_eq!(server.balance(member).await, 0);

    server.set_fault("mileage", "none").await;
    let retry = format!("deliveries/{}/retry", failed["id"]);
    assert_eq!(server.act(&retry).await.status, 204);
    server.act(&retry).await.problem(409);
    assert_eq!(server.settled().await, (1, 0));
    assert_eq!(server.balance(member).await, 1000);
}

#[tokio::test]
async fn outage_spends_no_retry_and_ends_by_itself() {
    let database = Database::empty().await;
    let server = Server::demo(&database).await;
    server.set_fault("mileage", "outage").await;
    server.sign_up("ada@example.com").await;
    eventually("more attempts than the budget are made", async || {
        database.count("SELECT coalesce(max(outage_count), 0)::bigint FROM outbox.open_delivery").await > 4
    })
    .await;
    let delivery = &server.items("deliveries").await[0];
    assert_eq!((&delivery["status"], &delivery["retry_count"]), (&json!("PENDING"), &json!(0)));
    server.set_fault("mileage", "none").await;
    assert_eq!(server.settled().await, (1, 0));
}

#[tokio::test]
async fn flaky_destination_needs_retries_that_repair_most() {
    let database = Database::empty().await;
    let server = Server::demo(&database).await;
    server.set_fault("mileage", "flaky").await;
    generate(&server, 100).await;
    let (success, _) = server.settled().await;
    assert!(success > 70, "{success}");
    let deliveries = server.items("deliveries?status=SUCCESS&limit=100").await;
    assert!(deliveries.iter().any(|delivery| delivery["retry_count"] != 0));
}

#[tokio::test]
async fn slow_destination_stalls_a_whole_batch_without_timing_out() {
    let database = Database::empty().await;
    let server = Server::demo(&database).await;
    server.set_fault("mileage", "slow").await;
    generate(&server, 100).await;
    assert_eq!(server.settled().await, (100, 0));
    assert_eq!(database.count("SELECT count(*) FROM outbox.attempt").await, 0);
    assert!(database.count("SELECT count(*) FROM outbox.delivery WHERE duration_ms >= 1500").await > 0);
}

#[tokio::test]
async fn mix_leaves_five_failures_that_a_retry_repairs() {
    let database = Database::empty().await;
    let server = Server::demo(&database).await;
    assert_eq!(server.act("demo/mix").await.status, 202);
    generated(&server, 40).await;
    assert_eq!(server.settled().await, (35, 5));
    let succeeded = server.items("deliveries?status=SUCCESS").await;
    assert_eq!(succeeded.iter().filter(|delivery| delivery["retry_count"] == 1).count(), 8);

    for delivery in server.items("deliveries?status=FAILED").await {
        server.act(&format!("deliveries/{}/retry", delivery["id"])).await;
    }
    assert_eq!(server.settled().await, (40, 0));
}

#[tokio::test]
async fn generator_signs_up_exactly_as_many_as_asked() {
    let database = Database::empty().await;
    let server = Server::demo(&database).await;
    for count in [0, 10_001, -1] {
        server.post("demo/signups", json!({ "count": count })).await.problem(422);
    }
    let lock = database.pool.begin_with("BEGIN; LOCK members.member").await.unwrap();
    assert_eq!(server.post("demo/signups", json!({ "count": 10_000 })).await.status, 202);
    assert!(server.act("demo/mix").await.problem(422).contains("still being signed up"));
    lock.rollback().await.unwrap();

    generated(&server, 10_000).await;
    assert_eq!(server.settled().await, (10_000, 0));
    assert_eq!(database.count("SELECT sum(balance)::bigint FROM mileage.account").await, 10_000_000);
    assert_eq!(
        database.count("SELECT count(*) FROM members.member WHERE email ~ '@example[.]'").await,
        10_000
    );
}

#[tokio::test]
async fn controls_refuse_what_they_do_not_know_and_exist_only_in_the_demo() {
    let database = Database::empty().await;
    let demo = Server::demo(&database).await;
    assert!(demo.set_fault("nowhere", "fail").await.problem(404).contains("nowhere"));
    assert!(demo.set_fault("mileage", "explode").await.problem(422).contains("flaky"));

    let server = Server::mileage(&database).await;
    assert!(server.set_fault("mileage", "fail").await.problem(404).contains("--demo"));
    server.post("demo/signups", json!({ "count": 1 })).await.problem(404);
}
