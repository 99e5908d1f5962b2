//! A broker that says no: to one event, to a batch, or to a whole topic.

use std::time::Duration;

use sendoff::outbox::{self, Event, Failure, NewEvent, Sink};
use sendoff::sinks::{KafkaConfig, KafkaSink};

use super::Topic;
use crate::sinks::rig::{PATIENT, Rig, destination, event, payload_of, why_unavailable};
use crate::support::{Kafka, steady_port};

const SMALL_LIMIT: (&str, &str) = ("max.message.bytes", "10000");
/// Makes sure that events sent together share a batch.
const LINGER: (&str, &str) = ("linger.ms", "300");

fn neighbours(count: usize, bytes: usize) -> impl Iterator<Item = NewEvent> {
    (0..count).map(move |n| event(&format!("neighbour-{n}"), payload_of(bytes)))
}

#[tokio::test]
async fn too_large_event_fails_alone_and_holds_its_key() {
    let topic = Topic::new(1, &[SMALL_LIMIT]).await;
    let rig = Rig::new(topic.sink_with(&[LINGER])).await;
    let line = [event("k", payload_of(20_000)), event("k", 2), event("k", 3)];
    let ids = rig.enqueue(line.into_iter().chain(neighbours(20, 10))).await;
    rig.settled(20, 1).await;

    let error = rig.refusal_of(ids[0]).await;
    assert!(
        error.contains("20000 bytes") && error.contains(&topic.name) && error.contains("too large"),
        "{error}"
    );
    let values_of_k = async || {
        let records = topic.records().await.into_iter().filter(|record| record.key.as_deref() == Some("k"));
        Vec::from_iter(records.map(|record| record.value))
    };
    assert!(values_of_k().await.is_empty());

    let failed = rig.deliveries(sendoff::model::Status::Failed).await[0].id;
    outbox::discard(&rig.database.pool, failed, &crate::support::tester().because("Too large"))
        .await
        .unwrap();
    rig.settled(22, 0).await;
    assert_eq!(values_of_k().await, [b"2", b"3"]);
    assert_eq!(topic.records().await.len(), 22);
}

#[tokio::test]
async fn events_that_are_too_large_only_together_all_pass() {
    let topic = Topic::new(1, &[SMALL_LIMIT]).await;
    let rig = Rig::new(topic.sink_with(&[LINGER])).await;
    rig.enqueue(neighbours(30, 6000)).await;
    rig.settled(30, 0).await;
    assert_eq!(topic.records().await.len(), 30);
}

#[tokio::test]
async fn many_too_large_events_among_small_ones_fail_only_themselves() {
    let topic = Topic::new(2, &[SMALL_LIMIT]).await;
    let rig = Rig::with([destination("out", topic.sink_with(&[]), PATIENT).concurrency(1000)]).await;
    rig.enqueue(
        (0..300).map(|n| event(&format!("key-{n}"), payload_of(if n % 10 == 0 { 20_000 } else { 10 }))),
    )
    .await;
    rig.settled(270, 30).await;
    assert!(topic.records().await.iter().all(|record| record.value.len() == 10));
}

#[tokio::test]
async fn keyless_event_for_a_compacted_topic_fails_alone() {
    let topic = Topic::new(1, &[("cleanup.policy", "compact")]).await;
    let rig = Rig::new(topic.sink_with(&[LINGER])).await;
    let ids = rig.enqueue(neighbours(10, 10).chain([NewEvent::raw("order.placed", "{}")])).await;
    rig.settled(10, 1).await;
    let error = rig.refusal_of(ids[10]).await;
    assert!(error.contains("InvalidRecord"), "{error}");
}

#[tokio::test]
async fn producer_is_replaced_after_a_fatal_error() {
    let topic = Topic::new(1, &[SMALL_LIMIT]).await;
    // With this property, any refusal is fatal to the producer.
    let sink = topic.sink_with(&[("enable.gapless.guarantee", "true")]);
    let send = async |bytes| sink.send(&Event::new("order.placed", Some("k"), payload_of(bytes))).await;
    for _ in 0..2 {
        assert!(matches!(send(20_000).await, Err(Failure::Reject(_))));
        assert_eq!(send(10).await, Ok(()));
    }
    assert_eq!(topic.records().await.len(), 2);
}

#[tokio::test]
async fn missing_topic_is_named_and_waited_for_while_other_topics_flow() {
    let kafka = Kafka::with_settings(steady_port(), &["auto.create.topics.enable=false".into()]).await;
    kafka.create_topic("outbox.event.invoice", 1, &[]).await;
    // Shorter than the client's own 30 s of waiting for a topic, which would end in a nameless timeout.
    let timeout = Duration::from_secs(25);
    let sink = KafkaSink::new(&KafkaConfig::new(&kafka.brokers), timeout).unwrap();
    assert_eq!(why_unavailable(&sink).await, "Kafka has no topic outbox.event.order.");
    let rig = Rig::with([outbox::Destination::sink("out", ["*"], sink)]).await;
    rig.enqueue(neighbours(100, 10)).await;
    rig.outage("Kafka has no topic outbox.event.order.").await;

    rig.enqueue((0..50).map(|n| NewEvent::raw("invoice.sent", "{}").key(format!("invoice-{}", n % 10))))
        .await;
    rig.settled(50, 0).await;
    kafka.create_topic("outbox.event.order", 1, &[]).await;
    rig.settled(150, 0).await;
    assert_eq!(kafka.records("outbox.event.order").await.len(), 100);
}
