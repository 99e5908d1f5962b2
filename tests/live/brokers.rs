use serde_json::json;

use super::fixture::{LOOPBACK, Site};
use crate::support::{Kafka, RabbitMq, unique};

#[tokio::test]
async fn kafka_and_rabbitmq_are_tested_added_and_held_to_the_egress_rule() {
    let (site, kafka, rabbitmq) = (Site::new().await, Kafka::shared().await, RabbitMq::shared().await);
    let name = unique("orders");
    kafka.create_topic(&name, 1, &[]).await;
    rabbitmq.declare_exchange(&name).await;
    rabbitmq.bind_queue(&name, "#", Default::default()).await;
    let body = r#"{"ref": {{ payload.n }}}"#;
    let definitions = [
        ("kafka", json!({ "brokers": kafka.brokers, "topic": name, "properties": { "linger.ms": 1 } })),
        ("rabbitmq", json!({ "url": rabbitmq.url, "exchange": name })),
    ];
    for (kind, mut definition) in definitions {
        let common = json!({
            "kind": kind, "types": ["order.*"], "body": body, "timeout": "3s", "retry": { "max_delay": "200ms" },
        });
        definition.as_object_mut().unwrap().extend(common.as_object().unwrap().clone());
        let test = site.post(&format!("destinations/{kind}/test"), definition.clone()).await;
        assert_eq!(test.json["connected"], true, "{test:?}");
        assert_eq!(site.put(&format!("destinations/{kind}"), definition).await.status, 201);
    }

    site.place(0..3, 1).await;
    assert_eq!(site.settled().await, (6, 0));
    let placed = site.forbid_loopback(3).await;
    site.reload(LOOPBACK).await;
    assert_eq!(site.settled().await, (2 * placed as i64, 0));

    let expected = Vec::from_iter((0..placed).map(|n| format!(r#"{{"ref": {n}}}"#).into_bytes()));
    assert_eq!(Vec::from_iter(kafka.records(&name).await.into_iter().map(|record| record.value)), expected);
    assert_eq!(Vec::from_iter(rabbitmq.take(&name).await.into_iter().map(|message| message.data)), expected);
}
