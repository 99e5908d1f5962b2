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
    /// PEM certificates to trust in place of the system's. The token request of `oauth2` trusts both.
    pub ca_file: Option<PathBuf>,
    /// The same, as text.
    pub ca: Option<String>,
    /// How to log in.
    pub sasl: Option<KafkaSasl>,
    /// Logs in by SASL OAUTHBEARER instead, with tokens from here. It is for a sink alone.
    #[cfg(feature = "webhook")]
    pub oauth2: Option<crate::sinks::OAuth2>,
    /// librdkafka properties, which win over the defaults. Those that could lose an event are refused.
    #[serde(default, deserialize_with = "read_properties")]
    pub properties: BTreeMap<String, Secret>,
    /// The CloudEvents source, `sendoff` by default.
    #[serde(default = "default_source")]
    pub source: String,
    /// Whether it may connect only where `egress` allows.
    #[serde(skip)]
    pub(crate) is_guarded: bool,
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
            ca: None,
            is_guarded: false,
            sasl: None,
            #[cfg(feature = "webhook")]
            oauth2: None,
            properties: BTreeMap::new(),
            source: default_source(),
        }
    }
}
