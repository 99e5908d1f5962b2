use serde_json::{Value, json};

use super::fixture::{LOOPBACK, Site, in_order, lines, text_of};
use crate::support::{Hook, eventually};

#[tokio::test]
async fn every_instance_serves_a_new_destination_and_a_restarted_one_too() {
    let mut site = Site::new().await;
    let other = site.sendoff.serve(&[]).await;
    let definition = site.webhook("partner", json!({}));
    let answers = [
        site.put("destinations/partner", definition.clone()).await,
        other.put("destinations/partner", definition).await,
    ];
    assert_eq!(
        answers.map(|answer| (answer.status, answer.json["version"].clone())),
        [(201, json!(1)), (200, json!(1))]
    );
    eventually("both serve it", async || site.get("destinations/partner").await.json["relays"] == 2).await;

    other.stop().await;
    site.server.stop().await;
    site.server = site.sendoff.serve(&[]).await;
    site.place(0..100, 7).await;
    assert_eq!(site.settled().await, (100, 0));
    assert_eq!(lines(&site.sent("partner")), in_order(0..100, 7));
}

#[tokio::test]
async fn hundred_changes_under_traffic_lose_repeat_and_reorder_nothing() {
    let site = Site::new().await;
    let _other = site.sendoff.serve(&[]).await;
    for round in 0..100 {
        let filter = (round % 3 == 1).then_some("payload.n >= 0");
        let url = format!("{}/{}", site.hook.url, round % 2);
        site.define("partner", json!({ "url": url, "filter": filter, "concurrency": 1 + round % 9 })).await;
        site.place(round * 20..round * 20 + 20, 13).await;
    }
    assert_eq!(site.settled().await, (2000, 0));
    assert_eq!(lines(&site.hook.received()), in_order(0..2000, 13));
    assert_eq!(site.items("destinations/partner/versions?limit=1000").await.len(), 100);
}

#[tokio::test]
async fn versions_show_their_differences_and_an_old_one_comes_back() {
    let site = Site::new().await;
    site.define("partner", json!({})).await;
    site.define("partner", json!({ "method": "PUT", "types": ["order.placed"] })).await;
    site.probe(|request| request.method == "PUT").await;
    let versions = site.items("destinations/partner/versions").await;
    assert_eq!(
        (&versions[0]["actor"], &versions[0]["changes"]),
        (
            &json!("token:tests"),
            &json!([
                { "path": "types.0", "before": "\"order.*\"", "after": "\"order.placed\"" },
                { "path": "method", "before": null, "after": "\"PUT\"" },
            ])
        )
    );

    assert_eq!(site.act("destinations/partner/versions/1/restore").await.json["version"], 3);
    site.probe(|request| request.method == "POST").await;
    let now = site.get("destinations/partner").await.json;
    assert_eq!((&now["definition"], &now["types"]), (&versions[1]["definition"], &json!(["order.*"])));
    site.act("destinations/partner/versions/9/restore").await.problem(404);
    assert!(
        site.items("audit").await.iter().any(|entry| entry["target"] == "destination partner: version 3")
    );
}

#[tokio::test]
async fn corrected_address_ends_an_outage_at_once() {
    let (site, down) = (Site::new().await, Hook::start(503).await);
    site.define("partner", json!({ "url": down.url, "retry": { "first_delay": "1h", "max_delay": "1h" } }))
        .await;
    site.place(0..30, 5).await;
    eventually("it is down", async || site.get("destinations/partner").await.json["outage"].is_object())
        .await;
    site.define("partner", json!({})).await;
    assert_eq!(site.settled().await, (30, 0));
    assert_eq!(lines(&site.sent("partner")), in_order(0..30, 5));
}

