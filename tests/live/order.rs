//! Past events and the order of their keys, where backfills meet outages, filters, Route and the purge.

use std::time::Duration;

use sendoff::outbox;
use serde_json::{Value, json};

use super::fixture::{Site, in_order, lines, text_of};
use crate::support::{Sendoff, eventually};

async fn backfill(site: &Site, name: &str, request: Value) -> Value {
    let answer = site.post(&format!("destinations/{name}/backfills"), request).await;
    assert_eq!(answer.status, 202, "{answer:?}");
    site.backfilled(name).await
}

async fn route(site: &Site, request: Value) -> Value {
    let answer = site.post("unrouted/route", request).await;
    assert_eq!(answer.status, 200, "{answer:?}");
    site.settled().await;
    answer.json
}

/// Purges all that has finished, and then keeps everything again.
async fn purge_all(site: &Site, until: &str) {
    let pool = &site.database.pool;
    outbox::set_retention(pool, Duration::from_secs(1)).await.unwrap();
    eventually(until, async || {
        outbox::purge(pool).await.unwrap();
        site.get("stats").await.json["success"] == 0
    })
    .await;
    outbox::set_retention(pool, Duration::from_secs(86_400)).await.unwrap();
}

fn marked(site: &Site, name: &str) -> Vec<String> {
    let sent =
        site.sent(name).into_iter().filter(|request| request.headers.contains_key("sendoff-out-of-order"));
    sent.map(|request| String::from_utf8(request.body.to_vec()).unwrap()).collect()
}

#[tokio::test]
async fn a_live_event_that_is_stuck_in_an_outage_waits_for_the_past() {
    let site = Site::new().await;
    site.place(0..4010, 10).await;
    site.define("partner", json!({})).await;
    site.hook.answer(503);
    site.place(4010..4020, 10).await;
    let stuck = "SELECT count(*) FROM outbox.open_row WHERE outage_count > 0";
    eventually("all are stuck", async || site.database.count(stuck).await == 10).await;
    site.post("destinations/partner/backfills", json!({ "from": "earliest" })).await;
    eventually("they are routed", async || site.get("stats").await.json["unrouted"] == 0).await;
    site.hook.answer(200);
    assert_eq!(site.backfilled("partner").await["left_out"], 0);
    assert_eq!(lines(&site.sent("partner")), in_order(0..4020, 10));
}

#[tokio::test]
async fn an_overtaken_event_is_left_out_until_a_person_sends_it() {
    let site = Site::new().await;
    site.define("copy", json!({ "filter": "payload >= 10" })).await;
    let old = site.enqueue("order.changed", "a", "5").await;
    for (key, payload) in [("a", "1"), ("a", "10"), ("a", "6"), ("b", "7"), ("c", "2")] {
        site.enqueue("order.changed", key, payload).await;
    }
    site.settled().await;

    // The filter is asked first: nobody wants the event 1, so it is not among those left out.
    site.define("copy", json!({ "filter": "payload >= 5", "start_from": "earliest" })).await;
    let done = site.backfilled("copy").await;
    assert!(
        done["total"] == 3 && done["done"] == 3 && done["filtered_out"] == 1 && done["left_out"] == 1,
        "{done}"
    );
    let mut bodies = site.bodies("copy");
    bodies.sort();
    assert_eq!(bodies, ["10", "6", "7"]);
    let left_out = site.get("destinations/copy/left-out").await.json;
    assert!(left_out["count"] == 1 && left_out["items"][0]["event_id"] == old, "{left_out}");
    assert!(text_of(&site, "destinations/copy/left-out?format=csv").await.contains(&old));
    assert!(Sendoff::on(&site.database).output(&["destinations", "left-out", "copy"]).await.contains(&old));
    assert_eq!(site.get(&format!("events/{old}")).await.json["destinations"][0]["reason"], "left_out");

    let only = json!({ "from": "earliest", "only_left_out": true });
    assert!(site.post("destinations/copy/backfills", only).await.problem(422).contains("out of order"));
    let done =
        backfill(&site, "copy", json!({ "from": "earliest", "only_left_out": true, "out_of_order": true }))
            .await;
    assert!(done["total"] == 1 && done["left_out"] == 0, "{done}");
    assert_eq!((marked(&site, "copy"), site.sent("copy").len()), (vec!["5".to_owned()], 4));
    assert_eq!(site.get("destinations/copy/left-out").await.json["count"], 0);
}

