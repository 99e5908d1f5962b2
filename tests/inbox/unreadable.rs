//! Records that Kafka's client cannot read, and other reasons for which a consumer gets nowhere.

use rdkafka::admin::{AdminClient, AdminOptions};
use rdkafka::client::DefaultClientContext;
use rdkafka::message::{Header, OwnedHeaders};
use rdkafka::producer::{FutureProducer, FutureRecord};
use rdkafka::util::Timeout;
use rdkafka::{Offset, TopicPartitionList};
use sendoff::inbox::{self, Inbox, RunningConsumer};
use sendoff::sinks::KafkaConfig;

use super::fixture::*;
use crate::support::{Database, Kafka, eventually, free_port, tester, unique};

/// Indexes of bytes in a batch of records.
const MAGIC: u64 = 16;
const CODEC: u64 = 22;
const FIRST_RECORD: u64 = 61;

fn consume(database: &Database, brokers: &str, topic: &str) -> RunningConsumer {
    let mut config = KafkaConfig::new(brokers);
    config.topic = topic.to_owned();
    config.properties.insert("statistics.interval.ms".into(), "200".into());
    Inbox::new(database.pool.clone(), topic, Effects).consume_kafka(&config).unwrap()
}

async fn produce(kafka: &Kafka, topic: &str, partition: i32, codec: &str, number: u32, word: &str) {
    let producer: FutureProducer = kafka.client().set("compression.type", codec).create().unwrap();
    let headers = OwnedHeaders::new().insert(Header { key: "id", value: Some(&event_id(number)) });
    // A client compresses only what shrinks.
    let padding = if codec == "none" { 0 } else { 1000 };
    let payload = format!("{word:?}{}", " ".repeat(padding));
    let record = FutureRecord::<(), _>::to(topic).partition(partition).payload(&payload).headers(headers);
    producer.send(record, Timeout::Never).await.unwrap();
}

async fn until_stalls(database: &Database, expected: &[String]) {
    let mut shown = Vec::new();
    eventually(&format!("the stalls are {expected:?}"), async || {
        let stalls = inbox::stalls(&database.pool).await.unwrap();
        if stalls != shown {
            println!("stalls: {stalls:?}");
            shown = stalls;
        }
        shown == expected
    })
    .await;
}

#[tokio::test]
async fn every_compression_is_read() {
    let (database, kafka, topic) = (database().await, Kafka::shared().await, unique("codecs"));
    kafka.create_topic(&topic, 1, &[]).await;
    let codecs = ["gzip", "snappy", "lz4", "zstd"];
    for (number, codec) in (1..).zip(codecs) {
        let start = kafka.log(&topic, 0).end();
        produce(kafka, &topic, 0, codec, number, codec).await;
        assert_eq!(u32::from(kafka.log(&topic, 0).byte(start + CODEC)), number, "{codec} is what is stored");
    }
    let _consumer = consume(&database, &kafka.brokers, &topic);
    eventually("all are applied", async || effects(&database).await == codecs).await;
}

#[tokio::test]
async fn damaged_record_holds_its_partition_and_says_why_until_it_can_be_read() {
    let damages = [
        (CODEC, 4, "The record there cannot be decompressed."),
        (CODEC, 7, "The record there has an unknown compression or format."),
        // The key is longer than its record. The client says nothing at all of that.
        (FIRST_RECORD + 4, 0x7e, "The record there is damaged, or no broker serves it."),
    ];
    let cases = damages.map(async |(index, byte, cause)| {
        let (database, kafka, topic) = (database().await, Kafka::shared().await, unique("damaged"));
        kafka.create_topic(&topic, 2, &[]).await;
        let log = kafka.log(&topic, 0);
        produce(kafka, &topic, 0, "none", 1, "A").await;
        let index = log.end() + index;
        produce(kafka, &topic, 0, "none", 2, "B").await;
        produce(kafka, &topic, 0, "none", 3, "C").await;
        let sound = log.byte(index);
        log.set_byte(index, byte);

        let _consumer = consume(&database, &kafka.brokers, &topic);
        let stall = [format!("The consumer {topic} cannot read {topic}/0 at offset 1. {cause}")];
        until_stalls(&database, &stall).await;
        produce(kafka, &topic, 1, "none", 4, "elsewhere").await;
        eventually("the other partition flows", async || effects(&database).await == ["A", "elsewhere"])
            .await;
        until_stalls(&database, &stall).await;

        log.set_byte(index, sound);
        until_stalls(&database, &[]).await;
        eventually("nothing was skipped", async || effects(&database).await == ["A", "elsewhere", "B", "C"])
            .await;
        assert!(parked(&database).await.is_empty());
    });
    futures_util::future::join_all(cases).await;
}

