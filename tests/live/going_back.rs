//! Going back to a version never brings back a credential that has been replaced.

use serde_json::{Value, json};

use super::fixture::Site;
use crate::support::Received;

fn with_token(token: &str, mut more: Value) -> Value {
    more["headers"] = json!({ "authorization": token });
    more
}

async fn go_back(site: &Site, version: i32) -> String {
    let answer = site.act(&format!("destinations/partner/versions/{version}/restore")).await;
    assert_eq!(answer.status, 200, "{answer:?}");
    answer.json["note"].as_str().unwrap_or_default().to_owned()
}

async fn latest_changes(site: &Site) -> Vec<String> {
    let versions = site.items("destinations/partner/versions").await;
    versions[0]["changes"].as_array().unwrap().iter().map(|it| it["path"].as_str().unwrap().into()).collect()
}

fn token(request: &Received) -> Option<&str> {
    request.headers.get("authorization").map(|value| value.to_str().unwrap())
}

#[tokio::test]
async fn at_the_same_address_the_current_credentials_stay() {
    let site = Site::new().await;
    site.define("partner", with_token("revoked", json!({ "method": "PATCH" }))).await;
    site.define("partner", with_token("current", json!({ "method": "PUT" }))).await;
    assert_eq!(latest_changes(&site).await, ["method", "headers.authorization"]);
    site.probe(|request| request.method == "PUT").await;

    let note = go_back(&site, 1).await;
    assert_eq!(note, "These did not go back, and are as last given for this address: headers.authorization.");
    assert_eq!(token(&site.probe(|request| request.method == "PATCH").await), Some("current"));
    assert_eq!(latest_changes(&site).await, ["method"]);

    site.define("partner", json!({})).await;
    go_back(&site, 2).await;
    assert_eq!(token(&site.probe(|request| request.method == "PUT").await), None);
}

#[tokio::test]
async fn an_earlier_address_gets_the_last_credentials_that_were_given_for_it() {
    let site = Site::new().await;
    let at = |path| json!({ "url": format!("{}{path}", site.hook.url) });
    for (token, path) in [("revoked", "/old"), ("of-old", "/old"), ("of-new", "/new")] {
        site.define("partner", with_token(token, at(path))).await;
    }
    site.probe(|request| request.uri == "/new").await;

    assert!(go_back(&site, 1).await.ends_with("replace any that was revoked: headers.authorization."));
    assert_eq!(token(&site.probe(|request| request.uri == "/old").await), Some("of-old"));
    assert_eq!(latest_changes(&site).await, ["url", "headers.authorization"]);
}

#[tokio::test]
async fn rotating_leaves_a_destination_retired_and_going_back_says_that_it_does_not() {
    let site = Site::new().await;
    site.define("partner", json!({ "secret": "generate" })).await;
    let rotate = async || site.post("destinations/partner/rotate-secret", json!({ "overlap": "0s" })).await;
    rotate().await;
    assert_eq!(latest_changes(&site).await, ["secret"]);

    site.act("destinations/partner/retire").await;
    assert!(rotate().await.problem(409).contains("is retired"));
    assert_eq!(site.get("destinations/partner").await.json["retired"], true);
    assert_eq!(go_back(&site, 1).await, "It is no longer retired.");
}
