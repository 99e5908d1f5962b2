//! A typed time is read in the zone in which times are shown.

use chrono::{Datelike, Days, NaiveDate, Utc};
use serde_json::{Value, json};

use super::fixture::Site;
use crate::access::fixture::{Browser, add_user};
use crate::support::Sendoff;

/// Has delivered `early` at 23:00 on 1 March in Seoul, and `late` at 01:00 on the next day.
async fn site() -> Site {
    let site = Site::new().await;
    site.define("partner", json!({})).await;
    let insert = "INSERT INTO outbox.event (type, key, payload, created_at)
        VALUES ('order.placed', 'early', '1', '2026-03-01 14:00Z'), ('order.placed', 'late', '2', '2026-03-01 16:00Z')";
    site.database.execute(insert).await;
    site.hook.accepts(2).await;
    site.settled().await;
    site.define("new", json!({})).await;
    site
}

async fn in_seoul(site: &Site) -> Browser {
    add_user(site, "admin", "admin").await;
    let mut browser = Browser::logged_in(site, "admin").await;
    browser.cookie += "; sendoff_zone=Asia/Seoul";
    browser
}

/// 02:30 on the day on which Berlin's clocks go back this year.
fn shown_twice() -> String {
    let last = NaiveDate::from_ymd_opt(Utc::now().year(), 10, 31).unwrap();
    format!("{}T02:30", last - Days::new(last.weekday().num_days_from_sunday().into()))
}

