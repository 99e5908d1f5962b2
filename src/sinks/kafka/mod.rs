mod config;
pub(crate) mod connection;
mod context;
#[cfg(all(feature = "ssr", unix))]
mod guard;
mod producer;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use config::KafkaConfig;
use connection::refused_settings;
pub use connection::{KafkaSasl, SaslMechanism};
use context::Context;
use producer::Producer;
use rdkafka::error::RDKafkaErrorCode as Code;
use rdkafka::message::{Header, OwnedHeaders};
use rdkafka::producer::FutureRecord;
use rdkafka::producer::future_producer::Delivery;

use super::envelope::{CONTENT_TYPE, Envelope};
use super::template::Template;
use crate::model::Position;
use crate::outbox::{Error, Event, Failure, Sink};

const TOPIC_RULE: &str = "A topic's name is 1 to 249 ASCII letters, digits, '.', '_' or '-'.";
/// How long a topic that is being created may take to appear, before it is reported missing.
const MAX_TOPIC_WAIT: Duration = Duration::from_secs(2);

/// Produces each event as a Kafka record, and waits until every in-sync replica has it.
pub struct KafkaSink {
    batching: Arc<Producer>,
    /// Puts each record in a batch of its own.
    solo: Arc<Producer>,
    context: Context,
    topic: Template,
    envelope: Envelope,
    timeout: Duration,
}

impl KafkaSink {
    /// The concurrency that fills the producer's batches.
    pub const CONCURRENCY: usize = 1000;

    /// Checks the settings. `timeout` bounds each send, and becomes the destination's.
    pub fn new(config: &KafkaConfig, timeout: Duration) -> Result<Self, Error> {
        let topic = Template::parse("topic", &config.topic)?;
        if !is_topic_name(&topic.shortest()) {
            return Err(Error::Invalid(format!("`topic` cannot be {:?}. {TOPIC_RULE}", config.topic)));
        }
        let envelope = Envelope::new("ce_", &config.source)?;

        let topic_wait_ms = MAX_TOPIC_WAIT.min(timeout / 4).as_millis().to_string();
        let record_life_ms = (timeout / 5 * 4).as_millis().clamp(10, i32::MAX as u128).to_string();
        let defaults = [
            ("enable.idempotence", "true"),
            ("partitioner", "murmur2_random"),
            // Records that wait for the broker form batches anyway.
            ("linger.ms", "0"),
            // The topic's limit decides what is too large. This is just under a broker's for a request.
            ("message.max.bytes", "100000000"),
            ("reconnect.backoff.max.ms", "2000"),
            ("topic.metadata.propagation.max.ms", &topic_wait_ms),
        ];
        let fixed = [
            ("acks", "all"),
            ("delivery.report.only.error", "false"),
            ("message.timeout.ms", &record_life_ms),
        ];
        if config.properties.contains_key("transactional.id") {
            return Err(Error::Invalid("`properties` cannot set transactional.id.".into()));
        }
        let mut client = config.client_config(&defaults, &fixed)?;

        let context = Context::new(config, timeout)?;
        let batching = Producer::new(client.clone(), context.clone());
        batching.start().map(drop).map_err(refused_settings)?;
        client.set("batch.num.messages", "1");
        let solo = Producer::new(client, context.clone());
        Ok(Self { batching, solo, context, topic, envelope, timeout })
    }

    /// Logs in and asks for the list of brokers. Gives what came of that, in a sentence.
    #[cfg(feature = "ssr")]
    pub(crate) async fn test(&self) -> Result<String, String> {
        use rdkafka::producer::Producer as _;

        let (producer, patience) =
            (self.batching.start().map_err(|error| error.to_string())?, self.timeout / 2);
        let count =
            move || producer.client().fetch_metadata(None, patience).map(|cluster| cluster.brokers().len());
        match tokio::task::spawn_blocking(count).await.map_err(|error| error.to_string())? {
            Ok(brokers) => {
                Ok(format!("Kafka can be reached, with {brokers} of its brokers up. No event was sent."))
            }
            Err(error) => Err(format!(
                "Kafka cannot be reached: {}",
                self.context.trouble().unwrap_or(error.to_string())
            )),
        }
    }

