use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::connection::{KafkaSasl, read_brokers, read_properties};
use crate::secret::Secret;
use crate::sinks::envelope::default_source;

/// The settings of a [`KafkaSink`](super::KafkaSink).
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct KafkaConfig {
    /// The `host:port` of some brokers, with commas between them. A list is read too.
    #[serde(deserialize_with = "read_brokers")]
    pub brokers: String,
    /// May use `{type}` and `{aggregatetype}`. The default is Debezium's `outbox.event.{aggregatetype}`.
    #[serde(default = "default_topic")]
    pub topic: String,
    /// Whether to connect with TLS.
    #[serde(default)]
    pub tls: bool,
    /// PEM certificates to trust in place of the system's.
    pub ca_file: Option<PathBuf>,
    /// How to log in.
    pub sasl: Option<KafkaSasl>,
    /// librdkafka properties, which win over the defaults. Those that could lose an event are refused.
    #[serde(default, deserialize_with = "read_properties")]
    pub properties: BTreeMap<String, Secret>,
    /// The CloudEvents source, `sendoff` by default.
    #[serde(default = "default_source")]
    pub source: String,
}

fn default_topic() -> String {
    "outbox.event.{aggregatetype}".to_owned()
}

impl KafkaConfig {
    /// The defaults, for `brokers`.
    pub fn new(brokers: impl Into<String>) -> Self {
        Self {
            brokers: brokers.into(),
            topic: default_topic(),
            tls: false,
            ca_file: None,
            sasl: None,
            properties: BTreeMap::new(),
            source: default_source(),
        }
    }
}
