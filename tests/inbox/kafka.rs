use std::time::Duration;

use rdkafka::TopicPartitionList;
use rdkafka::consumer::{BaseConsumer, Consumer};
use sendoff::inbox::{Inbox, RunningConsumer};
use sendoff::sinks::KafkaConfig;
use sqlx::PgPool;
use sqlx::postgres::PgPoolOptions;

use super::fixture::*;
use crate::support::{Kafka, Proxy, eventually, unique};

/// A topic of one partition, whose consumer group has the same name.
struct Topic {
    kafka: &'static Kafka,
    name: String,
}

impl Topic {
    async fn new() -> Self {
        let topic = Self { kafka: Kafka::shared().await, name: unique("inbox") };
        topic.kafka.create_topic(&topic.name, 1, &[]).await;
        topic
    }

    async fn produce(&self, number: u32, value: &str) {
        self.kafka.produce(&self.name, Some("key"), &[("id", &event_id(number))], value.as_bytes()).await;
    }

    fn consume(&self, pool: &PgPool) -> RunningConsumer {
        let mut config = KafkaConfig::new(&self.kafka.brokers);
        config.topic.clone_from(&self.name);
        Inbox::new(pool.clone(), &self.name, Effects).consume_kafka(&config).unwrap()
    }

    async fn committed(&self) -> Option<i64> {
        let group: BaseConsumer = self.kafka.client().set("group.id", &self.name).create().unwrap();
        let mut partitions = TopicPartitionList::new();
        partitions.add_partition(&self.name, 0);
        let ask = move || group.committed_offsets(partitions, Duration::from_secs(60));
        tokio::task::spawn_blocking(ask).await.unwrap().ok()?.elements()[0].offset().to_raw()
    }
}

#[tokio::test]
async fn repeat_and_malformed_record_leave_no_lag() {
    let (database, topic) = (database().await, Topic::new().await);
    for (number, value) in [(1, "\"A\""), (1, "\"A\""), (2, "\"B\""), (3, "{oops"), (4, "\"C\"")] {
        topic.produce(number, value).await;
    }
    let consumer = topic.consume(&database.pool);
    eventually("every offset is committed", async || topic.committed().await == Some(5)).await;

    assert_eq!(effects(&database).await, ["A", "B", "C"]);
    let [record] = parked(&database).await.try_into().unwrap();
    assert_eq!((record.origin, record.value_preview.as_str()), (format!("{}/0@3", topic.name), "{oops"));
    consumer.shutdown().await;
}

#[tokio::test]
async fn database_outage_parks_nothing_and_skips_nothing() {
    let (database, topic) = (database().await, Topic::new().await);
    let proxy = Proxy::start(database.port).await;
    let options = PgPoolOptions::new().acquire_timeout(Duration::from_secs(2));
    let pool = options.connect_lazy(&database.url_through(proxy.port)).unwrap();
    // The lock holds the consumer inside its transaction, so that the cut comes with a record in hand.
    let cut_while_applying = async |number, value| {
        let lock = database.pool.begin_with("BEGIN; LOCK effect").await.unwrap();
        topic.produce(number, value).await;
        let waiting = "SELECT count(*) FROM pg_locks WHERE relation = 'effect'::regclass AND NOT granted";
        eventually("the consumer waits", async || database.count(waiting).await > 0).await;
        proxy.cut();
        lock.rollback().await.unwrap();
    };

    let consumer = topic.consume(&pool);
    cut_while_applying(1, "\"A\"").await;
    topic.produce(2, "\"B\"").await;
    proxy.restore();
    eventually("both offsets are committed", async || topic.committed().await == Some(2)).await;

    cut_while_applying(3, "\"C\"").await;
    consumer.shutdown().await;
    assert_eq!(topic.committed().await, Some(2));
    proxy.restore();
    let _consumer = topic.consume(&pool);
    eventually("the last offset is committed", async || topic.committed().await == Some(3)).await;
    assert_eq!(effects(&database).await, ["A", "B", "C"]);
    assert!(parked(&database).await.is_empty());
}