#[tokio::test]
async fn route_leaves_out_an_event_whose_successor_was_sent_and_purged() {
    let site = Site::new().await;
    site.define("copy", json!({ "types": ["user.deleted"] })).await;
    for (event_type, key, payload) in
        [("user.updated", "a", "1"), ("user.deleted", "a", "2"), ("user.updated", "b", "3")]
    {
        site.enqueue(event_type, key, payload).await;
    }
    site.settled().await;
    purge_all(&site, "the deletion is purged").await;

    let routed = route(&site, json!({ "type": "user.updated", "destination": "copy" })).await;
    assert!(routed["events"] == 1 && routed["left_out"] == 1, "{routed}");
    assert_eq!(site.bodies("copy"), ["2", "3"]);
    site.database.execute("UPDATE outbox.skipped SET at = now() - interval '1 minute'").await;
    purge_all(&site, "it is no longer listed as left out").await;
    assert_eq!(site.get("destinations/copy/left-out").await.json["count"], 0);
    assert_eq!(site.get("stats").await.json["unrouted"], 1);
    assert_eq!(route(&site, json!({ "destination": "copy" })).await["left_out"], 1);
    let routed =
        route(&site, json!({ "type": "user.updated", "destination": "copy", "out_of_order": true })).await;
    assert!(routed["events"] == 1 && routed["left_out"] == 0, "{routed}");
    assert_eq!(marked(&site, "copy"), ["1"]);

    purge_all(&site, "all is purged").await;
    let left = "SELECT count(*) FROM (SELECT FROM outbox.event UNION ALL SELECT FROM outbox.last_sent
        UNION ALL SELECT FROM outbox.purged UNION ALL SELECT FROM outbox.out_of_order) AS rows";
    assert_eq!(site.database.count(left).await, 0);
}

#[tokio::test]
async fn a_left_out_event_stays_unrouted_until_it_is_deleted_or_erased() {
    let site = Site::new().await;
    for (key, payload) in [("deleted", "1"), ("private", "1"), ("unwanted", "0")] {
        site.enqueue("order.placed", key, payload).await;
    }
    site.define("copy", json!({ "filter": "payload > 0" })).await;
    for key in ["deleted", "private", "unwanted"] {
        site.enqueue("order.placed", key, "2").await;
    }
    site.settled().await;
    assert_eq!(route(&site, json!({})).await["left_out"], 2);
    let counts = async || {
        let left_out = site.get("destinations/copy/left-out").await.json["count"].take();
        [site.get("stats").await.json["unrouted"].take(), left_out]
    };
    assert_eq!(counts().await, [2, 2]);

    let private = site.items("destinations/copy/left-out").await[0]["event_id"].take();
    assert_eq!(
        site.post("erasures", json!({ "key": "private", "reason": "A test" })).await.json["events"],
        2
    );
    assert_eq!(counts().await, [1, 1]);
    let fates = site.get(&format!("events/{}", private.as_str().unwrap())).await.json;
    assert_eq!(fates["destinations"][0]["reason"], "erased");
    let deleted =
        site.post("unrouted/discard", json!({ "type": "order.placed", "reason": "Obsolete" })).await;
    assert_eq!(deleted.json["events"], 1);
    assert_eq!(counts().await, [0, 0]);
    assert_eq!(site.database.count("SELECT count(*) FROM outbox.event WHERE key = 'deleted'").await, 1);
}

#[tokio::test]
async fn routed_events_go_ahead_of_newer_ones_that_wait() {
    let site = Site::new().await;
    site.place(0..20, 4).await;
    site.define("partner", json!({})).await;
    site.act("destinations/partner/pause").await;
    site.place(20..40, 4).await;
    assert_eq!(site.post("unrouted/route", json!({})).await.json["events"], 20);
    site.act("destinations/partner/resume").await;
    site.settled().await;
    assert_eq!(lines(&site.sent("partner")), in_order(0..40, 4));
}