#[tokio::test]
async fn mistake_is_refused_with_its_key_and_changes_nothing() {
    let site = Site::new().await;
    site.define("partner", json!({})).await;
    for (key, value, words) in [
        ("filter", json!("payload.total >="), "line 1"),
        ("body", json!("{\n\"a\": {{ payload.a | lowr }}}"), "line 2"),
        ("url", json!("ftp://127.0.0.1"), "http"),
        ("types", json!([]), "at least one"),
        ("types", json!("order.*"), "expected"),
        ("kind", json!("carrier-pigeon"), "webhook"),
        ("method", json!("GET"), "PUT"),
        ("answers", json!({ "404": "fine" }), "delivered"),
        ("answers", json!({ "4": "delivered" }), "4"),
        ("timeuot", json!("1s"), "Unknown key"),
        ("concurrency", json!(0), "between"),
        ("start_from", json!("yesterday"), "earliest"),
        ("tenant", json!(""), "1 to 255"),
        ("name", json!("other"), "renamed"),
        ("source", json!("a\0b"), "NUL"),
    ] {
        let answer = site.put("destinations/partner", site.webhook("partner", json!({ key: value }))).await;
        assert!(answer.problem(422).contains(words) && answer.json["key"] == key, "{answer:?}");
    }
    assert_eq!(site.put("destinations/no%20spaces", site.webhook("a", json!({}))).await.json["key"], "name");
    site.put("destinations/partner", json!([])).await.problem(422);
    assert_eq!(site.items("destinations/partner/versions").await.len(), 1);
    site.get("destinations/nobody").await.problem(404);
}

#[tokio::test]
async fn file_and_applications_own_what_they_declare() {
    let site = Site::with(|hook| format!("apps = ['mileage']\n{LOOPBACK}{}", hook.as_orders())).await;
    for (name, words) in [("orders", "config file"), ("mileage", "handler")] {
        let answer = site.put(&format!("destinations/{name}"), site.webhook(name, json!({}))).await;
        assert!(answer.problem(409).contains(words), "{answer:?}");
    }
    assert_eq!(site.get("destinations/orders").await.json["source"], "file");
    assert_eq!(site.get("destinations/mileage").await.json["definition"], Value::Null);

    site.reload(&format!("apps = ['mileage']\n{LOOPBACK}")).await;
    eventually("it is let go", async || site.get("destinations/orders").await.json["relays"] == 0).await;
    site.place(0..3, 1).await;
    site.define("orders", json!({})).await;
    assert_eq!((site.settled().await, site.sent("orders").len()), ((3, 0), 3));

    site.reload(&format!("apps = ['mileage']\n{LOOPBACK}{}", site.hook.as_orders())).await;
    site.probe(|request| request.uri == "/").await;
    assert_eq!(site.get("destinations/orders").await.json["source"], "file");
}

#[tokio::test]
async fn retired_destination_collects_nothing_until_it_is_defined_again() {
    let mut site = Site::new().await;
    site.define("partner", json!({})).await;
    site.act("destinations/partner/retire").await;
    site.crash().await;
    site.place(0..2, 1).await;
    assert_eq!(site.get("stats").await.json["unrouted"], 2);
    assert_eq!(site.define("partner", json!({})).await["version"], 2);
    assert_eq!(site.get("destinations/partner").await.json["retired"], false);
}

#[tokio::test]
async fn hundred_that_go_down_together_make_one_alert_and_head_the_list() {
    let (slack, down) = (Hook::start(200).await, Hook::start(503).await);
    let timings = "[alerting]\ncheck_every = '200ms'\ndown_after = '3s'\nrecover_after = '1s'\n";
    let site =
        Site::with(|_| format!("{LOOPBACK}{timings}[[alerts]]\nkind = 'webhook'\nurl = '{}'", slack.url))
            .await;
    for n in 0..130 {
        let more = if n < 30 { json!({ "types": ["refund.*"] }) } else { json!({ "url": down.url }) };
        site.define(&format!("shop-{n:03}"), more).await;
    }
    site.place(0..1, 1).await;
    slack.accepts(1).await;
    eventually("all are in it", async || {
        site.items("incidents").await[0]["title"] == "100 destinations are down"
    })
    .await;
    for page in ["/", "/destinations"] {
        let text = text_of(&site, page).await;
        assert!(
            text.contains("/destinations/shop-030") && !text.contains("/destinations/shop-000"),
            "{page}"
        );
    }
    assert!(text_of(&site, "/destinations?q=REFUND").await.contains("30 destinations"));

    down.answer(200);
    assert_eq!(site.settled().await, (100, 0));
    let told = slack.accepts(2).await;
    assert_eq!((told.len(), site.items("incidents").await.len()), (2, 1));
    assert_eq!(told[1].json()["title"], "Resolved: 100 destinations were down");
}
