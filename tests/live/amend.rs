use serde_json::{Value, json};

use super::fixture::{Site, text_of};
use crate::support::{Answer, Hook};

async fn amend(site: &Site, id: &Value, payload: &str, reason: &str) -> Answer {
    site.post(&format!("deliveries/{id}/amend"), json!({ "payload": payload, "reason": reason })).await
}

#[tokio::test]
async fn amended_payload_keeps_its_place_and_touches_nothing_else() {
    let (site, healthy) = (Site::new().await, Hook::start(200).await);
    site.define("partner", json!({})).await;
    site.define("other", json!({ "url": healthy.url })).await;
    site.hook.answer(400);
    let original = r#"{"total": "Ann's"}"#;
    let event = site.enqueue("order.paid", "a", original).await;
    site.enqueue("order.cancelled", "a", "{}").await;
    let id = site.failures(1).await[0]["id"].clone();

    assert_eq!(amend(&site, &id, r#"{"total": "Ann"}"#, "first try").await.status, 204);
    site.failures(1).await;
    site.hook.answer(200);
    let corrected = r#"{"total":  12345678901234567890.10, "by": "Ann"}"#;
    assert_eq!(amend(&site, &id, corrected, "a number").await.status, 204);
    assert_eq!(site.settled().await, (4, 0));
    assert_eq!(site.bodies("partner"), [corrected, "{}"]);
    let sent = site.sent("partner");
    assert!(sent[0].headers["sendoff-amended"] == "true" && !sent[1].headers.contains_key("sendoff-amended"));
    assert_eq!(sent[0].headers["webhook-id"], event);
    assert!(
        healthy.accepted()[0].body == original
            && !healthy.accepted()[0].headers.contains_key("sendoff-amended")
    );
    amend(&site, &id, "{}", "again").await.problem(409);

    let detail = site.get(&format!("deliveries/{id}")).await.json;
    let steps = Vec::from_iter(
        detail["timeline"].as_array().unwrap().iter().map(|moment| moment["step"].as_str().unwrap()),
    );
    assert_eq!(steps, ["committed", "attempt", "amended", "body", "attempt", "amended", "body", "attempt"]);
    assert_eq!(
        (&detail["payload"], &detail["amendments"][1]["payload"]),
        (&json!(original), &json!(corrected))
    );
    let audit = site.items("audit").await.remove(0);
    assert_eq!((&audit["action"], &audit["reason"]), (&json!("delivery.amend"), &json!("a number")));

    site.post("erasures", json!({ "key": "a", "reason": "asked" })).await;
    for path in [format!("deliveries/{id}"), "deliveries".into(), "audit".into()] {
        assert!(!text_of(&site, &path).await.contains("Ann"), "{path}");
    }
}

#[tokio::test]
async fn bad_amendment_is_refused_and_a_large_one_is_not() {
    let site = Site::new().await;
    site.define(
        "partner",
        json!({ "filter": "payload.total > 0", "body": "[{{ payload.total }}, {{ payload.pad | length }}]" }),
    )
    .await;
    site.enqueue("order.paid", "a", "{}").await;
    let id = site.failures(1).await[0]["id"].clone();
    let padded = |bytes: usize| json!({ "total": 1, "pad": "x".repeat(bytes) }).to_string();
    for (payload, reason, words) in [
        ("{", "why", "not JSON"),
        ("{}", " ", "reason"),
        (r#"["\ud800"]"#, "why", "payload"),
        (&padded(2 << 20), "why", "limit"),
    ] {
        let answer = amend(&site, &id, payload, reason).await;
        assert!(answer.problem(422).contains(words), "{answer:?}");
    }
    amend(&site, &json!(999), "{}", "why").await.problem(404);
    assert_eq!(amend(&site, &id, &padded(500_000), "why").await.status, 204);
    assert_eq!((site.settled().await, site.bodies("partner")), ((1, 0), vec!["[1, 500000]".to_owned()]));
}