    fn record<'a>(&self, topic: &'a str, event: &'a Event) -> FutureRecord<'a, str, str> {
        let with = |headers: OwnedHeaders, key: &str, value: &str| {
            headers.insert(Header { key, value: Some(value) })
        };
        let mut headers =
            with(OwnedHeaders::new_with_capacity(9 + event.headers.len()), "id", &event.id.to_string());
        headers = with(headers, "content-type", CONTENT_TYPE);
        for (name, value) in self.envelope.attributes(event) {
            headers = with(headers, name, &value);
        }
        for (name, value) in self.envelope.own_headers(event, &["id", "content-type"]) {
            headers = with(headers, name, value);
        }
        // The record's time is left as now. With the event's, retention could delete a backlog on arrival.
        let mut record = FutureRecord::to(topic).payload(event.payload.as_str()).headers(headers);
        record.key = event.key.as_deref();
        record
    }

    async fn produce(&self, topic: &str, event: &Event) -> Result<Delivery, Code> {
        match self.batching.send(self.record(topic, event)).await {
            // A broker refuses a whole batch for one record in it, or for their sum. Only its answer to
            // this record alone says anything about this event.
            Err(code) if blames_records(code) => self.solo.send(self.record(topic, event)).await,
            answer => answer,
        }
    }

    fn failure(&self, code: Code, topic: &str, event: &Event) -> Failure {
        if blames_records(code) {
            let bytes = event.payload.len();
            return Failure::Reject(format!("Kafka refused this event of {bytes} bytes for {topic}: {code}"));
        }
        // Nothing else is the event's fault. Even a timeout while other keys pass is a partition that
        // has no leader or too few replicas.
        Failure::Unavailable(match (code, self.context.trouble()) {
            (Code::UnknownTopic | Code::UnknownTopicOrPartition, _) => format!("Kafka has no topic {topic}."),
            (Code::MessageTimedOut, Some(trouble)) => format!("Kafka cannot be reached: {trouble}"),
            (Code::MessageTimedOut, None) => format!("Kafka did not confirm a record for {topic} in time."),
            _ => format!("Kafka did not take a record for {topic}: {code}"),
        })
    }
}

impl Sink for KafkaSink {
    fn kind(&self) -> &'static str {
        "kafka"
    }

    fn timeout(&self) -> Duration {
        self.timeout
    }

    fn concurrency(&self) -> usize {
        Self::CONCURRENCY
    }

    async fn send(&self, event: &Event) -> Result<(), Failure> {
        self.publish(event).await.map(drop)
    }

    async fn publish(&self, event: &Event) -> Result<Option<Position>, Failure> {
        let topic = self.topic.render(event);
        if !is_topic_name(&topic) {
            return Err(Failure::Reject(format!("This event's topic would be {topic:?}. {TOPIC_RULE}")));
        }
        // It gives up a little before the relay would, so that the error can name the cause.
        let patience = self.timeout / 10 * 9;
        let answer = tokio::time::timeout(patience, self.produce(&topic, event)).await;
        let answer = answer.unwrap_or(Err(Code::MessageTimedOut));
        if matches!(answer, Err(Code::MessageTimedOut | Code::NotLeaderForPartition)) {
            self.batching.renew(&topic, self.timeout);
            self.solo.renew(&topic, self.timeout);
        }
        let stored = answer.map_err(|code| self.failure(code, &topic, event))?;
        // A broker may confirm the producer's own repeat of a record without saying where the first is.
        Ok((stored.offset >= 0).then(|| Position::new(topic, stored.partition, stored.offset)))
    }
}

impl fmt::Debug for KafkaSink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KafkaSink").field("topic", &self.topic).finish_non_exhaustive()
    }
}

fn is_topic_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    (1..=249).contains(&name.len()) && name.bytes().all(is_allowed) && !matches!(name, "." | "..")
}

/// Whether the broker objects to what a batch holds, such as a keyless record for a compacted topic.
fn blames_records(code: Code) -> bool {
    matches!(
        code,
        Code::MessageSizeTooLarge
            | Code::MessageBatchTooLarge
            | Code::InvalidRecord
            | Code::InvalidDifferentRecord
    )
}
