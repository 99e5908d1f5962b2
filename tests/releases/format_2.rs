//! What format 2 added. `end2end/release/destinations.ts` made the data.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use standardwebhooks::Webhook;

use super::data::Opened;
use crate::support::{Received, eventually};

/// Opens the database, and has `partner` send all but its FAILED delivery.
async fn with_partner_resumed() -> Opened {
    let opened = Opened::new(2, &[]).await;
    opened.resume(&["partner"]).await;
    opened.rests_at(&["partner"], 0, 1).await;
    opened
}

fn sent_to_partner(opened: &Opened, key: &str) -> Vec<Received> {
    opened.sent("/partner").into_iter().filter(|request| request.headers["ce-subject"] == key).collect()
}

/// Waits until a destination's latest backfill is done and it has nothing left to send, and gives the backfill.
async fn backfilled(opened: &Opened, name: &str) -> Value {
    let latest = async || opened.api.items(&format!("destinations/{name}/backfills")).await.remove(0);
    eventually("the backfill is done", async || latest().await["is_done"] == true).await;
    opened.rests_at(&[name], 0, 0).await;
    latest().await
}

/// The numbers from 1 to `last` under each key.
fn lines(keys: &[&str], last: i64) -> BTreeMap<String, Vec<i64>> {
    keys.iter().map(|&key| (key.to_owned(), Vec::from_iter(1..=last))).collect()
}

#[tokio::test]
async fn stored_secrets_still_sign() {
    let opened = with_partner_resumed().await;
    let secret = |name: &str| opened.logins[name].as_str().unwrap();
    let sent = opened.sent("/partner");
    assert_eq!(sent.len(), 3);
    for request in sent {
        assert_eq!(request.headers["authorization"], secret("authorization"));
        for name in ["first_secret", "second_secret"] {
            Webhook::new(secret(name)).unwrap().verify(&request.body, &request.headers).unwrap();
        }
    }
}

#[tokio::test]
async fn stored_paths_leave_definitions_and_errors() {
    let quoted = "UPDATE outbox.attempt SET error = 'The webhook answered 404 Not Found: No /even or /partner'
                  WHERE error IS NOT NULL AND delivery_id IN (SELECT id FROM outbox.delivery WHERE destination_id = 5)";
    let opened = Opened::after(2, &[quoted], &[]).await;
    let listed = "SELECT count(*) FROM outbox.unredacted_destination";
    eventually("errors are redacted", async || opened.database.count(listed).await == 0).await;
    for path in ["/partner", "/shop", "/archive", "/mirror"] {
        assert_eq!(opened.database.tables_holding(path).await, [""; 0], "{path}");
    }
    // `/even` is another destination's path, and only text here.
    let errors =
        opened.database.texts("SELECT DISTINCT error FROM outbox.attempt WHERE error LIKE '%No /%'").await;
    assert_eq!(errors, ["The webhook answered 404 Not Found: No /even or [hidden]"]);
}

#[tokio::test]
async fn an_outage_error_that_an_earlier_erasure_left_is_erased() {
    let left = "UPDATE outbox.destination SET outage_since = now(), outage_error = 'No mina@example.com' WHERE id = 5;
                INSERT INTO outbox.audit (actor, action, target) VALUES ('ada', 'key.erase', '1 events')";
    let opened = Opened::after(2, &[left], &["--only", "console"]).await;
    eventually("it has started", async || opened.api.get("destinations/partner").await.status == 200).await;
    assert_eq!(opened.api.get("destinations/partner").await.json["outage"]["error"], "[erased]");
}

#[tokio::test]
async fn an_earlier_version_can_be_restored() {
    let opened = Opened::new(2, &[]).await;
    let restored = opened.api.act("destinations/partner/versions/1/restore").await.json;
    assert_eq!((&restored["version"], &restored["definition"]["types"]), (&json!(4), &json!(["invoice.*"])));
}