#[tokio::test]
async fn an_earlier_type_that_is_routed_along_goes_where_it_is_configured_to() {
    let site = Site::new().await;
    for (event_type, payload) in [("stock.reserved", "1"), ("note.made", "2"), ("parcel.sent", "3")] {
        site.enqueue(event_type, "a", payload).await;
    }
    site.define("stock", json!({ "types": ["stock.*"] })).await;
    site.define("chosen", json!({})).await;
    let routed =
        route(&site, json!({ "type": "parcel.sent", "destination": "chosen", "keep_order": true })).await;
    assert_eq!(routed["events"], 3);
    assert_eq!([site.bodies("stock"), site.bodies("chosen")], [vec!["1"], vec!["2", "3"]]);
}

#[tokio::test]
async fn a_purged_delivery_is_not_sent_again_when_the_retention_is_raised() {
    let site = Site::new().await;
    site.define("partner", json!({})).await;
    site.define("slow", json!({})).await;
    site.act("destinations/slow/pause").await;
    let event = site.enqueue("order.placed", "a", "1").await;
    site.hook.accepts(1).await;
    eventually("it has succeeded", async || site.get("stats").await.json["success"] == 1).await;
    purge_all(&site, "its delivery is purged").await;

    assert_eq!(site.get(&format!("events/{event}")).await.json["destinations"][1]["reason"], "purged");
    site.act("destinations/slow/resume").await;
    assert_eq!(
        backfill(&site, "partner", json!({ "from": "earliest", "out_of_order": true })).await["total"],
        0
    );
    assert_eq!(site.bodies("partner"), ["1"]);
}

#[tokio::test]
async fn the_purge_waits_for_a_backfill_which_counts_an_erased_event_apart() {
    let site = Site::new().await;
    site.define("first", json!({})).await;
    site.place(0..10, 10).await;
    site.settled().await;
    site.define("second", json!({})).await;
    let (pool, mut holder) = (&site.database.pool, site.database.pool.begin().await.unwrap());
    // No part can be routed while this is held.
    sqlx::query("LOCK outbox.out_of_order IN SHARE MODE").execute(&mut *holder).await.unwrap();
    site.post("destinations/second/backfills", json!({ "from": "earliest" })).await;
    eventually("it is listed", async || site.items("destinations/second/backfills").await[0]["total"] == 10)
        .await;
    site.database.execute("UPDATE outbox.sent_batch SET finished_at = now() - interval '8 days'").await;
    assert_eq!(outbox::purge(pool).await.unwrap(), 0);
    site.database.execute("UPDATE outbox.event SET erased_at = now() WHERE key = 'k3'").await;
    holder.rollback().await.unwrap();

    let done = site.backfilled("second").await;
    assert!(done["total"] == 10 && done["done"] == 9 && done["gone"] == 1, "{done}");
    assert_eq!(site.sent("second").len(), 9);
}

#[tokio::test]
async fn a_delayed_event_keeps_the_place_at_which_it_came_due_and_an_erased_one_is_not_counted() {
    let site = Site::new().await;
    site.define("first", json!({})).await;
    site.define("picky", json!({ "filter": "false" })).await;
    site.database
        .execute(
            "SELECT outbox.enqueue('order.expired', 'a', '2', delay => '1 s'); SELECT outbox.enqueue('order.changed', 'a', '1');
             SELECT outbox.enqueue('order.placed', 'private', '0')",
        )
        .await;
    site.settled().await;
    assert_eq!(site.post("erasures", json!({ "key": "private", "reason": "A test" })).await.status, 200);
    site.define("second", json!({ "start_from": "earliest" })).await;
    assert_eq!(site.backfilled("second").await["total"], 2);
    assert_eq!(site.bodies("second"), ["1", "2"]);
}

async fn delays_end(site: &Site, count: i64) {
    let placed = "SELECT count(pos) FROM outbox.delay";
    eventually("they have come due", async || site.database.count(placed).await == count).await;
}

