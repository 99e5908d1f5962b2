//! Lots, the credits of orders, and repairs that depend on each other.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::fixture::*;
use crate::mileage::fixture::*;
use crate::support::{Database, Sendoff, eventually};

const FAR: &str = "2100-01-01T00:00:00Z";

fn tonight() -> Value {
    json!(chrono::Utc::now() + chrono::TimeDelta::hours(12))
}

async fn delete_entries(database: &Database, condition: &str) {
    let delete = format!(
        "ALTER TABLE mileage.entry DISABLE TRIGGER keep; DELETE FROM mileage.entry WHERE {condition};
         ALTER TABLE mileage.entry ENABLE ALWAYS TRIGGER keep"
    );
    database.execute(&delete).await;
}

#[tokio::test]
async fn each_kind_of_damage_to_a_lot_is_found_and_undone() {
    let (database, server) = start_with_member().await;
    adjust(&server, "1", 700, "gift", json!(FAR)).await;
    spend(&server, "1", 100, "order").await;
    let right = server.get("members/1/mileage").await.json;
    for damage in [
        "UPDATE mileage.lot SET points = 3000",
        "UPDATE mileage.lot SET points = 1",
        "UPDATE mileage.lot SET expires_at = '2099-01-01Z'",
        "DELETE FROM mileage.lot",
        "INSERT INTO mileage.lot VALUES ('1', 'made-up', '2099-01-01Z', 5)",
    ] {
        database.execute(damage).await;
        assert_eq!(differences(&server).await, ["lots 1"], "{damage}");
        assert_eq!(repair_all(&server).await, ["Set the lots to what the entries leave."]);
        assert_eq!(server.get("members/1/mileage").await.json, right, "{damage}");
        assert_eq!(differences(&server).await, NONE);
    }
}

#[tokio::test]
async fn points_that_a_damaged_lot_expired_are_given_back_once() {
    let (database, server) = start_with_member().await;
    adjust(&server, "1", 4000, "lasting", Value::Null).await;
    for round in 0..2 {
        adjust(&server, "1", 700, &format!("gift-{round}"), tonight()).await;
        database.execute("UPDATE mileage.lot SET points = 3000").await;
        pass_a_day(&database, &server, "1").await;
        assert_eq!(server.balance(1).await, 2700);
        assert_eq!(differences(&server).await, ["lots 1"]);
        assert_eq!(repair_all(&server).await, ["Give back 2,300 points with an adjustment."]);
        assert_eq!((server.balance(1).await, differences(&server).await), (5000, Vec::new()));
    }

    adjust(&server, "1", 300, "early", json!(FAR)).await;
    database.execute("UPDATE mileage.lot SET expires_at = now()").await;
    server.act("mileage/expiry").await;
    assert_eq!(differences(&server).await, ["lots 1"]);
    repair_all(&server).await;
    assert_eq!(server.get("members/1/mileage").await.json["expiring"], json!([{ "points": 300, "at": FAR }]));
    assert_eq!((server.balance(1).await, differences(&server).await), (5300, Vec::new()));
}

#[tokio::test]
async fn harm_from_refilling_a_reversed_credit_is_repaired_before_or_after_it_expires() {
    let (database, server) = start_with_member().await;
    for has_expired in [false, true] {
        let key = |name: &str| format!("{name}-{has_expired}");
        let credit = adjust(&server, "1", 500, &key("gift"), tonight()).await.json;
        let spent = spend(&server, "1", 500, &key("order")).await.json;
        reverse(&server, &credit["id"], &key("undo-gift")).await;
        reverse(&server, &spent["id"], &key("undo-order")).await;
        // The first release put the spend's points back into the lot of the reversed credit.
        let refill =
            "INSERT INTO mileage.lot SELECT member_id, business_key, expires_at, 500 FROM mileage.entry";
        database.execute(&format!("{refill} WHERE id = {}", credit["id"])).await;
        if has_expired {
            pass_a_day(&database, &server, "1").await;
            assert_eq!(server.balance(1).await, 500);
        }
        assert_eq!(differences(&server).await, ["lots 1"]);
        repair_all(&server).await;
        assert_eq!((server.balance(1).await, lots(&database, "1").await), (1000, BTreeMap::new()));
        assert_eq!(differences(&server).await, NONE);
    }
}

