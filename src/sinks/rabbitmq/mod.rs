mod channels;
mod config;

use std::fmt;
use std::time::Duration;

use channels::Channels;
pub use config::RabbitMqConfig;
use lapin::options::BasicPublishOptions;
use lapin::protocol::{AMQPErrorKind, AMQPSoftError};
use lapin::types::{AMQPValue, FieldTable, ShortString};
use lapin::{BasicProperties, Confirmation, ErrorKind};
use tokio::time::timeout;

use super::envelope::{CONTENT_TYPE, Envelope};
use super::template::Template;
use crate::outbox::{Error, Event, Failure, Sink};

const PERSISTENT: u8 = 2;
/// RabbitMQ reads these headers as more routing keys.
const RESERVED: [&str; 2] = ["CC", "BCC"];
const BLOCKED: &str = "RabbitMQ is short of memory or disk space, and takes no messages.";

/// Publishes each event as a persistent message, and waits until a queue has it.
pub struct RabbitMqSink {
    channels: Channels,
    exchange: ShortString,
    routing_key: Template,
    /// CloudEvents' AMQP binding names the attributes in one way, and its RabbitMQ binding in another.
    envelopes: [Envelope; 2],
    timeout: Duration,
}

impl RabbitMqSink {
    /// The concurrency that suits most brokers. Each send in flight takes a channel.
    pub const CONCURRENCY: usize = 64;

    /// Checks the settings. `timeout` bounds each send, and becomes the destination's.
    pub fn new(config: &RabbitMqConfig, timeout: Duration) -> Result<Self, Error> {
        let routing_key = Template::parse("routing_key", &config.routing_key)?;
        short("`routing_key`", &routing_key.shortest()).map_err(Error::Invalid)?;
        Ok(Self {
            channels: Channels::new(config)?,
            exchange: short("`exchange`", &config.exchange).map_err(Error::Invalid)?,
            routing_key,
            envelopes: [
                Envelope::new("cloudEvents_", &config.source)?,
                Envelope::new("ce-", &config.source)?,
            ],
            timeout,
        })
    }

    /// Logs in and looks for the exchange. Gives what came of that, in a sentence.
    #[cfg(feature = "ssr")]
    pub(crate) async fn test(&self) -> Result<String, String> {
        let look = async {
            let lease = self.channels.lease().await?;
            if self.exchange.as_str().is_empty() {
                return Ok(());
            }
            let passive = lapin::options::ExchangeDeclareOptions { passive: true, ..Default::default() };
            lease
                .channel
                .exchange_declare(
                    self.exchange.clone(),
                    lapin::ExchangeKind::Topic,
                    passive,
                    FieldTable::default(),
                )
                .await
        };
        look.await.map_err(|error| self.failure(&error).to_string())?;
        Ok(format!(
            "RabbitMQ at {} can be reached, and has the exchange. No event was sent.",
            self.channels.address()
        ))
    }

    fn properties(&self, event: &Event) -> Result<BasicProperties, String> {
        let mut headers = FieldTable::default();
        let [amqp, rabbitmq] = &self.envelopes;
        for (name, value) in amqp.attributes(event).chain(rabbitmq.attributes(event)) {
            headers.insert(name.into(), AMQPValue::LongString(value.as_ref().into()));
        }
        for (name, value) in
            amqp.own_headers(event, &RESERVED).filter(|(name, _)| !rabbitmq.is_attribute(name))
        {
            headers.insert(short("A header's name", name)?, AMQPValue::LongString(value.into()));
        }
        Ok(BasicProperties::default()
            .with_delivery_mode(PERSISTENT)
            .with_message_id(event.id.to_string().into())
            .with_type(short("The event's type", &event.event_type)?)
            .with_timestamp(event.created_at.timestamp().try_into().unwrap_or(0))
            .with_content_type(CONTENT_TYPE.into())
            .with_headers(headers))
    }

    async fn publish(
        &self,
        routing_key: ShortString,
        payload: &str,
        properties: BasicProperties,
    ) -> lapin::Result<Confirmation> {
        let lease = self.channels.lease().await?;
        let options = BasicPublishOptions { mandatory: true, immediate: false };
        let exchange = self.exchange.clone();
        let sent =
            lease.channel.basic_publish(exchange, routing_key, options, payload.as_bytes(), properties);
        let confirmation = sent.await?.await?;
        lease.release();
        Ok(confirmation)
    }

    fn failure(&self, error: &lapin::Error) -> Failure {
        const BAD_MESSAGE: AMQPErrorKind = AMQPErrorKind::Soft(AMQPSoftError::PRECONDITIONFAILED);
        match error.kind() {
            ErrorKind::ProtocolError(refusal) if *refusal.kind() == BAD_MESSAGE => {
                Failure::Reject(format!("RabbitMQ refused this event: {}", refusal.get_message()))
            }
            ErrorKind::ProtocolError(refusal) => {
                Failure::Unavailable(format!("RabbitMQ answered {}", refusal.get_message()))
            }
            ErrorKind::SerialisationError(_) => {
                Failure::Reject("This event's headers do not fit in an AMQP frame.".into())
            }
            _ => Failure::Unavailable(format!(
                "RabbitMQ at {} cannot be reached: {error}",
                self.channels.address()
            )),
        }
    }

    fn silence(&self) -> Failure {
        if self.channels.is_blocked() {
            return Failure::Unavailable(BLOCKED.into());
        }
        self.channels.abandon();
        Failure::Unanswered(format!("RabbitMQ at {} did not answer in time.", self.channels.address()))
    }
}

impl Sink for RabbitMqSink {
    fn kind(&self) -> &'static str {
        "rabbitmq"
    }

    fn timeout(&self) -> Duration {
        self.timeout
    }

    fn concurrency(&self) -> usize {
        Self::CONCURRENCY
    }

    async fn send(&self, event: &Event) -> Result<(), Failure> {
        let key =
            short("This event's routing key", &self.routing_key.render(event)).map_err(Failure::Reject)?;
        let properties = self.properties(event).map_err(Failure::Reject)?;
        if self.channels.is_blocked() {
            return Err(Failure::Unavailable(BLOCKED.into()));
        }
        // It gives up a little before the relay would, so that the error can name the cause.
        let patience = self.timeout / 10 * 9;
        let answer = timeout(patience, self.publish(key.clone(), &event.payload, properties)).await;
        match answer.map_err(|_| self.silence())?.map_err(|error| self.failure(&error))? {
            Confirmation::Ack(None) => Ok(()),
            // The broker also acknowledges a message that it had nowhere to put, after returning it.
            Confirmation::Ack(Some(_)) => Err(Failure::Unavailable(format!(
                "No queue is bound to the exchange \"{}\" for the routing key \"{key}\".",
                self.exchange
            ))),
            Confirmation::Nack(_) | Confirmation::NotRequested => Err(Failure::Unavailable(format!(
                "RabbitMQ did not store a message for the routing key \"{key}\". A queue may be full or down."
            ))),
        }
    }
}

impl fmt::Debug for RabbitMqSink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RabbitMqSink").field("address", &self.channels.address()).finish_non_exhaustive()
    }
}

fn short(what: &str, text: &str) -> Result<ShortString, String> {
    ShortString::try_new(text).map_err(|_| format!("{what} is longer than AMQP's limit of 255 bytes."))
}