#[tokio::test]
async fn record_that_the_client_passes_over_leaves_a_parked_note() {
    let (database, kafka, topic) = (database().await, Kafka::shared().await, unique("passed"));
    kafka.create_topic(&topic, 1, &[]).await;
    let log = kafka.log(&topic, 0);
    produce(kafka, &topic, 0, "none", 1, "A").await;
    let index = log.end() + MAGIC;
    produce(kafka, &topic, 0, "none", 2, "B").await;
    log.set_byte(index, 9);

    let _consumer = consume(&database, &kafka.brokers, &topic);
    let stall =
        format!("The consumer {topic} passed over records that are damaged or deleted, and parked a note.");
    until_stalls(&database, &[stall]).await;
    let [note] = parked(&database).await.try_into().unwrap();
    assert!(note.error.contains("MagicByte 9 at offset 1"), "{note:?}");
    inbox::discard(&database.pool, note.id, &tester(), "Resent").await.unwrap();
    until_stalls(&database, &[]).await;
}

#[tokio::test]
async fn records_that_are_deleted_before_they_are_read_leave_a_parked_note() {
    let (database, kafka, topic) = (database().await, Kafka::shared().await, unique("deleted"));
    kafka.create_topic(&topic, 1, &[]).await;
    produce(kafka, &topic, 0, "none", 1, "A").await;
    let index = kafka.log(&topic, 0).end() + CODEC;
    produce(kafka, &topic, 0, "none", 2, "B").await;
    produce(kafka, &topic, 0, "none", 3, "C").await;
    kafka.log(&topic, 0).set_byte(index, 4);
    let _consumer = consume(&database, &kafka.brokers, &topic);
    until_stall_says(&database, "at offset 1").await;

    let admin: AdminClient<DefaultClientContext> = kafka.client().create().unwrap();
    let mut before = TopicPartitionList::new();
    before.add_partition_offset(&topic, 0, Offset::Offset(2)).unwrap();
    admin.delete_records(&before, &AdminOptions::new()).await.unwrap();
    eventually("the partition goes on", async || effects(&database).await == ["A", "C"]).await;
    let [note] = parked(&database).await.try_into().unwrap();
    assert!(note.error.contains(&format!("{topic} [0]: offset reset (at offset 1")), "{note:?}");
    until_stall_says(&database, "damaged or deleted").await;
}

#[tokio::test]
async fn stall_outlasts_its_consumer_and_is_cleared_by_the_next() {
    let (database, kafka, topic) = (database().await, Kafka::shared().await, unique("idle"));
    kafka.create_topic(&topic, 3, &[]).await;
    produce(kafka, &topic, 0, "none", 1, "A").await;
    kafka.log(&topic, 0).set_byte(CODEC, 4);
    let consumer = consume(&database, &kafka.brokers, &topic);
    let stall = [format!(
        "The consumer {topic} cannot read {topic}/0 at offset 0. The record there cannot be decompressed."
    )];
    until_stalls(&database, &stall).await;
    consumer.shutdown().await;
    assert_eq!(inbox::stalls(&database.pool).await.unwrap(), stall);

    kafka.log(&topic, 0).set_byte(CODEC, 0);
    let _consumer = consume(&database, &kafka.brokers, &topic);
    eventually("it is applied", async || effects(&database).await == ["A"]).await;
    until_stalls(&database, &[]).await;
}

async fn until_stall_says(database: &Database, words: &str) {
    eventually(&format!("a stall says {words:?}"), async || {
        inbox::stalls(&database.pool).await.unwrap().iter().any(|stall| stall.contains(words))
    })
    .await;
}

#[tokio::test]
async fn unreachable_broker_is_a_stall() {
    let database = database().await;
    let _consumer = consume(&database, &format!("127.0.0.1:{}", free_port()), "orders");
    until_stall_says(&database, "The consumer orders reads nothing. Kafka's client reports").await;
}

#[tokio::test]
async fn missing_topic_is_a_stall_and_so_is_a_handler_that_stays_unavailable() {
    let (database, kafka, topic) = (database().await, Kafka::shared().await, unique("missing"));
    let _consumer = consume(&database, &kafka.brokers, &topic);
    until_stall_says(&database, "UnknownTopicOrPartition").await;
    kafka.create_topic(&topic, 1, &[]).await;
    until_stalls(&database, &[]).await;
    produce(kafka, &topic, 0, "none", 1, "outage").await;
    until_stall_says(&database, "something that its handler needs").await;
}