#[tokio::test]
async fn the_amended_bytes_go_in_their_place() {
    let sent = sent_to_partner(&with_partner_resumed().await, "amended");
    let bodies: Vec<_> = sent.iter().map(|request| &request.body).collect();
    assert_eq!(bodies, [r#"{"n": 1,  "note": "고침 1.10"}"#, r#"{"n":2}"#]);
    assert_eq!(sent[0].headers["sendoff-amended"], "true");
}

#[tokio::test]
async fn the_captured_table_still_makes_events() {
    let opened = with_partner_resumed().await;
    opened.database.execute("UPDATE products SET cost = 70; UPDATE products SET price = 110").await;
    eventually("the change arrives", async || sent_to_partner(&opened, "products:1").len() >= 2).await;
    let changes: Vec<_> = sent_to_partner(&opened, "products:1").iter().map(Received::json).collect();
    let row = |price| json!({ "id": 1, "price": price });
    assert_eq!(
        changes,
        [json!({ "before": null, "after": row(100) }), json!({ "before": row(100), "after": row(110) })]
    );
}

#[tokio::test]
async fn unfinished_backfills_end_with_each_event_once_and_in_order() {
    let opened = Opened::new(2, &[]).await;
    opened.resume(&["archive", "mirror"]).await;
    // `archive` was listed and partly routed. `mirror` was not yet listed, and its last events were in the tail.
    for (name, total, last) in [("archive", 12, 5), ("mirror", 15, 6)] {
        let backfill = backfilled(&opened, name).await;
        assert_eq!([&backfill["total"], &backfill["done"]], [total; 2], "{name}");
        assert_eq!(opened.arrivals(&format!("/{name}")), lines(&["stock-1", "stock-2", "stock-3"], last));
    }
}

#[tokio::test]
async fn the_filter_judges_what_awaited_it() {
    let opened = Opened::new(2, &[]).await;
    opened.resume(&["even"]).await;
    eventually("the last has arrived", async || opened.sent("/even").len() >= 5).await;
    opened.rests_at(&["even"], 0, 0).await;
    let bodies: Vec<_> = opened.sent("/even").iter().map(Received::json).collect();
    assert_eq!(bodies, [2, 4, 6, 8, 10].map(|n| json!({ "n": n, "key": "quote" })));
}

#[tokio::test]
async fn what_the_filter_turned_down_can_still_be_backfilled() {
    let opened = Opened::new(2, &[]).await;
    opened.rests_at(&["even"], 5, 0).await;
    let url = format!("{}/even", opened.hook.url);
    let all = json!({ "kind": "webhook", "types": ["quote.*"], "url": url, "start_from": "earliest" });
    assert_eq!(opened.api.put("destinations/even", all).await.status, 200);
    opened.rests_at(&["even"], 10, 0).await;
    opened.resume(&["even"]).await;
    backfilled(&opened, "even").await;
    assert_eq!(opened.arrivals("/even"), lines(&["quote"], 10));
}

#[tokio::test]
async fn a_tenant_gets_and_sees_only_its_own() {
    let opened = Opened::new(2, &[]).await;
    for (key, tenant) in [("stock-2", "m-19"), ("stock-1", "m-18")] {
        let arguments = format!(r#"'stock.counted', '{key}', '{{"n": 6}}', '{{"tenant": "{tenant}"}}'"#);
        opened.database.execute(&format!("SELECT outbox.enqueue({arguments})")).await;
    }
    opened.resume(&["shop"]).await;
    eventually("both have arrived", async || opened.sent("/shop").len() >= 2).await;
    opened.rests_at(&["shop"], 0, 0).await;
    assert_eq!(opened.arrivals("/shop"), BTreeMap::from([("stock-1".to_owned(), vec![5, 6])]));
    let seen = opened.api.with_token(opened.logins["tenant_token"].as_str()).items("deliveries").await;
    assert_eq!(Vec::from_iter(seen.iter().map(|delivery| &delivery["destination"])), ["shop"; 6]);
}

/// `books` has had both events. Its delivery of one was purged, and the retention was raised after that.
#[tokio::test]
async fn a_backfill_repeats_no_effect_whose_delivery_was_purged() {
    let opened = Opened::new(2, &[]).await;
    let backfill = opened.api.post("destinations/books/backfills", json!({ "from": "earliest" })).await;
    assert_eq!(backfill.status, 202, "{backfill:?}");
    backfilled(&opened, "books").await;
    assert_eq!(opened.database.texts("SELECT key FROM booked ORDER BY key").await, ["purged", "retained"]);
}

/// `books` lost deliveries to the purge after the unrouted event was committed, and `partner` lost none.
#[tokio::test]
async fn an_event_is_left_out_where_a_purged_one_may_have_overtaken_it() {
    for (destination, left_out) in [("books", 1), ("partner", 0)] {
        let opened = Opened::new(2, &[]).await;
        let request = json!({ "type": "nobody.listens", "destination": destination });
        let routed = opened.api.post("unrouted/route", request).await.json;
        assert_eq!([&routed["events"], &routed["left_out"]], [1 - left_out, left_out], "{destination}");
        let preview = json!({ "from": "earliest", "only_left_out": true, "out_of_order": true });
        let sendable =
            opened.api.post(&format!("destinations/{destination}/backfills/preview"), preview).await;
        assert_eq!(sendable.json["count"], left_out);
    }
}

#[tokio::test]
async fn a_delayed_event_that_came_due_for_nobody_follows_those_that_were_committed_meanwhile() {
    let before = [
        r#"SELECT outbox.enqueue('late.expired', key, '{"n": 2}', delay => '1 s') FROM unnest('{a, b}'::text[]) AS key;
           SELECT outbox.enqueue('late.changed', 'a', '{"n": 1}')"#,
        "SELECT outbox.route(), pg_sleep(1)",
        r#"SELECT outbox.enqueue('late.changed', 'b', '{"n": 3}')"#,
    ];
    let opened = Opened::after(2, &before, &[]).await;
    let placed =
        "SELECT count(*) FROM outbox.delay JOIN outbox.unrouted USING (event_id) WHERE delay.pos IS NOT NULL";
    eventually("it has its position", async || opened.database.count(placed).await == 1).await;
    let url = format!("{}/late", opened.hook.url);
    let late = json!({ "kind": "webhook", "types": ["late.*"], "url": url, "start_from": "earliest" });
    assert_eq!(opened.api.put("destinations/late", late).await.status, 201);
    backfilled(&opened, "late").await;
    assert_eq!(opened.arrivals("/late"), [("a".to_owned(), vec![1, 2]), ("b".to_owned(), vec![2, 3])].into());
}

#[tokio::test]
async fn no_earlier_purge_can_have_overtaken_an_event_from_after_the_upgrade() {
    let opened = Opened::new(2, &[]).await;
    let backdated =
        "INSERT INTO outbox.event (type, key, payload, created_at) VALUES ('old', 'new', '1', '2020-01-01Z')";
    opened.database.execute(backdated).await;
    let routed =
        opened.api.post("unrouted/route", json!({ "type": "old", "destination": "books" })).await.json;
    assert_eq!([&routed["events"], &routed["left_out"]], [1, 0]);
}
