//! How to reach a cluster, for producers and consumers alike.

use std::collections::BTreeMap;

use rdkafka::ClientConfig;
use rdkafka::error::KafkaError;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::KafkaConfig;
use crate::outbox::Error;
use crate::secret::Secret;
use crate::sinks::ca_file;

/// A login to Kafka.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct KafkaSasl {
    pub mechanism: SaslMechanism,
    pub username: String,
    pub password: Secret,
}

impl KafkaSasl {
    pub fn new(mechanism: SaslMechanism, username: impl Into<String>, password: impl Into<Secret>) -> Self {
        Self { mechanism, username: username.into(), password: password.into() }
    }
}

/// The ways to log in with a password.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub enum SaslMechanism {
    #[serde(rename = "PLAIN", alias = "plain")]
    Plain,
    #[serde(rename = "SCRAM-SHA-256", alias = "scram-sha-256")]
    ScramSha256,
    #[serde(rename = "SCRAM-SHA-512", alias = "scram-sha-512")]
    ScramSha512,
}

impl SaslMechanism {
    fn name(self) -> &'static str {
        match self {
            Self::Plain => "PLAIN",
            Self::ScramSha256 => "SCRAM-SHA-256",
            Self::ScramSha512 => "SCRAM-SHA-512",
        }
    }
}

impl KafkaConfig {
    /// Layers the client's `defaults`, these settings, and what the client's guarantees make `fixed`. A
    /// property that contradicts `fixed` is refused.
    pub(crate) fn client_config(
        &self,
        defaults: &[(&str, &str)],
        fixed: &[(&str, &str)],
    ) -> Result<ClientConfig, Error> {
        if self.has_oauth2() && defaults.iter().chain(fixed).any(|(name, _)| *name == "group.id") {
            return Err(Error::Invalid(
                "`oauth2` is for a destination. A consumer logs in with `sasl`.".into(),
            ));
        }
        let mut config = ClientConfig::new();
        let common = [("client.id", "sendoff"), ("socket.keepalive.enable", "true")];
        for (name, value) in common.iter().chain(defaults) {
            config.set(*name, *value);
        }
        self.secure(&mut config)?;
        for (name, value) in &self.properties {
            config.set(usual_name(name), value.expose());
        }
        let brokers = self.broker_list()?;
        for (name, value) in [("bootstrap.servers", brokers.as_str())].iter().chain(fixed) {
            if config.get(name).is_some_and(|given| given != *value) {
                return Err(Error::Invalid(format!(
                    "`properties` cannot change {name}, which Sendoff sets to {value:?}."
                )));
            }
            config.set(*name, *value);
        }
        Ok(config)
    }

    pub(super) fn has_oauth2(&self) -> bool {
        #[cfg(feature = "webhook")]
        return self.oauth2.is_some();
        #[cfg(not(feature = "webhook"))]
        false
    }

    fn broker_list(&self) -> Result<String, Error> {
        let brokers: Vec<_> = self.brokers.split(',').map(str::trim).collect();
        let is_address = |broker: &&str| {
            broker.rsplit_once(':').is_some_and(|(host, port)| {
                !host.is_empty() && !host.contains(['/', '@', ' ']) && port.parse::<u16>().is_ok()
            })
        };
        if !brokers.iter().all(is_address) {
            return Err(Error::Invalid(
                "Each of `brokers` must be host:port, such as \"kafka:9092\".".into(),
            ));
        }
        Ok(brokers.join(","))
    }

    fn secure(&self, config: &mut ClientConfig) -> Result<(), Error> {
        let protocol = match (self.tls, self.sasl.is_some() || self.has_oauth2()) {
            (false, false) => "plaintext",
            (true, false) => "ssl",
            (false, true) => "sasl_plaintext",
            (true, true) => "sasl_ssl",
        };
        config.set("security.protocol", protocol);
        if !self.tls && !self.has_oauth2() && (self.ca_file.is_some() || self.ca.is_some()) {
            let setting = if self.ca.is_some() { "ca" } else { "ca_file" };
            return Err(Error::Invalid(format!("`{setting}` needs `tls = true`.")));
        }
        if let Some(pem) = ca_file::or_text(self.ca_file.as_deref(), self.ca.as_deref())? {
            config.set("ssl.ca.pem", pem);
        }
        if self.has_oauth2() {
            if self.sasl.is_some() {
                return Err(Error::Invalid(
                    "`oauth2` cannot stand beside `sasl`. It logs in by OAUTHBEARER.".into(),
                ));
            }
            config.set("sasl.mechanism", "OAUTHBEARER");
        }
        if let Some(sasl) = &self.sasl {
            config.set("sasl.mechanism", sasl.mechanism.name());
            config.set("sasl.username", &sasl.username).set("sasl.password", sasl.password.expose());
        }
        Ok(())
    }
}

/// librdkafka knows some properties by several names, and would apply two of them in no certain order.
fn usual_name(name: &str) -> &str {
    match name.strip_prefix("topic.").unwrap_or(name) {
        "acks" | "request.required.acks" => "acks",
        "auto.offset.reset" => "auto.offset.reset",
        "delivery.timeout.ms" | "message.timeout.ms" => "message.timeout.ms",
        "metadata.broker.list" => "bootstrap.servers",
        "partitioner" => "partitioner",
        "queue.buffering.max.ms" => "linger.ms",
        "sasl.mechanisms" => "sasl.mechanism",
        _ => name,
    }
}

/// Words a client's refusal of its settings. The error's own text quotes the value, which may be a secret.
pub(crate) fn refused_settings(error: KafkaError) -> Error {
    Error::Invalid(match error {
        KafkaError::ClientConfig(_, problem, name, _) => format!("Kafka's client refuses {name}: {problem}"),
        KafkaError::ClientCreation(problem) => format!("Kafka's client refuses its settings: {problem}"),
        KafkaError::Nul(_) => "A Kafka setting holds a NUL character.".to_owned(),
        other => format!("Kafka's client cannot start: {other}"),
    })
}

pub(super) fn read_brokers<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected \"host:port\" or a list of them")]
    enum Brokers {
        Text(String),
        List(Vec<String>),
    }
    Ok(match Brokers::deserialize(deserializer)? {
        Brokers::Text(text) => text,
        Brokers::List(list) => list.join(","),
    })
}

/// Takes numbers and booleans as well as text, and `linger.ms = 5`, which TOML reads as a nested table.
pub(super) fn read_properties<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, Secret>, D::Error> {
    let Value::Object(table) = Value::deserialize(deserializer)? else {
        return Err(D::Error::custom("expected a table of properties"));
    };
    let mut unread = Vec::from_iter(table);
    let mut properties = BTreeMap::new();
    while let Some((name, value)) = unread.pop() {
        let text = match value {
            Value::String(text) => text,
            Value::Bool(_) | Value::Number(_) => value.to_string(),
            Value::Object(table) => {
                unread.extend(table.into_iter().map(|(rest, value)| (format!("{name}.{rest}"), value)));
                continue;
            }
            Value::Array(_) | Value::Null => {
                return Err(D::Error::custom(format!("{name} must be text, a number or a boolean")));
            }
        };
        properties.insert(name, text.into());
    }
    Ok(properties)
}
