//! What the pages say, as the server renders them.

use serde_json::{Value, json};

use super::fixture::*;
use crate::access::fixture::{Browser, add_user};
use crate::support::{Server, eventually};

async fn admin(server: &Server) -> Browser {
    add_user(server, "admin", "admin").await;
    Browser::logged_in(server, "admin").await
}

/// Posts a version of the signup bonus, and gives the reply.
async fn propose(browser: &mut Browser, more: &[(&str, &str)]) -> Value {
    let fixed = [
        ("id", "1"),
        ("name", "Signup bonus"),
        ("event_type", "member.signed_up"),
        ("member_field", "member_id"),
        ("once_per", "member"),
    ];
    browser.submit("save-policy", &[&fixed, more].concat()).await.json()
}

fn forecast(reply: &Value) -> &str {
    reply["fields"]["forecast"]["value"].as_str().unwrap_or_else(|| panic!("{reply}"))
}

/// Posts a version, and again with the forecast that this brought. Gives that forecast.
async fn confirm(browser: &mut Browser, more: &[(&str, &str)]) -> String {
    let shown = forecast(&propose(browser, more).await).to_owned();
    let seen =
        shown.bytes().fold(0_u64, |hash, byte| hash.wrapping_mul(131).wrapping_add(byte.into())).to_string();
    let saved = propose(browser, &[more, &[("seen", &seen)]].concat()).await;
    assert_eq!(saved["tone"], "Done", "{saved}");
    shown
}

/// The status of each row of a page of policies.
async fn standings(browser: &Browser, path: &str) -> Vec<String> {
    let page = browser.open(path).await.text;
    let cells = page.split(r#"<td class="status">"#).skip(1);
    cells.map(|cell| cell.split(['>', '<']).nth(2).unwrap().to_owned()).collect()
}

#[tokio::test]
async fn policy_says_what_it_will_pay_before_it_is_saved() {
    let (_database, server) = start().await;
    let mut browser = admin(&server).await;
    let timed =
        [("points", "3000"), ("in_force_from", "2100-01-01T00:00"), ("in_force_until", "2100-02-01T00:00")];
    let shown = propose(&mut browser, &[&timed[..], &[("seen", "1")]].concat()).await;
    let lines: Vec<_> = forecast(&shown).lines().collect();
    assert!(lines[0].starts_with("From now, by version 1 of “Signup bonus”: 1,000 points"), "{lines:?}");
    assert!(lines[1].starts_with("From 2100-01-01 00:00 UTC, by this version: 3,000 points"), "{lines:?}");
    assert_eq!(lines[2], "From 2100-02-01 00:00 UTC: member.signed_up earns nothing.");
    assert!(lines[3].starts_with("The policy ends for good"), "{lines:?}");
    let plain = propose(&mut browser, &[("points", "5"), ("preview", "true")]).await;
    assert!(forecast(&plain).starts_with("From now, by this version: 5 points"), "{plain}");
    assert_eq!(server.items("mileage/policies/1/versions").await.len(), 1, "nothing was saved");

    confirm(&mut browser, &timed).await;
    assert_eq!(standings(&browser, "/mileage/policies").await, ["In force", "Scheduled"]);
    let shown = confirm(&mut browser, &[("points", "700")]).await;
    assert!(
        shown.starts_with("From now, by this version: 700") && shown.contains("cancels version 2"),
        "{shown}"
    );
    assert_eq!(standings(&browser, "/mileage/policies/1").await, ["In force", "Cancelled", "Replaced"]);
    server.sign_up("ada@example.com").await;
    server.settled().await;
    assert_eq!(server.balance(1).await, 700);
    assert_eq!(propose(&mut browser, &[("points", "800")]).await["tone"], "Done", "it holds no surprise");
}

#[tokio::test]
async fn orders_that_cannot_be_priced_are_said_to_wait_and_their_advice_works() {
    let (database, server) = start().await;
    let browser = admin(&server).await;
    save(&server, "mileage/policies", order_policy(json!({ "amount_field": "sum" }))).await;
    complete_order(&database, "A", json!("x"), json!(1000)).await;
    assert_eq!(server.settled().await, (0, 1));
    let says = async |text: &str| browser.open("/mileage").await.text.contains(text);
    eventually("the page says so", async || says("Credits are waiting that cannot be priced").await).await;
    let error = server.items("deliveries").await[0]["last_error"].to_string();
    assert!(error.contains("`sum`") && error.contains("dated back"), "{error}");

    let corrected = order_policy(json!({ "in_force_from": "2020-01-01T00:00:00Z" }));
    save(&server, "mileage/policies/2/versions", corrected).await;
    server.act("deliveries/1/retry").await;
    eventually("nothing waits", async || says("No credit is waiting.").await).await;
    assert_eq!(statement(&server, "x").await, ["earn 10 10"]);
}

#[tokio::test]
async fn reversal_of_a_spend_whose_points_have_lapsed_gives_the_true_balance() {
    let (database, server) = start_with_member().await;
    let mut browser = admin(&server).await;
    adjust(&server, "1", 300, "gift", json!(chrono::Utc::now() + chrono::TimeDelta::hours(12))).await;
    let id = spend(&server, "1", 400, "order").await.json["id"].to_string();
    pass_a_day(&database, &server, "1").await;
    for text in [
        "Entry #4 is recorded, and 300 points of it had lapsed and expired at once. It leaves 1,000 points.",
        "Entry #4 was already recorded. The balance is 1,000 points.",
    ] {
        assert_eq!(
            browser.submit("reverse", &[("id", &id), ("reason", "Returned")]).await.json()["text"],
            text
        );
    }
}

#[tokio::test]
async fn points_for_an_id_that_nobody_has_yet_are_flagged() {
    let (database, server) = start_with_member().await;
    let browser = admin(&server).await;
    save(&server, "mileage/policies", order_policy(json!({}))).await;
    for (member, is_flagged) in [("1", false), ("2", true), ("shop-2", false)] {
        complete_order(&database, member, json!(member), json!(1000)).await;
        server.settled().await;
        assert_eq!(entries(&server, member).await[0]["is_unclaimed"], is_flagged, "{member}");
        let page = browser.open(&format!("/members/{member}")).await.text;
        assert_eq!(page.contains("whoever signs up with it will get these points"), is_flagged, "{member}");
    }
}

#[tokio::test]
async fn policy_is_timed_in_the_zone_of_its_form() {
    let (_database, server) = start().await;
    let mut browser = admin(&server).await;
    let timed = [("points", "5"), ("in_force_from", "2100-01-01T00:00"), ("zone", "Asia/Seoul")];
    assert!(confirm(&mut browser, &timed).await.contains("From 2100-01-01 00:00 KST"));
    assert!(browser.open("/mileage/policies/1").await.text.contains(r#"value="2099-12-31 15:00:00""#));
    browser.cookie += "; sendoff_zone=Asia/Seoul";
    assert!(browser.open("/mileage/policies/1").await.text.contains(r#"value="2100-01-01 00:00:00""#));
}