#[tokio::test]
async fn a_delayed_event_that_nobody_took_also_counts_from_when_it_came_due() {
    let site = Site::new().await;
    site.define("early", json!({ "types": ["order.changed"] })).await;
    site.database
        .execute(
            "SELECT outbox.enqueue('order.expired', key, json_build_array(key, 2), delay => '1 s') FROM unnest('{a, b}'::text[]) AS key;
             SELECT outbox.enqueue('order.changed', key, json_build_array(key, 1)) FROM unnest('{a, b}'::text[]) AS key",
        )
        .await;
    delays_end(&site, 2).await;
    site.enqueue("order.changed", "b", r#"["b", 3]"#).await;
    site.settled().await;
    let numbers = |name, key| {
        let bodies = site.sent(name).into_iter().map(|request| request.json());
        Vec::from_iter(bodies.filter(|body| body[0] == key).map(|body| body[1].as_i64().unwrap()))
    };

    let routed = route(&site, json!({ "type": "order.expired", "destination": "early" })).await;
    assert!(routed["events"] == 1 && routed["left_out"] == 1, "{routed}");
    assert_eq!([numbers("early", "a"), numbers("early", "b")], [[1, 2], [1, 3]]);
    site.define("late", json!({ "start_from": "earliest" })).await;
    site.backfilled("late").await;
    assert_eq!([numbers("late", "a"), numbers("late", "b")], [vec![1, 2], vec![1, 2, 3]]);

    let everything =
        "SELECT count(*) FROM (SELECT FROM outbox.event UNION ALL SELECT FROM outbox.delay) AS rows";
    site.database.execute("UPDATE outbox.skipped SET at = now() - interval '1 minute'").await;
    purge_all(&site, "all is purged").await;
    assert_eq!(site.database.count(everything).await, 0);
}

#[tokio::test]
async fn events_with_one_delay_keep_their_order_whichever_of_them_was_taken() {
    let site = Site::new().await;
    site.define("first", json!({ "types": ["order.reminded"] })).await;
    site.define("last", json!({ "types": ["order.expired"] })).await;
    site.database
        .execute(
            "SELECT outbox.enqueue('order.reminded', 'a', '1', delay => '1 s');
             SELECT outbox.enqueue('order.expired', 'a', '2', delay => '1 s')",
        )
        .await;
    site.settled().await;
    for (name, left_out, bodies) in [("first", 0, vec!["1", "2"]), ("last", 1, vec!["2"])] {
        site.define(name, json!({ "start_from": "earliest" })).await;
        assert_eq!(site.backfilled(name).await["left_out"], left_out, "{name}");
        assert_eq!(site.bodies(name), bodies);
    }
}

#[tokio::test]
async fn a_backfill_sends_no_delayed_event_before_its_time() {
    let site = Site::new().await;
    site.database.execute("SELECT outbox.enqueue('order.expired', 'a', '2', delay => '1 hour')").await;
    site.define("partner", json!({})).await;
    site.enqueue("order.changed", "a", "1").await;
    site.settled().await;
    assert_eq!(site.post("unrouted/route", json!({})).await.json["left_out"], 0);
    assert_eq!(site.items("deliveries?status=PENDING").await[0]["wait"]["reason"], "scheduled");
    assert_eq!(site.bodies("partner"), ["1"]);
}

#[tokio::test]
async fn route_takes_along_the_types_that_went_ahead_while_an_event_was_delayed() {
    let site = Site::new().await;
    let both = "SELECT outbox.enqueue('a.expired', 'a', '2', delay => '1 s'); SELECT outbox.enqueue('a.changed', 'a', '1')";
    site.database.execute(both).await;
    delays_end(&site, 1).await;
    site.define("partner", json!({})).await;
    route(&site, json!({ "type": "a.expired", "destination": "partner", "keep_order": true })).await;
    assert_eq!(site.bodies("partner"), ["1", "2"]);
}

#[tokio::test]
async fn a_resend_keeps_the_order_of_a_delayed_event_and_the_next() {
    let site = Site::new().await;
    site.define("partner", json!({})).await;
    site.act("destinations/partner/pause").await;
    let delayed =
        "SELECT outbox.enqueue('order.placed', 'k' || n, json_build_object('n', n, 'key', n), delay => '1 s')
        FROM generate_series(0, 29) AS n";
    site.database.execute(delayed).await;
    delays_end(&site, 30).await;
    site.place(30..60, 30).await;
    site.act("destinations/partner/resume").await;
    site.settled().await;
    let resend = json!({ "action": "resend", "filter": { "from": "2000-01-01T00:00:00Z" }, "trial": 0 });
    assert_eq!(site.post("replays", resend).await.json["total"], 60);
    let sent = site.hook.accepts(120).await;
    assert_eq!([lines(&sent[..60]), lines(&sent[60..])], [in_order(0..60, 30), in_order(0..60, 30)]);
}
