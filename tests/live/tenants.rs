//! Routing by tenant, and what a limited caller's own routes give. `access::walk` takes such callers to every route.

use serde_json::{Value, json};

use super::fixture::{Site, text_of};
use crate::support::Api;

async fn token(site: &Site, holder: Value) -> Api {
    site.with_token(Some(site.post("tokens", holder).await.json["secret"].as_str().unwrap()))
}

#[tokio::test]
async fn each_of_a_hundred_tenants_gets_its_own_events_alone() {
    let site = Site::new().await;
    site.enqueue_for(Some("m-7"), "order.placed", "a", "7").await;
    site.define("all", json!({})).await;
    for n in 0..100 {
        site.define(&format!("shop-{n}"), json!({ "tenant": format!("m-{n}"), "start_from": "earliest" }))
            .await;
    }
    for n in 0..100 {
        site.enqueue_for(Some(&format!("m-{n}")), "order.placed", "a", &n.to_string()).await;
    }
    site.enqueue("order.placed", "a", "null").await;
    site.enqueue_for(Some("M-7"), "order.placed", "a", "null").await;
    site.backfilled("shop-7").await;
    assert_eq!(site.settled().await, (203, 0));
    for n in 0..100 {
        assert_eq!(site.bodies(&format!("shop-{n}")), vec![n.to_string(); if n == 7 { 2 } else { 1 }]);
    }
}

