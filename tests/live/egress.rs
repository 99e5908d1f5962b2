//! The rule itself has unit tests. These hold the sinks to it, with loopback as the private range.

use serde_json::json;

use super::fixture::{LOOPBACK, Site};
use crate::support::eventually;

#[tokio::test]
async fn loopback_is_refused_in_every_spelling_unless_it_is_allowed() {
    let site = Site::with(|hook| hook.as_orders()).await;
    let port = site.hook.url.rsplit(':').next().unwrap();
    for host in ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"] {
        let definition = site.webhook("partner", json!({ "url": format!("http://{host}:{port}") }));
        assert!(
            site.post("destinations/partner/test", definition.clone())
                .await
                .problem(422)
                .contains("[egress]")
        );
        assert_eq!(site.put("destinations/partner", definition).await.json["key"], "url");
    }
    assert!(site.hook.received().is_empty());
    site.probe(|request| request.uri == "/").await;
}

#[tokio::test]
async fn each_connection_is_judged_again() {
    let site = Site::new().await;
    site.define("by-address", json!({})).await;
    site.define("by-name", json!({ "url": site.hook.url.replace("127.0.0.1", "localhost") })).await;
    site.reload("").await;
    site.place(0..1, 1).await;
    eventually("both are refused", async || site.all_are_refused().await).await;
    assert!(site.hook.received().is_empty());

    site.reload(LOOPBACK).await;
    assert_eq!(site.settled().await, (2, 0));
}

#[tokio::test]
async fn a_narrower_rule_ends_open_connections_each_time() {
    let site = Site::new().await;
    // A URL with an address in place of a name is judged for each request.
    site.define("partner", json!({ "url": site.hook.url.replace("127.0.0.1", "localhost") })).await;
    site.place(0..1, 1).await;
    let mut placed = 1;
    for _ in 0..2 {
        assert_eq!(site.settled().await, (placed as i64, 0));
        placed = site.forbid_loopback(placed).await;
        site.reload(LOOPBACK).await;
    }
    assert_eq!(site.settled().await, (placed as i64, 0));
    assert_eq!(site.hook.received().len(), placed as usize);
}
