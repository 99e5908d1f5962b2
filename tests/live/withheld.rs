//! A limited caller sees no event that their destination's filter has not taken.

use serde_json::{Value, json};

use super::fixture::{Site, text_of};
use crate::support::{Api, eventually};

/// It is in the key and the payload of each event that the filter has not taken.
const MARK: &str = "private";

/// Defines the tenant's destination, and gives an operator under each kind of limit.
async fn limited_operators(site: &Site) -> Vec<Api> {
    site.define("shop", json!({ "tenant": "ours", "filter": "payload.total > 5" })).await;
    let mut callers = Vec::new();
    for (name, limit) in [("tenant", json!("ours")), ("destinations", json!(["shop"]))] {
        let token = site.post("tokens", json!({ "name": name, "role": "operator", name: limit })).await;
        callers.push(site.with_token(token.json["secret"].as_str()));
    }
    callers
}

/// Gives the delivery of a new event, as an unlimited caller lists it.
async fn place(site: &Site, key: &str, mut payload: Value) -> Value {
    payload["note"] = key.into();
    let id = site.enqueue_for(Some("ours"), "order.placed", key, &payload.to_string()).await;
    let list = async || site.items(&format!("deliveries?event_id={id}")).await;
    eventually("it is routed", async || !list().await.is_empty()).await;
    list().await.remove(0)
}

async fn reaches(site: &Site, delivery: &Value, status: &str) {
    let path = format!("deliveries/{}", delivery["id"]);
    eventually(status, async || site.get(&path).await.json["status"] == status).await;
}

async fn is_withheld(site: &Site, callers: &[Api], delivery: &Value) {
    let (id, event, key) =
        (&delivery["id"], delivery["event_id"].as_str().unwrap(), delivery["key"].as_str().unwrap());
    let status = site.get(&format!("deliveries/{id}")).await.json["status"].as_str().unwrap().to_owned();
    let searches = [format!("key={key}"), format!("payload=note:{key}"), format!("event_id={event}")];
    let showing = [
        "/deliveries".to_owned(),
        format!("/deliveries?status={status}"),
        format!("/deliveries/{id}"),
        format!("/console/delivery?id={id}"),
        format!("/console/delivery-rows?ids[0]={id}"),
        "deliveries".to_owned(),
        "deliveries?format=csv".to_owned(),
        format!("deliveries/{id}"),
        format!("events/{event}"),
        format!("/events/{event}"),
    ];
    for path in &showing {
        assert!(text_of(site, path).await.contains(key), "{path} does not show it to an unlimited caller");
    }
    let others = [
        "/".to_owned(),
        "/console/overview".to_owned(),
        "/destinations/shop".to_owned(),
        "destinations/shop".to_owned(),
        "deliveries?error=filter".to_owned(),
        format!("/deliveries/{id}/amend"),
        format!("/console/amendable?id={id}"),
        format!("/console/follow-up?follow[Retry]={id}"),
        format!("search?q={event}"),
    ];
    for caller in callers {
        for path in showing.iter().chain(&others) {
            assert!(!text_of(caller, path).await.contains(MARK), "{path} shows it while it is {status}");
        }
        for search in &searches {
            let path = format!("deliveries?{search}");
            assert_eq!((site.items(&path).await.len(), caller.items(&path).await.len()), (1, 0), "{search}");
        }
        caller.get(&format!("deliveries/{id}")).await.problem(404);
        caller.act(&format!("deliveries/{id}/retry")).await.problem(404);
        caller
            .post(&format!("deliveries/{id}/amend"), json!({ "payload": "{}", "reason": "a" }))
            .await
            .problem(403);
        caller.post("replays/preview", json!({ "action": "retry" })).await.problem(403);
        caller.post("destinations/shop/preview", site.webhook("shop", json!({}))).await.problem(403);
    }
}