#[tokio::test]
async fn limited_caller_counts_and_retries_only_their_own() {
    let site = Site::new().await;
    site.hook.answer(400);
    for name in ["ours", "theirs"] {
        site.define(name, json!({ "tenant": name })).await;
        site.enqueue_for(Some(name), "order.placed", name, "{}").await;
    }
    let failed = site.failures(2).await;
    for limit in ["tenant", "destinations"] {
        let value = if limit == "tenant" { json!("ours") } else { json!(["ours"]) };
        let caller = token(&site, json!({ "name": limit, "role": "operator", limit: value })).await;
        assert_eq!(
            (caller.get("stats").await.json["failed"].clone(), caller.items("deliveries").await.len()),
            (json!(1), 1)
        );
        assert!(caller.items("deliveries?destination=theirs").await.is_empty());
        assert!(text_of(&caller, "/metrics").await.contains(r#"destination="ours",status="FAILED"} 1"#));
        caller.act(&format!("deliveries/{}/retry", failed[1]["id"])).await.problem(404);
        assert_eq!(caller.act(&format!("deliveries/{}/retry", failed[0]["id"])).await.status, 204);
        site.failures(2).await;
    }
    assert_eq!(site.items("deliveries").await.len(), 2);

    // What a destination carried for its earlier tenant stays out of the new one's sight.
    site.define("theirs", json!({ "tenant": "ours" })).await;
    let caller = token(&site, json!({ "name": "later", "role": "viewer", "tenant": "ours" })).await;
    assert_eq!(caller.items("deliveries").await.len(), 1);
}

#[tokio::test]
async fn limited_consumer_reports_only_its_own_receipts() {
    let site = Site::new().await;
    for name in ["ours", "theirs"] {
        site.define(name, json!({ "receipts": { "grace": "1h" } })).await;
    }
    let id = site.enqueue("order.placed", "a", "{}").await;
    site.settled().await;
    let consumer =
        token(&site, json!({ "name": "shop", "role": "consumer", "destinations": ["ours"] })).await;
    for (name, status) in [("theirs", 403), ("nobody", 403), ("ours", 200)] {
        let receipts = json!({ "destination": name, "receipts": [{ "event_id": id }] });
        assert_eq!(consumer.post("receipts", receipts).await.status, status);
    }
    assert_eq!(
        Vec::from_iter(site.items("deliveries?receipt=applied").await.iter().map(|row| &row["destination"])),
        ["ours"]
    );
}

#[tokio::test]
async fn limit_is_never_lifted_by_a_slip() {
    let site = Site::new().await;
    for holder in [
        json!({ "role": "admin", "tenant": "a" }),
        json!({ "role": "viewer", "tenant": "" }),
        json!({ "role": "viewer", "destinations": [] }),
    ] {
        let mut holder = holder;
        holder["name"] = json!("a");
        site.post("tokens", holder).await.problem(422);
    }
    site.post(
        "users",
        json!({ "name": "ann", "role": "viewer", "tenant": "a", "password": "long enough to pass" }),
    )
    .await;
    assert_eq!(site.put("users/ann/role", json!({ "role": "operator" })).await.json["tenant"], "a");
    site.post("users", json!({ "name": "bob", "role": "viewer", "password": "long enough to pass" })).await;
    let export = text_of(&site, "users?format=csv").await;
    assert!(export.contains(r#","a","#) && export.contains("group_limit"), "it lacks the limits: {export}");
    site.put("users/ann/role", json!({ "role": "admin" })).await.problem(422);
    assert_eq!(
        site.put("users/ann/role", json!({ "role": "admin", "tenant": null })).await.json["role"],
        "admin"
    );
}

#[tokio::test]
async fn the_old_tenants_events_never_reach_the_new_ones_address() {
    let site = Site::new().await;
    let for_tenant = |tenant: &str| json!({ "tenant": tenant, "url": format!("{}/{tenant}", site.hook.url) });
    site.define("shop", for_tenant("old")).await;
    site.enqueue_for(Some("old"), "order.placed", "sent", "1").await;
    site.settled().await;
    let sent = site.items("deliveries").await[0]["id"].clone();
    site.act("destinations/shop/pause").await;
    site.enqueue_for(Some("old"), "order.placed", "waiting", "2").await;

    site.enqueue_for(Some("old"), "order.placed", "waiting", "4").await;
    let trial = site.post("destinations/shop/preview", site.webhook("shop", for_tenant("new"))).await.json;
    assert!(trial["warning"].as_str().unwrap().starts_with("2 deliveries"), "{trial}");
    site.define("shop", for_tenant("new")).await;
    site.enqueue_for(Some("new"), "order.placed", "own", "3").await;
    site.act("destinations/shop/resume").await;
    site.post("replays", json!({ "action": "resend", "ids": [sent] })).await;
    let failed = site.failures(3).await;
    assert!(failed[0]["last_error"].as_str().unwrap().contains("tenant"), "{failed:?}");
    site.settled().await;
    assert_eq!(site.bodies("new"), ["3"]);

    site.define("shop", for_tenant("old")).await;
    site.act(&format!("deliveries/{}/retry", failed[0]["id"])).await;
    site.settled().await;
    assert_eq!([site.bodies("old"), site.bodies("new")], [vec!["1", "2"], vec!["3"]]);
}

#[tokio::test]
async fn what_an_earlier_tenant_was_sent_overtakes_nothing_of_the_new_one() {
    let site = Site::new().await;
    site.define("shop", json!({ "tenant": "old" })).await;
    site.enqueue_for(Some("new"), "order.placed", "order-1", "1").await;
    site.enqueue_for(Some("old"), "order.placed", "order-1", "2").await;
    site.settled().await;
    site.define("shop", json!({ "tenant": "new", "start_from": "earliest" })).await;
    assert_eq!(site.backfilled("shop").await["left_out"], 0);
    assert_eq!(site.bodies("shop"), ["2", "1"]);
}

#[tokio::test]
async fn limited_caller_with_no_deliveries_is_not_told_to_enqueue() {
    let site = Site::new().await;
    let caller = token(&site, json!({ "name": "shop", "role": "viewer", "tenant": "ours" })).await;
    let page = text_of(&caller, "/").await;
    assert!(page.contains("Ask an admin to add one") && !page.contains("outbox.enqueue"));
    site.define("ours", json!({ "tenant": "ours" })).await;
    let tells = async || text_of(&caller, "/").await.contains("one of your destinations");
    crate::support::eventually("the page knows the destination", tells).await;
}