#[tokio::test]
async fn commands_read_local_times_and_the_api_reads_utc() {
    let site = site().await;
    let seoul = Sendoff::on(&site.database).env("TZ", "Asia/Seoul");
    let json = async |line: &str| {
        let finished = seoul.run(&Vec::from_iter(line.split(' ').chain(["--json"]))).await;
        finished.stdout.parse::<Value>().unwrap_or_else(|_| panic!("{finished:?}"))
    };
    for (flags, keys) in [
        ("--to 2026-03-01T22:00", vec![]),
        ("--to 2026-03-01T22:00:00Z", vec!["late", "early"]),
        ("--from 2026-03-02", vec!["late"]),
        ("--from 2026-03-02 --to 2026-03-02", vec!["late"]),
        ("--to 2026-03-01", vec![]),
        ("--from 2026-03-01 --to 2026-03-02", vec!["early"]),
        ("--to 2026-03-02T00:00", vec!["early"]),
    ] {
        let page = json(&format!("list {flags}")).await;
        assert_eq!(
            Vec::from_iter(page["items"].as_array().unwrap().iter().map(|item| &item["key"])),
            keys,
            "{flags}"
        );
    }
    assert_eq!(json("destinations backfill new --from 2026-03-02").await["count"], 1);
    assert_eq!(site.items("deliveries?to=2026-03-01T22:00").await.len(), 2);

    assert!(site.items("deliveries?to=2026-03-01").await.is_empty());
    let pasted = seoul.output(&["list", "--from", "2026-03-02 01:00:00.000 KST"]).await;
    assert!(pasted.contains("late") && !pasted.contains("early"), "{pasted}");
    for (from, to) in [("2026-03-03", "2026-03-01"), ("2026-03-01T00:00:00Z", "2026-03-01T00:00:00Z")] {
        let refusal = seoul.complaint(&["discard", "--reason", "old", "--from", from, "--to", to]).await;
        assert!(refusal.ends_with("--from must be earlier than --to."), "{refusal}");
    }
    let counted = seoul.run(&["destinations", "backfill", "new", "--from", "earliest"]).await;
    assert!(counted.stdout.trim_end().ends_with(" KST."), "{counted:?}");

    let mistyped = Sendoff::on(&site.database).env("TZ", "Asia/Seul");
    assert!(mistyped.complaint(&["list", "--to", "2026-03-01"]).await.contains(r#"TZ is "Asia/Seul""#));
    let listed = mistyped.run(&["list", "--to", "2026-03-03T00:00:00Z"]).await;
    assert!(listed.status.success() && listed.stderr.matches("shown in UTC").count() == 1, "{listed:?}");

    site.act("destinations/partner/pause").await;
    let insert = "INSERT INTO outbox.event (type, payload, created_at) VALUES ('order.placed', '3', '2026-03-01 14:00Z')";
    site.database.execute(insert).await;
    let discard = "discard --status pending --destination partner --reason old --to";
    crate::support::eventually("it waits", async || {
        json(&format!("{discard} 2026-03-02")).await["count"] == 1
    })
    .await;
    assert_eq!(json(&format!("{discard} 2026-03-01T22:00")).await["count"], 0);

    let berlin = Sendoff::on(&site.database).env("TZ", "Europe/Berlin");
    assert!(berlin.complaint(&["list", "--to", "2026-10-25 02:30"]).await.contains("happens twice"));
    let skipped = ["destinations", "backfill", "new", "--from", "2026-03-29 02:30"];
    assert!(berlin.complaint(&skipped).await.contains("does not exist"));
    berlin.output(&["list", "--to", "2026-10-25 02:30+01:00"]).await;
}

#[tokio::test]
async fn forms_name_their_zone_and_are_read_in_it_without_a_script() {
    let site = site().await;
    let mut browser = in_seoul(&site).await;
    for path in [
        "/deliveries",
        "/replays/new?action=resend&status=SUCCESS",
        "/destinations/new",
        "/destinations/new/edit",
    ] {
        let page = browser.open(path).await.text;
        assert!(
            page.contains(r#"value="Asia/Seoul""#)
                && !page.contains("(UTC)")
                && !page.contains("time in UTC"),
            "{path}"
        );
    }
    let found = browser.open("/deliveries?from=2026-03-02&zone=Asia/Seoul").await.text;
    assert!(found.contains("key=late") && !found.contains("key=early"));
    assert!(found.contains("/api/v1/deliveries?from=2026-03-02%2000%3A00%3A00%2B09%3A00&amp;format=csv"));
    assert!(
        browser
            .open("/deliveries?from=2026-03-01T15:00")
            .await
            .text
            .contains(r#"value="2026-03-02 00:00:00""#)
    );
    let resend = browser.open("/replays/new?action=resend&from=2026-03-02&zone=Asia/Seoul").await.text;
    assert!(resend.contains("key=late") && !resend.contains("key=early"));
    let first_day = browser.open("/deliveries?to=2026-03-01&zone=Asia/Seoul").await.text;
    assert!(first_day.contains("key=early") && !first_day.contains("key=late"));
    let first_day_in_utc = browser.open("/deliveries?to=2026-03-01").await.text;
    assert!(
        first_day_in_utc.contains("key=late") && first_day_in_utc.contains(r#"value="2026-03-02 09:00:00""#)
    );
    site.post("destinations/partner/backfills", json!({ "from": "2026-03-01T15:00:00Z" })).await;
    assert!(browser.open("/audit").await.text.contains("destination partner from 2026-03-02 00:00:00 KST"));
    let twice = shown_twice();
    assert!(
        browser
            .open(&format!("/deliveries?to={twice}&zone=Europe/Berlin"))
            .await
            .text
            .contains("happens twice")
    );

    let mut count = async |from, zone| {
        browser.submit("backfill", &[("destination", "new"), ("from", from), ("zone", zone)]).await.json()["fields"].clone()
    };
    for (zone, expected) in [("Asia/Seoul", 1), ("UTC", 0)] {
        let past: Value = count("2026-03-02", zone).await["past"]["value"].as_str().unwrap().parse().unwrap();
        assert_eq!(past[1]["count"], expected, "{zone}");
    }
    assert!(
        count(&twice, "Europe/Berlin").await["from"]["error"].as_str().unwrap().contains("happens twice")
    );
}

#[tokio::test]
async fn start_from_is_stored_with_its_offset_and_an_untouched_one_stays() {
    let site = site().await;
    let mut browser = in_seoul(&site).await;
    site.define("old", json!({ "start_from": "2026-03-05" })).await;
    assert!(browser.open("/destinations/old/edit").await.text.contains(r#"value="2026-03-05 09:00:00""#));
    for (typed, stored) in
        [("2026-03-05 09:00:00", "2026-03-05"), ("2026-03-05", "2026-03-05 00:00:00+09:00")]
    {
        let version = site.get("destinations/old").await.json["version"].to_string();
        let fields = [
            ("draft[name]", "old"),
            ("draft[kind]", "webhook"),
            ("draft[address]", &site.hook.url),
            ("draft[types]", "order.*"),
            ("draft[start_from]", typed),
            ("draft[stored_start]", "2026-03-05"),
            ("draft[zone]", "Asia/Seoul"),
            ("version", &version),
            ("intent", "save"),
        ];
        assert_eq!(browser.submit("define", &fields).await.json()["tone"], "Done");
        assert_eq!(site.get("destinations/old").await.json["definition"]["start_from"], stored);
    }
}
