//! A cluster of two brokers, whose partitions change their leaders.

use sendoff::outbox::{Event, Failure, Sink};
use sendoff::sinks::{KafkaConfig, KafkaSink};

use super::java_client;
use crate::sinks::rig::BRIEF;
use crate::support::{Kafka, eventually, steady_port};

const ORDERS: &str = "outbox.event.order";

async fn send(sink: &KafkaSink, event_type: &str, payload: &str) -> Result<(), Failure> {
    sink.send(&Event::new(event_type, Some("k"), payload)).await
}

async fn deliver(sink: &KafkaSink, event_type: &str, payload: &str) {
    eventually(&format!("{payload} is delivered"), async || send(sink, event_type, payload).await.is_ok())
        .await;
}

#[tokio::test]
async fn sink_follows_a_topic_that_is_created_again_and_outlives_its_bootstrap_broker() {
    let settings = ["auto.create.topics.enable=false".to_owned()];
    let first = Kafka::with_settings(steady_port(), &settings).await;
    let mut second = first.second_broker(&settings).await;
    let sink = KafkaSink::new(&KafkaConfig::new(&second.brokers), BRIEF).unwrap();
    java_client(&first, &["create", ORDERS, "1"], "");
    java_client(&first, &["move", ORDERS, "2"], "");
    deliver(&sink, "order.placed", "1").await;

    // The new topic's leader epoch is lower than the one that the client remembers.
    java_client(&first, &["create", ORDERS, "1"], "");
    deliver(&sink, "order.placed", "2").await;
    assert_eq!(first.records(ORDERS).await.last().unwrap().value, b"2");

    // A new client would now find no broker, so timeouts must not cost the sink the one that it has.
    java_client(&first, &["create", "outbox.event.refund", "2"], "");
    deliver(&sink, "refund.paid", "3").await;
    second.kill();
    for _ in 0..3 {
        assert!(matches!(send(&sink, "refund.paid", "4").await, Err(Failure::Unavailable(_))));
    }
    deliver(&sink, "order.placed", "5").await;
}
