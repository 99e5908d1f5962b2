use std::collections::BTreeSet;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::fixture::{LOOPBACK, Site, in_order, lines};
use crate::support::eventually;

async fn start(site: &Site, name: &str, from: Value) {
    let answer = site.post(&format!("destinations/{name}/backfills"), json!({ "from": from })).await;
    assert_eq!(answer.status, 202, "{answer:?}");
}

#[tokio::test]
async fn past_events_go_before_live_ones_of_their_key_once_each() {
    let site = Site::new().await;
    let _other = site.sendoff.serve(&[]).await;
    site.place(0..500, 17).await;
    site.define("first", json!({ "start_from": "earliest" })).await;
    site.place(500..2500, 17).await;
    site.backfilled("first").await;
    assert_eq!(site.get("stats").await.json["unrouted"], 0);

    let live = async {
        for n in (2500..3000).step_by(10) {
            site.place(n..n + 10, 17).await;
        }
    };
    // Behind a filter, parts are smaller.
    let in_several_parts = json!({ "start_from": "earliest", "filter": "payload.n >= 0" });
    tokio::join!(site.define("second", in_several_parts), live);
    let done = site.backfilled("second").await;
    assert!(done["total"].as_i64() >= Some(2500) && done["done"] == done["total"], "{done}");

    start(&site, "second", json!("earliest")).await;
    assert_eq!(site.backfilled("second").await["total"], 0);
    for name in ["first", "second"] {
        assert_eq!(lines(&site.sent(name)), in_order(0..3000, 17), "{name}");
    }
}

#[tokio::test]
async fn backfill_is_counted_first_and_starts_at_its_time() {
    let site = Site::new().await;
    site.place(0..10, 3).await;
    let from = chrono::Utc::now();
    site.place(10..30, 3).await;
    site.enqueue("refund.made", "a", "{}").await;
    site.define("partner", json!({})).await;
    let count = async |from: Value| {
        site.post("destinations/partner/backfills/preview", json!({ "from": from })).await
    };
    let past = count(json!(from)).await.json;
    assert!(past["count"] == 20 && past["retained_since"].is_string(), "{past}");
    assert!(count(json!("last week")).await.problem(422).contains("earliest"));

    start(&site, "partner", json!(from)).await;
    start(&site, "partner", json!(from)).await;
    site.backfilled("partner").await;
    assert_eq!(lines(&site.sent("partner")), in_order(10..30, 3));
    let past = count(json!("earliest")).await.json;
    assert!(past["count"] == 0 && past["left_out"] == 10, "{past}");
}

#[tokio::test]
async fn backfill_survives_a_crash_midway_and_holds_up_no_other() {
    let mut site = Site::with(|_| format!("lease = '1s'\n{LOOPBACK}")).await;
    site.place(0..4500, 50).await;
    site.define("other", json!({ "types": ["refund.*"] })).await;
    site.define("partner", json!({})).await;
    site.act("destinations/partner/pause").await;
    // The second part cannot be routed while this holds.
    site.database
        .execute(
            "CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''held''; END';
             CREATE TRIGGER hold BEFORE UPDATE ON outbox.backfill FOR EACH ROW WHEN (NEW.routed > 4000) EXECUTE FUNCTION hold()",
        )
        .await;
    start(&site, "partner", json!("earliest")).await;
    site.place(4500..4600, 50).await;
    site.act("destinations/partner/resume").await;
    eventually("the first part is done", async || {
        site.items("destinations/partner/backfills").await[0]["done"] == 4000
    })
    .await;
    site.enqueue("refund.made", "k1", "{}").await;
    eventually("the other has its event", async || site.sent("other").len() == 1).await;
    assert_eq!(site.sent("partner").len(), 4000);

    site.signal(nix::sys::signal::Signal::SIGKILL);
    site.database.execute("DROP TRIGGER hold ON outbox.backfill").await;
    site.crash().await;
    assert_eq!(site.backfilled("partner").await["done"], 4500);
    assert_eq!(lines(&site.sent("partner")), in_order(0..4600, 50));
}

/// The model: a destination gets what its definition takes when the event is committed, or when a backfill is asked
/// for, and gets it once. While it is paused, all that it will get goes in each key's order.
#[tokio::test]
async fn any_run_of_changes_and_backfills_agrees_with_a_simple_model() {
    let site = Site::new().await;
    for seed in 0..6 {
        let (mut random, name) = (StdRng::seed_from_u64(seed), format!("seed-{seed}"));
        let (mut events, mut owed, mut definition) = (Vec::new(), BTreeSet::new(), (0, 1));
        let takes = |(types, step): (u64, u64), &(n, own): &(u64, u64)| own <= types && n % step == 0;
        let define = async |(types, step): (u64, u64)| {
            let types = Vec::from_iter((0..=types).map(|own| format!("{name}.{own}")));
            site.define(
                &name,
                json!({ "types": types, "filter": (step > 1).then(|| format!("payload.n % {step} == 0")) }),
            )
            .await
        };
        define(definition).await;
        site.act(&format!("destinations/{name}/pause")).await;
        for n in 0..120 {
            match random.random_range(0..12) {
                0 => {
                    definition = (random.random_range(0..3), random.random_range(1..4));
                    define(definition).await;
                }
                1 => {
                    start(&site, &name, json!("earliest")).await;
                    let is_routed = "SELECT count(*) FROM outbox.backfill WHERE reached IS NOT NULL";
                    eventually("it is routed", async || site.database.count(is_routed).await == 0).await;
                    owed.extend(events.iter().filter(|event| takes(definition, event)).map(|event| event.0));
                }
                _ => {
                    let (event, payload) = ((n, random.random_range(0..3)), json!({ "n": n, "key": n % 4 }));
                    site.enqueue(
                        &format!("{name}.{}", event.1),
                        &format!("k{}", n % 4),
                        &payload.to_string(),
                    )
                    .await;
                    owed.extend(takes(definition, &event).then_some(n));
                    events.push(event);
                }
            }
            eventually("all is sifted", async || {
                site.database.count("SELECT count(*) FROM outbox.unsifted").await == 0
            })
            .await;
        }
        site.act(&format!("destinations/{name}/resume")).await;
        site.settled().await;
        assert_eq!(lines(&site.sent(&name)), in_order(owed.into_iter(), 4), "seed {seed}");
    }
}