#[tokio::test]
async fn orders_that_no_delivery_will_credit_are_found_and_paid_once() {
    let (database, server) = start().await;
    complete_order(&database, "unrouted", json!("x"), json!(100)).await;
    let policy = order_policy(json!({ "expires_after_days": 30, "in_force_from": "2020-01-01T00:00:00Z" }));
    save(&server, "mileage/policies", policy).await;
    for (order, total) in [("paid", 100), ("paid", 100), ("too-small", 99), ("failed", -1)] {
        complete_order(&database, order, json!("x"), json!(total)).await;
    }
    assert_eq!(server.settled().await, (3, 1));
    server.act("destinations/mileage/pause").await;
    for (order, total) in [("lost", 2000), ("lost", 2000), ("discarded", 100), ("pending", 100)] {
        complete_order(&database, order, json!("x"), json!(total)).await;
    }
    let discarded = &server.items("deliveries?key=discarded").await[0]["id"];
    server.post(&format!("deliveries/{discarded}/discard"), json!({ "reason": "A test" })).await;
    assert_eq!(differences(&server).await, NONE);

    lose(&database, "key = 'lost'").await;
    let found = differences(&server).await;
    assert!(
        found.len() == 2 && found.contains(&"outcomes events".into()),
        "the two are for one order: {found:?}"
    );
    assert!(repair_all(&server).await.contains(&"Credit 20 points to its member.".into()));
    assert_eq!(statement(&server, "x").await, ["earn 1 1", "earn 20 21"]);
    assert_eq!(lots(&database, "x").await["order.completed:ref:lost"], 20);
    server.act("destinations/mileage/resume").await;
    eventually("the lost ones are routed again", async || {
        server.items("deliveries?key=lost&status=SUCCESS").await.len() == 2
    })
    .await;
    assert_eq!(statement(&server, "x").await.iter().filter(|entry| entry.starts_with("earn 20")).count(), 1);
    assert_eq!(differences(&server).await, NONE);
}

#[tokio::test]
async fn repair_all_takes_dependent_repairs_in_an_order_that_works() {
    let (database, server) = start_with_member().await;
    save(&server, "mileage/policies", order_policy(json!({}))).await;
    // A second signup credit, which can be taken back only once the other repairs have given their points.
    database
        .execute(
            "INSERT INTO mileage.entry (member_id, points, balance, business_key, policy_id) VALUES ('1', 1000, 2000, 'again', 1);
             UPDATE mileage.account SET balance = 2000",
        )
        .await;
    spend(&server, "1", 1400, "order").await;
    assert_eq!(differences(&server).await, ["signups 1"], "it is listed first");
    adjust(&server, "1", 100, "gift", tonight()).await;
    database.execute("UPDATE mileage.lot SET points = 700").await;
    pass_a_day(&database, &server, "1").await;
    complete_order(&database, "A", json!(1), json!(50_000)).await;
    server.settled().await;
    delete_entries(&database, "business_key = 'order.completed:ref:A'").await;
    let checks: Vec<_> =
        differences(&server).await.iter().map(|it| it.split(' ').next().unwrap().to_owned()).collect();
    assert_eq!(checks, ["balances", "credits", "lots", "signups", "totals"]);

    Sendoff::on(&database).output(&["reconcile", "--repair"]).await;
    assert_eq!((server.balance(1).await, differences(&server).await), (100, Vec::new()));
}

#[tokio::test]
async fn hundreds_of_missing_credits_are_repaired_in_the_background() {
    let (database, server) = start().await;
    save(&server, "mileage/policies", order_policy(json!({}))).await;
    database
        .execute(
            "SELECT outbox.enqueue('order.completed', NULL, json_build_object(
                 'order_id', n, 'customer', json_build_object('id', 'c' || n % 7), 'total', CASE WHEN n % 20 = 0 THEN 100 ELSE 1 END))
             FROM generate_series(1, 2400) AS n",
        )
        .await;
    assert_eq!(server.settled().await, (2400, 0));
    delete_entries(&database, "true").await;
    assert_eq!(differences(&server).await.len(), 7 + 120 + 1);
    server.post("repairs", json!({ "up_to": i64::MAX })).await;
    let unrepaired = "SELECT count(*) FROM outbox.difference WHERE state <> 'repaired'";
    eventually("all are repaired", async || database.count(unrepaired).await == 0).await;
    assert_eq!((totals(&server).await, differences(&server).await), ([120, 0, 0, 120], Vec::new()));
}

#[tokio::test]
async fn points_that_a_new_member_inherits_with_their_id_are_a_difference() {
    let (database, server) = start().await;
    save(&server, "mileage/policies", order_policy(json!({}))).await;
    complete_order(&database, "before", json!(1), json!(5000)).await;
    server.settled().await;
    assert_eq!(differences(&server).await, NONE, "it may be another system's customer for ever");
    assert_eq!(server.sign_up("ada@example.com").await, 1);
    complete_order(&database, "after", json!(1), json!(700)).await;
    server.settled().await;
    assert_eq!(differences(&server).await, ["owners 1"]);
    assert_eq!(repair_all(&server).await, ["Reverse the credit of 50 points."]);
    assert_eq!((server.balance(1).await, differences(&server).await), (1007, Vec::new()));
}