async fn is_shown(callers: &[Api], delivery: &Value) {
    for caller in callers {
        assert_eq!(caller.get(&format!("deliveries/{}", delivery["id"])).await.json["key"], delivery["key"]);
        assert!(caller.items("deliveries").await.iter().any(|row| row["id"] == delivery["id"]));
    }
}

#[tokio::test]
async fn event_that_the_filter_cannot_judge_is_shown_once_it_takes_it() {
    let site = Site::new().await;
    let callers = limited_operators(&site).await;
    let [taken, refused] =
        [place(&site, "private-1", json!({ "sum": 9 })).await, place(&site, "private-2", json!({})).await];
    site.failures(2).await;
    is_withheld(&site, &callers, &taken).await;
    for path in ["/", "/deliveries", "/deliveries?status=FAILED"] {
        eventually(path, async || text_of(&callers[0], path).await.contains("Not shown to you")).await;
    }
    assert!(text_of(&callers[0], "/deliveries?status=SUCCESS").await.contains("No deliveries match"));

    site.define("shop", json!({ "tenant": "ours", "filter": "payload.sum is defined" })).await;
    site.act(&format!("deliveries/{}/retry", refused["id"])).await;
    reaches(&site, &refused, "DISCARDED").await;
    is_withheld(&site, &callers, &refused).await;
    site.act(&format!("deliveries/{}/retry", taken["id"])).await;
    reaches(&site, &taken, "SUCCESS").await;
    is_shown(&callers, &taken).await;
}

#[tokio::test]
async fn event_that_awaits_its_filter_is_withheld_also_after_a_discard() {
    let mut site = Site::new().await;
    // With no relay, no filter runs.
    let console = site.sendoff.serve(&["--only", "console"]).await;
    std::mem::replace(&mut site.server, console).stop().await;
    let callers = limited_operators(&site).await;
    let waiting = place(&site, "private", json!({ "total": 1 })).await;
    is_withheld(&site, &callers, &waiting).await;
    site.post(&format!("deliveries/{}/discard", waiting["id"]), json!({ "reason": "a test" })).await;
    reaches(&site, &waiting, "DISCARDED").await;
    is_withheld(&site, &callers, &waiting).await;
}

#[tokio::test]
async fn mending_shows_no_payload_that_the_filter_never_took_nor_does_an_upgrade() {
    let site = Site::new().await;
    let callers = limited_operators(&site).await;
    site.hook.answer(400);
    let mut deliveries = Vec::new();
    for (prefix, payload) in [(MARK, json!({})), ("own", json!({ "total": 9 }))] {
        for fate in ["amended", "discarded"] {
            deliveries.push(place(&site, &format!("{prefix}-{fate}"), payload.clone()).await);
        }
    }
    site.failures(4).await;
    site.hook.answer(200);
    for pair in deliveries.chunks(2) {
        let amendment = json!({ "payload": r#"{"total": 7}"#, "reason": "a test" });
        site.post(&format!("deliveries/{}/amend", pair[0]["id"]), amendment).await;
        site.post(&format!("deliveries/{}/discard", pair[1]["id"]), json!({ "reason": "a test" })).await;
        reaches(&site, &pair[0], "SUCCESS").await;
        reaches(&site, &pair[1], "DISCARDED").await;
    }
    let check = async || {
        for (private, own) in deliveries[..2].iter().zip(&deliveries[2..]) {
            is_withheld(&site, &callers, private).await;
            is_shown(&callers, own).await;
        }
    };
    check().await;

    let undo =
        "DROP TABLE outbox.withheld, outbox.kept_limit; ALTER TABLE outbox.console_user DROP group_limit;";
    let migration = include_str!("../../migrations/outbox/0030_who_sees_what.sql");
    site.database.execute(&format!("{undo}{migration}")).await;
    check().await;

    site.database.execute("UPDATE outbox.setting SET retention_secs = 1").await;
    eventually("the marks go with their events", async || {
        sendoff::outbox::purge(&site.database.pool).await.unwrap();
        site.database.count("SELECT count(*) FROM outbox.withheld").await == 0
    })
    .await;
}
