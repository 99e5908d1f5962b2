//! The far ends of the sinks. They note every message in the order of its arrival.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode};
use futures_util::StreamExt;
use lapin::options::{BasicAckOptions, BasicConsumeOptions, BasicQosOptions};
use lapin::types::{AMQPValue, FieldTable};
use lapin::{Connection, ConnectionProperties};
use rdkafka::consumer::{Consumer, StreamConsumer};
use rdkafka::message::Headers;
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};
use tokio::net::TcpListener;

use super::event::{Arrival, Destination, amended_payload, needs_amending, payload};

/// The name of the Kafka topic, and of RabbitMQ's exchange and queue.
pub const CHANNEL: &str = "chaos";
pub const PARTITIONS: i32 = 4;
/// The body of the message that the run itself puts last in each partition and queue.
pub const END: &[u8] = b"end";

#[derive(Clone, Default)]
pub struct Receivers(Arc<Mutex<Seen>>);

#[derive(Default)]
struct Seen {
    arrivals: HashMap<Destination, Vec<Arrival>>,
    numbers: HashSet<i64>,
    ends: usize,
    may_refuse: bool,
    /// The partial outages that are going on.
    partial_outages: isize,
    /// The events that the webhook has turned down once.
    refused: HashSet<i64>,
    /// The events that it must not turn down, because their arrival is timed.
    spared: HashSet<i64>,
}

impl Receivers {
    fn note(&self, destination: Destination, arrival: Arrival) {
        let mut seen = self.0.lock().unwrap();
        seen.numbers.extend(arrival.number);
        seen.arrivals.entry(destination).or_default().push(arrival);
    }

    fn note_from_broker(&self, destination: Destination, id: Option<&[u8]>, key: Option<&[u8]>, body: &[u8]) {
        if body == END {
            self.0.lock().unwrap().ends += 1;
        } else {
            self.note(destination, Arrival::new(id, key, body));
        }
    }

    pub fn ends(&self) -> usize {
        self.0.lock().unwrap().ends
    }

    pub fn begin_refusing(&self) {
        self.0.lock().unwrap().may_refuse = true;
    }

    /// Begins a partial outage of the webhook with 1, and ends it with -1.
    pub fn add_partial_outage(&self, change: isize) {
        self.0.lock().unwrap().partial_outages += change;
    }

    pub fn have_all(&self, numbers: &[i64]) -> bool {
        let seen = self.0.lock().unwrap();
        numbers.iter().all(|number| seen.numbers.contains(number))
    }

    pub fn spare(&self, numbers: &[i64]) {
        self.0.lock().unwrap().spared.extend(numbers);
    }

    pub fn arrivals(&self) -> HashMap<Destination, Vec<Arrival>> {
        self.0.lock().unwrap().arrivals.clone()
    }

    /// A few events get a 500 the first time, which Sendoff retries, or a 400, which needs the operator.
    /// In a partial outage, three keys in ten get a 503.
    fn webhook_answer(&self, number: i64, key: Option<&str>) -> StatusCode {
        let is_stuck = key.is_some_and(|key| !key.starts_with("probe") && key.ends_with(['1', '4', '7']));
        if is_stuck && self.0.lock().unwrap().partial_outages > 0 {
            return StatusCode::SERVICE_UNAVAILABLE;
        }
        let status = match number % 1000 {
            250 | 750 => StatusCode::INTERNAL_SERVER_ERROR,
            500 => StatusCode::BAD_REQUEST,
            _ => return StatusCode::OK,
        };
        let mut seen = self.0.lock().unwrap();
        let is_refused = seen.may_refuse && !seen.spared.contains(&number) && seen.refused.insert(number);
        if is_refused { status } else { StatusCode::OK }
    }

    pub async fn serve_webhook(self, listener: TcpListener) -> Result<()> {
        let routes = axum::Router::new().fallback(async move |headers: HeaderMap, body: Bytes| {
            let header = |name| headers.get(name).map(|value| value.as_bytes());
            let arrival = Arrival::new(header("webhook-id"), header("ce-subject"), &body);
            let status = self.webhook_answer(arrival.number.unwrap_or(0), arrival.key.as_deref());
            if status.is_success() {
                self.note(Destination::Webhook, arrival);
            }
            status
        });
        Ok(axum::serve(listener, routes).await?)
    }

    pub async fn serve_changing(self, listener: TcpListener) -> Result<()> {
        let routes = axum::Router::new().fallback(async move |headers: HeaderMap, body: Bytes| {
            let header = |name| headers.get(name).map(|value| value.as_bytes());
            let is_amended = header("sendoff-amended").is_some();
            let expected = if is_amended { amended_payload } else { payload };
            let arrival = Arrival::expecting(expected, header("webhook-id"), header("ce-subject"), &body);
            if !is_amended && arrival.number.is_some_and(needs_amending) {
                return StatusCode::BAD_REQUEST;
            }
            self.note(Destination::Changing, arrival);
            StatusCode::OK
        });
        Ok(axum::serve(listener, routes).await?)
    }

    pub async fn read_kafka(self, mut client: ClientConfig) -> Result<()> {
        client.set("group.id", CHANNEL).set("enable.auto.commit", "false").set("log_level", "0");
        client.set("auto.offset.reset", "earliest").set("reconnect.backoff.max.ms", "500");
        let consumer: StreamConsumer =
            client.set("fetch.min.bytes", "100000").set("fetch.wait.max.ms", "50").create()?;
        let mut partitions = TopicPartitionList::new();
        partitions.add_partition_range(CHANNEL, 0, PARTITIONS - 1);
        partitions.set_all_offsets(Offset::Beginning)?;
        consumer.assign(&partitions)?;
        loop {
            // An error only tells of a broker that is down. The client reconnects by itself.
            let Ok(message) = consumer.recv().await else { continue };
            let id = message.headers().and_then(|all| all.iter().find(|header| header.key == "id")?.value);
            self.note_from_broker(Destination::Kafka, id, message.key(), message.payload().unwrap_or(&[]));
        }
    }

    pub async fn read_rabbitmq(self, url: String) -> Result<()> {
        loop {
            self.read_rabbitmq_until_it_dies(&url).await.ok();
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    }

    async fn read_rabbitmq_until_it_dies(&self, url: &str) -> Result<()> {
        let connection = Connection::connect(url, ConnectionProperties::default()).await?;
        let channel = connection.create_channel().await?;
        channel.basic_qos(1000, BasicQosOptions::default()).await?;
        let (options, arguments) = (BasicConsumeOptions::default(), FieldTable::default());
        let mut consumer = channel.basic_consume(CHANNEL.into(), CHANNEL.into(), options, arguments).await?;
        while let Some(message) = consumer.next().await.transpose()? {
            let id = message.properties.message_id().as_ref().map(|id| id.as_str().as_bytes());
            let headers = message.properties.headers().as_ref();
            let key = headers.and_then(|headers| headers.inner().get("cloudEvents_subject"));
            let key = key.and_then(AMQPValue::as_long_string).map(|key| key.as_bytes());
            self.note_from_broker(Destination::Rabbitmq, id, key, &message.data);
            if message.delivery_tag % 100 == 0 {
                message.acker.ack(BasicAckOptions { multiple: true }).await?;
            }
        }
        Ok(())
    }
}
