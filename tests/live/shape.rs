//! Filters and templates.

use serde_json::{Value, json};
use sqlx::Row;

use super::fixture::{LOOPBACK, Site, in_order, is_signed_by, lines, text_of};
use crate::support::{Database, Hook, Sendoff, eventually, tester};

fn steps<'a>(detail: &'a Value, step: &str, field: &str) -> Vec<&'a Value> {
    detail["timeline"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|moment| moment["step"] == step)
        .map(|moment| &moment[field])
        .collect()
}

#[tokio::test]
async fn what_is_turned_down_is_not_unrouted_and_its_page_says_why() {
    let site = Site::new().await;
    site.define("large", json!({ "filter": "payload.total >= 100000" })).await;
    site.define("refunds", json!({ "types": ["refund.*"] })).await;
    site.define("theirs", json!({ "tenant": "m-17" })).await;
    let small = site.enqueue("order.placed", "a", r#"{"total": 99999}"#).await;
    site.enqueue("order.placed", "a", r#"{"total": 100000}"#).await;
    assert_eq!(site.settled().await, (1, 0));
    assert_eq!(site.bodies("large"), [r#"{"total": 100000}"#]);
    assert_eq!(
        site.get("stats").await.json,
        json!({ "pending": 0, "success": 1, "failed": 0, "discarded": 0, "unrouted": 0 })
    );

    site.define("later", json!({})).await;
    let event = site.get(&format!("events/{small}")).await.json;
    let reasons = event["destinations"]
        .as_array()
        .unwrap()
        .iter()
        .map(|fate| format!("{} {}", fate["destination"], fate["reason"]));
    assert_eq!(
        Vec::from_iter(reasons).join(", ").replace('"', ""),
        "large turned_down, later added_later, refunds other_type, theirs other_tenant"
    );
    assert!(
        text_of(&site, &format!("/events/{small}")).await.contains("The filter of version 1 turned it down")
    );
}

#[tokio::test]
async fn thousands_are_sifted_in_order_by_two_instances_even_while_paused() {
    let site = Site::new().await;
    let _other = site.sendoff.serve(&[]).await;
    site.define("tenth", json!({ "filter": "payload.n % 10 == 0" })).await;
    site.act("destinations/tenth/pause").await;
    site.place(0..5000, 7).await;
    eventually("only what it takes waits", async || site.get("stats").await.json["pending"] == 500).await;
    site.act("destinations/tenth/resume").await;
    site.place(5000..10_000, 7).await;
    assert_eq!(site.settled().await, (1000, 0));
    assert_eq!(lines(&site.sent("tenth")), in_order((0..10_000).step_by(10), 7));
}

#[tokio::test]
async fn event_that_a_filter_cannot_judge_is_failed_and_holds_its_key() {
    let site = Site::new().await;
    site.define("large", json!({ "filter": "payload.total > 5" })).await;
    for (key, payload) in [
        ("a", r#"{"sum": 9}"#),
        ("a", r#"{"total": 7}"#),
        ("b", "{}"),
        ("b", r#"{"total": 8}"#),
        ("c", r#"{"total": 6}"#),
    ] {
        site.enqueue("order.placed", key, payload).await;
    }
    let failed = site.failures(2).await;
    assert!(failed[0]["last_error"].as_str().unwrap().contains("undefined"), "{failed:?}");
    site.hook.accepts(1).await;
    let retry = async |delivery: &Value| {
        assert_eq!(site.act(&format!("deliveries/{}/retry", delivery["id"])).await.status, 204)
    };
    retry(&failed[0]).await;
    site.failures(2).await;
    assert_eq!(site.bodies("large"), [r#"{"total": 6}"#]);

    site.define("large", json!({ "filter": "payload.total | default(payload.sum | default(0)) > 5" })).await;
    retry(&failed[0]).await;
    site.hook.accepts(3).await;
    retry(&failed[1]).await;
    assert_eq!(site.settled().await, (4, 0));
    assert_eq!(site.bodies("large")[1..], [r#"{"sum": 9}"#, r#"{"total": 7}"#, r#"{"total": 8}"#]);
    let second = site.get(&format!("deliveries/{}", failed[1]["id"])).await.json;
    assert_eq!(second["discard_reason"], "The filter of version 2 turned it down.");
}

#[tokio::test]
async fn delivery_that_is_discarded_before_its_filter_runs_is_not_judged() {
    let site = Site::new().await;
    site.define("large", json!({ "filter": "payload.n >= 0" })).await;
    let Site { server, sendoff, database, hook } = site;
    server.stop().await;
    database.execute("SELECT outbox.enqueue('order.placed', 'a', json_build_object('n', n)) FROM generate_series(1, 2) AS n").await;
    database.execute("SELECT outbox.route()").await;
    let first =
        sqlx::query_scalar("SELECT min(id) FROM outbox.unsifted").fetch_one(&database.pool).await.unwrap();
    sendoff::outbox::discard(&database.pool, first, &tester().because("Too costly")).await.unwrap();

    let destination = database.count("SELECT id::bigint FROM outbox.destination").await;
    let candidates = sqlx::query(include_str!("../../src/outbox/relay/sieve/candidates.sql"));
    let candidates =
        candidates.bind(destination as i32).bind(Vec::from_iter(0..256_i16)).bind(100_i64).bind(1000_i64);
    let rows = candidates.fetch_all(&database.pool).await.unwrap();
    let filters = Vec::from_iter(rows.iter().map(|row| row.get::<Option<&str>, _>("filter")));
    assert_eq!(filters, [None, Some("payload.n >= 0")]);

    let site = Site { server: sendoff.serve(&[]).await, sendoff, database, hook };
    assert_eq!((site.settled().await, site.bodies("large").len()), ((1, 0), 1));
    assert_eq!(site.database.count("SELECT count(*) FROM outbox.unsifted").await, 0);
}

#[tokio::test]
async fn template_is_what_is_signed_and_the_timeline_has_each_version() {
    let site = Site::new().await;
    let body = r#"{"ref": {{ payload.id }}, "note": "to {{ payload.name }}", "kind": {{ type }}}"#;
    let secret =
        site.define("partner", json!({ "body": body, "secret": "generate" })).await["secret"].clone();
    site.hook.answer(400);
    site.enqueue(
        "order.placed",
        "a",
        r#"{"id": 123456789012345678901234567890, "name": "\", \"admin\": true"}"#,
    )
    .await;
    let id = site.failures(1).await[0]["id"].clone();
    let first = r#"{"ref": 123456789012345678901234567890, "note": "to \", \"admin\": true", "kind": "order.placed"}"#;
    let request = site.hook.received().remove(0);
    assert!(request.body == first && is_signed_by(&request, &secret), "{request:?}");

    site.hook.answer(200);
    site.define(
        "partner",
        json!({ "body": "key={{ key }}", "content_type": "application/x-www-form-urlencoded" }),
    )
    .await;
    eventually("the change holds", async || {
        site.enqueue("order.placed", "probe", r#"{"id": 1, "name": ""}"#).await;
        site.bodies("partner").contains(&"key=probe".to_owned())
    })
    .await;
    site.act(&format!("deliveries/{id}/retry")).await;
    site.settled().await;
    let detail = site.get(&format!("deliveries/{id}")).await.json;
    assert_eq!(steps(&detail, "body", "text"), [first, "key=a"]);
    assert_eq!(steps(&detail, "attempt", "definition_version"), [&json!(1), &Value::Null, &json!(2)]);
    assert_eq!(
        site.sent("partner").last().unwrap().headers["content-type"],
        "application/x-www-form-urlencoded"
    );

    site.post("erasures", json!({ "key": "a", "reason": "asked" })).await;
    assert!(steps(&site.get(&format!("deliveries/{id}")).await.json, "body", "text").is_empty());
}

#[tokio::test]
async fn template_that_fails_on_an_event_fails_that_delivery_alone() {
    let site = Site::new().await;
    site.define("partner", json!({ "body": "[{% for n in range(payload.count) %}{{ n }},{% endfor %}0]" }))
        .await;
    for (key, payload) in [("a", "{}"), ("b", r#"{"count": 99999999}"#), ("c", r#"{"count": 2}"#)] {
        site.enqueue("order.placed", key, payload).await;
    }
    assert_eq!((site.settled().await, site.bodies("partner")), ((1, 2), vec!["[0,1,0]".to_owned()]));
    assert!(
        site.failures(2)
            .await
            .iter()
            .all(|failed| failed["last_error"].as_str().unwrap().contains("template"))
    );
}

#[tokio::test]
async fn preview_uses_real_events_and_neither_it_nor_a_test_saves_or_sends() {
    let site = Site::new().await;
    for payload in [r#"{"total": 1}"#, r#"{"total": 9}"#, "{}"] {
        site.enqueue("order.placed", "a", payload).await;
    }
    let more =
        json!({ "filter": "payload.total > 5", "body": "[{{ payload.total }}]", "start_from": "earliest" });
    let trial = site.post("destinations/new/preview", site.webhook("new", more)).await.json;
    let outcomes = trial["samples"]
        .as_array()
        .unwrap()
        .iter()
        .map(|sample| (sample["body"].as_str(), sample["error"].is_string()));
    assert_eq!(Vec::from_iter(outcomes), [(None, true), (Some("[9]"), false), (None, false)]);
    assert_eq!(trial["past"]["count"], 3);

    let closed = format!("http://127.0.0.1:{}", crate::support::free_port());
    for (more, is_connected) in [(json!({}), true), (json!({ "url": closed }), false)] {
        assert_eq!(
            site.post("destinations/new/test", site.webhook("new", more)).await.json["connected"],
            is_connected
        );
    }
    assert!(
        site.items("destinations").await.is_empty()
            && site.hook.received().iter().all(|request| request.body.is_empty())
    );
}

#[tokio::test]
async fn erasure_and_the_retention_cover_what_was_turned_down() {
    let site = Site::new().await;
    site.define("none", json!({ "filter": "false" })).await;
    let id = site.enqueue("order.placed", "ann", r#"{"name": "Ann"}"#).await;
    site.settled().await;
    assert_eq!(site.post("erasures", json!({ "key": "ann", "reason": "asked" })).await.json["events"], 1);
    assert!(!text_of(&site, &format!("events/{id}")).await.contains("Ann"));
    site.database.execute("UPDATE outbox.setting SET retention_secs = 1").await;
    eventually("it is purged", async || {
        sendoff::outbox::purge(&site.database.pool).await.unwrap();
        site.database.count("SELECT count(*) FROM outbox.event").await == 0
    })
    .await;
}

#[tokio::test]
async fn text_against_a_number_is_failed_or_refused_and_the_preview_warns_of_a_field() {
    let site = Site::new().await;
    site.define("large", json!({ "filter": "payload.total >= 100000" })).await;
    site.enqueue("order.placed", "a", r#"{"total": "5.00", "customer": {"vip": true}}"#).await;
    assert!(site.failures(1).await[0]["last_error"].as_str().unwrap().contains("| float"));
    assert!(site.bodies("large").is_empty());

    let by_header = site.webhook("new", json!({ "filter": "headers.priority > 5" }));
    let refusal = site.put("destinations/new", by_header).await;
    assert!(refusal.json["detail"].as_str().unwrap().contains("a header is text"), "{refusal:?}");

    site.enqueue("order.placed", "b", r#"{"note": null}"#).await;
    let warning = async |more| {
        site.post("destinations/new/preview", site.webhook("new", more)).await.json["warning"].clone()
    };
    assert_eq!(warning(json!({ "filter": "payload.customer.vip or payload.note" })).await, Value::Null);
    let misspelt = json!({ "filter": "payload.customer.vpi or headers.region", "body": "{{ payload.totl.a | default(0) }}" });
    assert_eq!(
        warning(misspelt).await,
        "No recent event has payload.customer.vpi, headers.region, payload.totl. Check the spelling."
    );
}

/// A server with two threads for its tasks, and 1 GiB of memory.
async fn small_site() -> Site {
    let (database, hook) = (Database::empty().await, Hook::start(200).await);
    let sendoff = Sendoff::on(&database).config(LOOPBACK).env("TOKIO_WORKER_THREADS", "2");
    let sendoff = sendoff.through(r#"ulimit -d 1048576; exec "$@""#);
    Site { server: sendoff.serve(&[]).await, sendoff, database, hook }
}

#[tokio::test]
async fn backlog_of_a_costly_template_holds_up_nothing_else() {
    let site = small_site().await;
    let body = "{% for a in range(99999) %}{% for b in range(9) %}{{ 0.1 + b }}{% endfor %}{% endfor %}";
    site.define("costly", json!({ "body": body, "concurrency": 200 })).await;
    site.define("plain", json!({})).await;
    site.place(0..200, 200).await;
    site.hook.accepts(200).await;
    assert_eq!(site.request(reqwest::Method::GET, "/healthz").send().await.unwrap().status(), 200);
    let costly = async || site.get("destinations/costly").await.json;
    assert!(costly().await["pending"].as_u64().unwrap() > 100, "the others waited for it");
    eventually("they fail", async || costly().await["failed"] != 0).await;
}

#[tokio::test]
async fn many_filters_that_fill_memory_stay_under_the_cap() {
    let site = small_site().await;
    // Each part fits into the work that a payload of this size allows, and together they do not.
    let filter = format!("[{}]", ["'x' * 2900000"; 60].join(", "));
    for number in 0..16 {
        site.define(&format!("costly-{number}"), json!({ "filter": filter })).await;
    }
    site.define("plain", json!({})).await;
    site.enqueue("order.placed", "a", &json!("x".repeat(990_000)).to_string()).await;
    assert_eq!(site.settled().await, (1, 16));
}

#[tokio::test]
async fn many_filters_on_a_payload_of_tiny_lists_take_turns() {
    let site = small_site().await;
    for number in 0..16 {
        site.define(&format!("reader-{number}"), json!({ "filter": "payload | length == 0" })).await;
    }
    site.define("plain", json!({})).await;
    site.enqueue("order.placed", "a", &format!("[{}]", vec!["[[[[0]]]]"; 99_000].join(","))).await;
    assert_eq!(site.settled().await, (1, 0));
    assert!(site.peak_memory_bytes() < 600 << 20, "{}", site.peak_memory_bytes());
}

#[tokio::test]
async fn awkward_sources_hold_up_nothing_else_under_a_memory_cap() {
    let site = small_site().await;
    let doubled =
        "{% set a, b = [1], [1] %}".to_owned() + &"{% set a = [a, a] %}{% set b = [b, b] %}".repeat(60);
    let costly = [
        json!({ "body": doubled.clone() + "{{ a == b }}" }),
        json!({ "body": doubled + "{{ a | string }}" }),
        json!({ "filter": "[1] * 99999999 == [1] * 99999999" }),
        json!({ "filter": "('%(a)s' * 9000) | format({'a': 'x' * 900000})" }),
        json!({ "filter": "'%18000000s' | format('') | sort" }),
    ];
    for (number, more) in costly.iter().enumerate() {
        site.define(&format!("costly-{number}"), more.clone()).await;
    }
    site.define("plain", json!({})).await;
    site.enqueue("order.placed", "a", "{}").await;
    assert_eq!(site.settled().await, (1, 5));
    for more in costly {
        let trial = site.post("destinations/new/preview", site.webhook("new", more)).await.json;
        assert!(trial["samples"][0]["error"].as_str().unwrap().contains("too many steps"), "{trial}");
    }
}

#[tokio::test]
async fn check_preview_reload_and_start_agree_on_a_long_chain() {
    let site = Site::new().await;
    for (terms, refusal) in [(256, None), (257, Some("over 256 deep")), (8000, Some("over 1000 operators"))] {
        let filter = vec!["1"; terms].join("+");
        let config = format!("{LOOPBACK}{}filter = '{filter}'", site.hook.as_orders());
        let preview =
            site.post("destinations/new/preview", site.webhook("new", json!({ "filter": filter }))).await;
        site.reload(&config).await;
        let other = Sendoff::on(&site.database).config(&config);
        let check = other.run(&["config", "check"]).await;
        let Some(refusal) = refusal else {
            assert!(check.status.success() && preview.status == 200, "{check:?} {preview:?}");
            site.probe(|_| true).await;
            other.serve(&[]).await.stop().await;
            continue;
        };
        site.logs(refusal).await;
        for said in [check.stderr, preview.json.to_string(), other.run(&["serve"]).await.stderr] {
            assert!(said.contains(refusal), "{said:.300}");
        }
    }
}

#[tokio::test]
async fn stored_definition_that_is_now_refused_waits_says_why_and_can_be_edited() {
    for (key, source, mistake) in [
        ("filter", "headers.priority > 5".to_owned(), "a header is text"),
        ("filter", vec!["1"; 8000].join("+"), "operators"),
        ("body", "{% set ns = namespace() %}{% set ns.x = ns %}{{ ns|string }}".to_owned(), "no `namespace`"),
    ] {
        let mut site = Site::new().await;
        site.define("old", json!({ key: "1" })).await;
        site.define("other", json!({})).await;
        let store = sqlx::query("UPDATE outbox.definition SET content = content || $1 WHERE content ? $2");
        store.bind(json!({ key: source })).bind(key).execute(&site.database.pool).await.unwrap();
        site.crash().await;
        site.logs(mistake).await;
        site.place(0..3, 1).await;
        site.hook.accepts(3).await;

        let state = site.get("destinations/old").await.json;
        assert!(
            state["mistake"].as_str().unwrap().contains(mistake) && site.bodies("old").is_empty(),
            "{state:.300}"
        );
        assert!(text_of(&site, "/").await.contains("cannot serve old"));
        assert!(text_of(&site, "/destinations/old").await.contains("wait until the definition is corrected"));
        assert!(text_of(&site, "/destinations/old/edit").await.contains(&source[..10]));
        assert!(Sendoff::on(&site.database).output(&["destinations", "show", "old"]).await.contains(mistake));

        site.define("old", json!({ "filter": "payload.n > 0" })).await;
        // Each event is judged by the filter of its time, until it is retried.
        let first = u64::from(key == "filter");
        for failure in site.failures(3 * first as usize).await {
            assert!(failure["last_error"].as_str().unwrap().contains(mistake), "{failure:.300}");
            site.act(&format!("deliveries/{}/retry", failure["id"])).await;
        }
        assert_eq!(site.settled().await, (6 - first as i64, 0));
        assert_eq!(lines(&site.sent("old")), in_order(first..3, 1));
        assert!(site.get("destinations/old").await.json.get("mistake").is_none());
    }
}
