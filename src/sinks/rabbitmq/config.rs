use std::path::PathBuf;

use serde::Deserialize;

use crate::secret::Secret;
use crate::sinks::envelope::default_source;

/// The settings of a [`RabbitMqSink`](super::RabbitMqSink).
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RabbitMqConfig {
    /// `amqp://user:password@host:5672/vhost`, or `amqps://` for TLS.
    pub url: Secret,
    /// The exchange, which Sendoff does not create. `""` routes to the queue that the routing key names.
    pub exchange: String,
    /// May use `{type}` and `{aggregatetype}`. The default is `{type}`.
    #[serde(default = "default_routing_key")]
    pub routing_key: String,
    /// PEM certificates to trust beside the system's.
    pub ca_file: Option<PathBuf>,
    /// The same, as text.
    pub ca: Option<String>,
    /// The CloudEvents source, `sendoff` by default.
    #[serde(default = "default_source")]
    pub source: String,
    /// Whether it may connect only where `egress` allows.
    #[serde(skip)]
    pub(crate) is_guarded: bool,
}

fn default_routing_key() -> String {
    "{type}".to_owned()
}

impl RabbitMqConfig {
    /// The defaults, for `url` and `exchange`.
    pub fn new(url: impl Into<Secret>, exchange: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            exchange: exchange.into(),
            routing_key: default_routing_key(),
            ca_file: None,
            ca: None,
            is_guarded: false,
            source: default_source(),
        }
    }
}
