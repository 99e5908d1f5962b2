use serde_json::json;

use super::fixture::*;
use crate::support::{Server, eventually};

const POLICIES: &str = "mileage/policies";

#[tokio::test]
async fn saved_policy_credits_another_systems_members_once_per_order_even_after_a_restart() {
    let (database, server) = start_with_member().await;
    save(&server, POLICIES, order_policy(json!({ "member_prefix": "shop-", "expires_after_days": 30 })))
        .await;
    complete_order(&database, "A", json!(1), json!(1999.99)).await;
    complete_order(&database, "A", json!("1"), json!(1999.99)).await;
    assert_eq!(server.settled().await, (3, 0));
    server.stop().await;

    let server = Server::mileage(&database).await;
    complete_order(&database, "B", json!("1"), json!("500")).await;
    complete_order(&database, "C", json!("김 / 철수"), json!(100)).await;
    complete_order(&database, "D", json!(1), json!(99)).await;
    assert_eq!(server.settled().await, (6, 0));
    assert_eq!(statement(&server, "shop-1").await, ["earn 19 19", "earn 5 24"]);
    assert_eq!(statement(&server, "shop-김 %2F 철수").await, ["earn 1 1"]);
    assert_eq!(server.balance(1).await, 1000, "our member 1 is somebody else");
    assert_eq!(
        database
            .count("SELECT count(*) FROM mileage.lot WHERE expires_at > now() + interval '29 days'")
            .await,
        3
    );
    let unearned = json!(server.items("mileage/unearned").await).to_string();
    assert!(unearned.contains("same reference") && unearned.contains("rounds down to 0"), "{unearned}");
}

#[tokio::test]
async fn new_version_applies_to_later_events_only_and_an_ended_policy_says_so() {
    let (database, server) = start().await;
    let id = save(&server, POLICIES, order_policy(json!({}))).await["id"].clone();
    let versions = format!("{POLICIES}/{id}/versions");
    complete_order(&database, "A", json!("x"), json!(1000)).await;
    server.settled().await;
    server.act("destinations/mileage/pause").await;
    complete_order(&database, "B", json!("x"), json!(1000)).await;
    let tripled = order_policy(json!({ "points": 3, "replaces_version": 1 }));
    assert_eq!(save(&server, &versions, tripled.clone()).await["version"], 2);
    assert!(server.post(&versions, tripled).await.problem(409).contains("version 2"));
    complete_order(&database, "C", json!("x"), json!(1000)).await;
    assert_eq!(server.act(&format!("{POLICIES}/{id}/end")).await.json["version_in_force"], json!(null));
    complete_order(&database, "D", json!("x"), json!(1000)).await;

    let owed = json!({ "members": 1, "points": 40, "is_exact": true });
    eventually("40 points are owed", async || server.get("mileage/owed").await.json == owed).await;
    server.act("destinations/mileage/resume").await;
    assert_eq!(server.settled().await, (4, 0));
    let mut credits: Vec<_> = entries(&server, "x")
        .await
        .iter()
        .map(|entry| format!("{} {}", entry["policy_version"], entry["points"]))
        .collect();
    credits.sort();
    assert_eq!(credits, ["1 10", "1 10", "2 30"]);
    let last = server.get("deliveries/4").await.json["timeline"].as_array().unwrap().last().unwrap().clone();
    assert!(
        last["reason"].as_str().unwrap().starts_with("No policy for order.completed was in force"),
        "{last}"
    );
    assert_eq!(server.items(&versions).await.len(), 3);
    assert_eq!(database.count("SELECT count(*) FROM outbox.audit WHERE action LIKE 'policy.%'").await, 3);
}

#[tokio::test]
async fn once_per_member_holds_across_events_and_once_per_event_does_not() {
    let (database, server) = start().await;
    for (event_type, once_per) in [("review_1.written", "member"), ("visit.made", "event")] {
        let policy = json!({ "name": "Fixed", "event_type": event_type, "member_field": "user", "points": 7, "once_per": once_per });
        save(&server, POLICIES, policy).await;
    }
    database
        .execute(
            "SELECT outbox.enqueue(type, NULL, json_build_object('user', type))
             FROM unnest('{review_1.written, visit.made, reviewX1.written}'::text[]) AS type, generate_series(1, 3)",
        )
        .await;
    assert_eq!(server.settled().await, (6, 0));
    assert_eq!(statement(&server, "review_1.written").await, ["earn 7 7"]);
    assert_eq!(statement(&server, "visit.made").await, ["earn 7 7", "earn 7 14", "earn 7 21"]);
    assert_eq!(server.get("stats").await.json["unrouted"], 3, "an underscore is no wildcard");
}

#[tokio::test]
async fn payload_that_does_not_fit_its_policy_fails_alone_with_the_cause() {
    let (database, server) = start().await;
    save(&server, POLICIES, order_policy(json!({}))).await;
    let bad = [
        ("null", json!(null), json!(100), "neither a string nor a whole number"),
        ("text", json!(1), json!("a lot"), "`total` is not a decimal number"),
        ("refund", json!(1), json!(-100), "below zero"),
        ("huge", json!(1), json!(1e30), "more points than the ledger can hold"),
    ];
    complete_order(&database, "good", json!(1), json!(100)).await;
    for (order, customer, total, _) in bad.clone() {
        complete_order(&database, order, customer, total).await;
    }
    assert_eq!(server.settled().await, (1, 4));
    for (order, .., cause) in bad {
        let delivery = &server.items(&format!("deliveries?key={order}")).await[0];
        assert!(delivery["last_error"].as_str().unwrap().contains(cause), "{delivery}");
    }
}

#[tokio::test]
async fn faulty_policy_is_refused_with_its_field() {
    let (_database, server) = start().await;
    for (changes, cause) in [
        (json!({ "event_type": "order.*" }), "`event_type`"),
        (json!({ "event_type": "member.signed_up" }), "A signup earns fixed points"),
        (json!({ "points": -1 }), "`points`"),
        (json!({ "per_amount": 0 }), "`per_amount`"),
        (json!({ "member_field": "customer..id" }), "`member_field`"),
        (json!({ "once_per": "member" }), "`reference_field`"),
        (json!({ "expires_after_days": 0 }), "`expires_after_days`"),
        (json!({ "name": "a\u{0}b" }), "`name`"),
        (json!({ "in_force_until": "2020-01-01T00:00:00Z" }), "end after it begins"),
    ] {
        let answer = server.post(POLICIES, order_policy(changes)).await;
        assert!(answer.problem(422).contains(cause), "{answer:?}");
    }
    assert_eq!(server.items(POLICIES).await.len(), 1);
}

#[tokio::test]
async fn an_order_from_before_its_policy_is_paid_when_it_is_routed_after_a_newer_one() {
    let (database, server) = start().await;
    let order = |id: &str| {
        format!(r#"SELECT outbox.enqueue('order.completed', 'one-key', '{{"id": "{id}", "member": "x"}}')"#)
    };
    database.execute(&order("old")).await;
    let policy = json!({
        "name": "Orders", "event_type": "order.completed", "member_field": "member", "points": 10, "once_per": "event",
        "in_force_from": "2020-01-01T00:00:00Z"
    });
    save(&server, "mileage/policies", policy).await;
    database.execute(&order("new")).await;
    assert_eq!(server.settled().await, (1, 0));
    assert_eq!(server.post("unrouted/route", json!({})).await.json["left_out"], 0);
    assert_eq!(server.settled().await, (2, 0));
    assert_eq!(statement(&server, "x").await, ["earn 10 10", "earn 10 20"]);
}
