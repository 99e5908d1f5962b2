mod leaders;
mod records;
mod refusals;
mod security;

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use sendoff::sinks::{KafkaConfig, KafkaSink};

use super::contract::{Arrival, Target, contract_tests};
use super::rig::PATIENT;
use crate::support::{BROKERS_SCRIPT, Kafka, Record, unique};

contract_tests!(Topic);

/// A new topic, on the shared broker unless it has its own.
struct Topic {
    name: String,
    own: Option<Kafka>,
    shared: Option<&'static Kafka>,
}

impl Topic {
    async fn new(partitions: i32, settings: &[(&str, &str)]) -> Self {
        let topic = Self { name: unique("orders"), own: None, shared: Some(Kafka::shared().await) };
        topic.kafka().create_topic(&topic.name, partitions, settings).await;
        topic
    }

    fn kafka(&self) -> &Kafka {
        self.own.as_ref().or(self.shared).unwrap()
    }

    fn config(&self) -> KafkaConfig {
        let mut config = KafkaConfig::new(&self.kafka().brokers);
        config.topic = self.name.clone();
        config
    }

    /// A sink with more client properties.
    fn sink_with(&self, properties: &[(&str, &str)]) -> KafkaSink {
        let mut config = self.config();
        config.properties.extend(properties.iter().map(|&(name, value)| (name.into(), value.into())));
        KafkaSink::new(&config, PATIENT).unwrap()
    }

    async fn records(&self) -> Vec<Record> {
        self.kafka().records(&self.name).await
    }
}

impl Target for Topic {
    type Sink = KafkaSink;

    async fn shared() -> Self {
        Self::new(4, &[]).await
    }

    async fn private() -> Self {
        let topic = Self { name: unique("orders"), own: Some(Kafka::private().await), shared: None };
        topic.kafka().create_topic(&topic.name, 4, &[]).await;
        topic
    }

    fn sink(&self, timeout: Duration) -> KafkaSink {
        KafkaSink::new(&self.config(), timeout).unwrap()
    }

    fn kill(&mut self) {
        self.own.as_mut().unwrap().kill();
    }

    async fn restart(&mut self) {
        self.own.as_mut().unwrap().restart().await;
    }

    async fn arrivals(&self) -> Vec<Arrival> {
        let arrival = |Record { key, headers, value, .. }| {
            let (_, id) = headers.iter().find(|(name, _)| name == "id").unwrap().clone();
            Arrival { id, key, headers, body: value }
        };
        self.records().await.into_iter().map(arrival).collect()
    }

    fn header_of(attribute: &str) -> String {
        format!("ce_{attribute}")
    }
}

/// Runs `JavaClient.java`, which uses Apache Kafka's own client.
fn java_client(kafka: &Kafka, arguments: &[&str], input: &str) {
    let classpath = Command::new(BROKERS_SCRIPT).arg("classpath").output().unwrap().stdout;
    let mut java = Command::new("java")
        .args(["-Xmx128m", "-XX:TieredStopAtLevel=1", "-Dorg.slf4j.simpleLogger.defaultLogLevel=error"])
        .args(["-cp", str::from_utf8(&classpath).unwrap().trim_end()])
        .args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sinks/kafka/JavaClient.java"), &kafka.brokers])
        .args(arguments)
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    java.stdin.as_mut().unwrap().write_all(input.as_bytes()).unwrap();
    assert!(java.wait().unwrap().success());
}
