//! The broker of `scripts/brokers`, and the topic that both Sendoff and Debezium write.

use std::time::Duration;

use anyhow::{Context, Result};
use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, TopicReplication};
use rdkafka::client::DefaultClientContext;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};
use tempfile::TempDir;
use tokio::process::Command;

use crate::bench::{Bench, ROOT};
use crate::process::Process;
use crate::support::ports::steady_port;

pub const TOPIC: &str = "outbox.event.bench";
const PARTITIONS: i32 = 4;
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Kafka {
    pub brokers: String,
    process: Process,
    _folder: TempDir,
}

impl Kafka {
    pub async fn start(bench: &Bench) -> Result<Self> {
        let port = steady_port();
        let (folder, brokers) = (bench.scratch()?, format!("127.0.0.1:{port}"));
        let mut command = Command::new(format!("{ROOT}/scripts/brokers"));
        command.arg("kafka").arg(folder.path()).args([&port.to_string(), "auto.create.topics.enable=false"]);
        let mut process = Process::spawn(&mut command)?;
        let listens = async || Ok(tokio::net::TcpStream::connect(&brokers).await.is_ok());
        process.until(Duration::from_millis(200), PATIENCE, listens).await?;
        Ok(Self { brokers, process, _folder: folder })
    }

    fn client(&self) -> ClientConfig {
        let mut client = ClientConfig::new();
        client.set("bootstrap.servers", &self.brokers);
        client
    }

    /// Replaces the topic with an empty one, whose records carry the time at which the broker stored them.
    pub async fn fresh_topic(&mut self) -> Result<Topic> {
        let admin: AdminClient<DefaultClientContext> = self.client().create()?;
        let options =
            AdminOptions::new().request_timeout(Some(PATIENCE)).operation_timeout(Some(PATIENCE / 2));
        admin.delete_topics(&[TOPIC], &options).await?;
        let topic = NewTopic::new(TOPIC, PARTITIONS, TopicReplication::Fixed(1));
        let topic = topic.set("message.timestamp.type", "LogAppendTime");
        let created = admin.create_topics([&topic], &options).await?.remove(0);
        created.map_err(|(_, code)| code).context("Cannot create the topic")?;

        let mut client = self.client();
        client
            .set("group.id", "bench")
            .set("enable.auto.commit", "false")
            .set("fetch.queue.backoff.ms", "10");
        let topic = Topic(client.create()?);
        let is_empty = async || Ok(topic.count().is_ok_and(|count| count == 0));
        self.process.until(Duration::from_millis(100), PATIENCE, is_empty).await?;
        Ok(topic)
    }
}

pub struct Topic(BaseConsumer);

impl Topic {
    pub fn count(&self) -> Result<i64> {
        (0..PARTITIONS).map(|partition| Ok(self.0.fetch_watermarks(TOPIC, partition, PATIENCE)?.1)).sum()
    }

    /// Each record's number and Unix microsecond, each partition in its order.
    pub fn read(&self, number: fn(&[u8]) -> Option<i64>) -> Result<Vec<(i64, i64)>> {
        let mut starts = TopicPartitionList::new();
        for partition in 0..PARTITIONS {
            starts.add_partition_offset(TOPIC, partition, Offset::Beginning)?;
        }
        self.0.assign(&starts)?;
        let next = |_| {
            let record = self.0.poll(PATIENCE).context("The topic cannot be read to its end.")??;
            let n = record.payload().and_then(number).context("A record is not one of the events.")?;
            Ok((n, record.timestamp().to_millis().context("A record has no time.")? * 1000))
        };
        (0..self.count()?).map(next).collect()
    }
}
