//! Where a record goes, and what it holds.

use std::collections::{BTreeMap, HashSet};

use sendoff::outbox::NewEvent;
use sendoff::sinks::{KafkaConfig, KafkaSink};

use super::{Topic, java_client};
use crate::sinks::rig::{PATIENT, Rig, event};
use crate::support::{Kafka, Record, unique};

#[tokio::test]
async fn java_client_picks_the_same_partition_for_a_key() {
    let topic = Topic::new(7, &[]).await;
    let keys: Vec<_> = (0..20).flat_map(|n| [format!("order-{n}"), format!("주문-{n}🙂")]).collect();
    java_client(topic.kafka(), &["produce", &topic.name], &keys.join("\n"));
    let rig = Rig::new(topic.sink_with(&[])).await;
    rig.enqueue(keys.iter().map(|key| event(key, "{}"))).await;
    rig.settled(40, 0).await;

    let records = topic.records().await;
    let partitions = |value: &[u8]| -> BTreeMap<_, _> {
        let from_one_client = records.iter().filter(|record| record.value == value);
        from_one_client.map(|record| (record.key.clone(), record.partition)).collect()
    };
    assert_eq!(partitions(b"{}"), partitions(b"java"));
    assert_eq!(partitions(b"java").values().collect::<HashSet<_>>().len(), 7);
}

#[tokio::test]
async fn debezium_shaped_insert_yields_debeziums_record() {
    const ID: &str = "406c07f3-26f0-4eea-a50c-109940064b8f";
    let (kafka, aggregate) = (Kafka::shared().await, unique("PurchaseOrder"));
    let rig = Rig::new(KafkaSink::new(&KafkaConfig::new(&kafka.brokers), PATIENT).unwrap()).await;
    let insert = format!(
        "INSERT INTO outbox.event (id, aggregatetype, aggregateid, type, payload)
         VALUES ('{ID}', '{aggregate}', '42', 'OrderCreated', '{{\"id\":42,\"total\":39.90}}')"
    );
    rig.database.execute(&insert).await;
    rig.settled(1, 0).await;

    let [Record { key, headers, value, .. }] =
        kafka.records(&format!("outbox.event.{aggregate}")).await.try_into().unwrap();
    assert_eq!(key.as_deref(), Some("42"));
    assert!(headers.contains(&("id".into(), ID.into())));
    assert_eq!(value, br#"{"id":42,"total":39.90}"#);
}

#[tokio::test]
async fn topic_can_be_made_from_the_type_and_its_first_segment() {
    let (kafka, prefix) = (Kafka::shared().await, unique("shop"));
    let mut config = KafkaConfig::new(&kafka.brokers);
    config.topic = format!("{prefix}.{{aggregatetype}}-{{type}}");
    let rig = Rig::new(KafkaSink::new(&config, PATIENT).unwrap()).await;
    let ids =
        rig.enqueue(["order.line.added", "Ping", "주문.접수"].map(|name| NewEvent::raw(name, "{}"))).await;
    rig.settled(2, 1).await;

    assert_eq!(kafka.records(&format!("{prefix}.order-order.line.added")).await.len(), 1);
    assert_eq!(kafka.records(&format!("{prefix}.Ping-Ping")).await.len(), 1);
    let error = rig.refusal_of(ids[2]).await;
    assert!(
        error.starts_with(&format!("This event's topic would be \"{prefix}.주문-주문.접수\".")),
        "{error}"
    );
}

#[tokio::test]
async fn event_headers_cannot_replace_the_id_that_consumers_deduplicate_on() {
    let topic = Topic::new(1, &[]).await;
    let rig = Rig::new(topic.sink_with(&[])).await;
    let ids = rig.enqueue([event("k", "{}").header("id", "forged").header("Content-Type", "forged")]).await;
    rig.settled(1, 0).await;

    let headers = topic.records().await.remove(0).headers;
    assert!(headers.contains(&("id".into(), ids[0].to_string())));
    assert!(headers.contains(&("content-type".into(), "application/json".into())));
    assert!(headers.iter().all(|(_, value)| value != "forged"), "{headers:?}");
}
