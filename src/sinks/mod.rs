//! Destinations outside the database, each behind the feature of its name.
//!
//! A sink sends one event and says what the answer means. Order, retries, concurrency and outages are the
//! [`Relay`](crate::outbox::Relay)'s work. Building a sink checks its settings, and does not need the
//! other side to be up.

pub(crate) mod ca_file;
pub(crate) mod egress;
mod envelope;
#[cfg(feature = "kafka")]
pub(crate) mod kafka;
#[cfg(feature = "rabbitmq")]
mod rabbitmq;
#[cfg(any(feature = "kafka", feature = "rabbitmq"))]
mod template;
#[cfg(feature = "webhook")]
mod webhook;

#[cfg(feature = "kafka")]
pub use kafka::{KafkaConfig, KafkaSasl, KafkaSink, SaslMechanism};
#[cfg(feature = "rabbitmq")]
pub use rabbitmq::{RabbitMqConfig, RabbitMqSink};
#[cfg(feature = "ssr")]
pub(crate) use webhook::Hidden;
#[cfg(feature = "webhook")]
pub use webhook::{AnswerClass, ClientCertificate, OAuth2, WebhookConfig, WebhookSink};

pub use crate::secret::Secret;
