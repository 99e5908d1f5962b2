//! Reading a definition, and building its destination.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::address::Reader;
use super::fault::{Fault, parse};
use super::keyring::AtRest;
use super::secrets;
use super::shape::{Filter, Shaped, Template};
use crate::model::{Source, Timestamp, read_time};
use crate::outbox::{Definition, Destination, Handler, RetryPolicy, SINK_TIMEOUT, Sink};
use crate::secret::Secret;
use crate::sinks;

const COMMON_KEYS: [&str; 12] = [
    "name",
    "kind",
    "types",
    "tenant",
    "filter",
    "body",
    "start_from",
    "timeout",
    "retry",
    "concurrency",
    "rate_limit",
    "receipts",
];
const TEST_TIMEOUT: Duration = Duration::from_secs(8);

/// The keys that every kind has.
#[derive(Deserialize)]
pub(super) struct Common {
    pub name: String,
    kind: Kind,
    pub types: Vec<String>,
    pub tenant: Option<String>,
    filter: Option<String>,
    start_from: Option<String>,
    body: Option<String>,
    #[serde(default, with = "humantime_serde")]
    timeout: Option<Duration>,
    #[serde(default)]
    retry: Retry,
    concurrency: Option<usize>,
    rate_limit: Option<f64>,
    receipts: Option<Receipts>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { grace = \"1m\" }")]
struct Receipts {
    #[serde(with = "humantime_serde")]
    grace: Duration,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Webhook,
    Kafka,
    RabbitMq,
    Sql,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as { max = 3 }")]
struct Retry {
    max: Option<u32>,
    #[serde(with = "humantime_serde")]
    first_delay: Option<Duration>,
    #[serde(with = "humantime_serde")]
    max_delay: Option<Duration>,
}

/// The keys of a `sql` destination.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SqlKeys {
    pub statement: String,
    pub url: Option<Secret>,
}

enum Own {
    Sql(SqlKeys),
    Webhook(Box<sinks::WebhookConfig>),
    #[cfg(feature = "kafka")]
    Kafka(Box<sinks::KafkaConfig>),
    #[cfg(feature = "rabbitmq")]
    RabbitMq(Box<sinks::RabbitMqConfig>),
}

/// A definition whose keys, filter and template are sound.
pub(crate) struct Settings<'a> {
    content: &'a Value,
    source: Source,
    pub(super) common: Common,
    own: Own,
    pub(super) start_from: Option<Timestamp>,
    pub(super) filter: Option<Filter>,
    pub(super) template: Option<Template>,
}

impl<'a> Settings<'a> {
    /// `content` holds its secrets.
    pub(crate) fn read(content: &'a Value, source: Source) -> Result<Self, Fault> {
        let common: Common = parse(content)?;
        let is_guarded = source == Source::Api;
        let own = match common.kind {
            Kind::Sql if is_guarded => return Err(only_from_the_file()),
            Kind::Sql if common.body.is_some() => {
                return Err(Fault::at(
                    "body",
                    "`body` has no use here: reshape the event in `statement`".into(),
                ));
            }
            Kind::Sql if content["statement"].as_str().is_some_and(|text| text.trim().is_empty()) => {
                return Err(Fault::at("statement", "`statement` is empty".into()));
            }
            Kind::Sql => Own::Sql(own_keys(content)?),
            Kind::Webhook => Own::Webhook(sinks::WebhookConfig { is_guarded, ..own_keys(content)? }.into()),
            #[cfg(feature = "kafka")]
            Kind::Kafka => Own::Kafka(sinks::KafkaConfig { is_guarded, ..own_keys(content)? }.into()),
            #[cfg(not(feature = "kafka"))]
            Kind::Kafka => return Err(not_built("kafka")),
            #[cfg(feature = "rabbitmq")]
            Kind::RabbitMq => {
                Own::RabbitMq(sinks::RabbitMqConfig { is_guarded, ..own_keys(content)? }.into())
            }
            #[cfg(not(feature = "rabbitmq"))]
            Kind::RabbitMq => return Err(not_built("rabbitmq")),
        };
        let is_tenant =
            |text: &String| (1..=255).contains(&text.chars().count()) && !text.contains(char::is_control);
        if !common.tenant.iter().all(is_tenant) {
            return Err(Fault::at(
                "tenant",
                "`tenant` must have 1 to 255 characters, and no control character".into(),
            ));
        }
        let mistake = |key, why| Fault::at(key, format!("`{key}` has a mistake: {why}"));
        Ok(Self {
            start_from: start_from(common.start_from.as_deref())
                .map_err(|why| Fault::at("start_from", why))?,
            filter: common
                .filter
                .as_deref()
                .map(Filter::new)
                .transpose()
                .map_err(|why| mistake("filter", why))?,
            template: Template::of(content).map_err(|why| mistake("body", why))?,
            content,
            source,
            common,
            own,
        })
    }

    /// `retry` has the defaults, and `at_rest` is what to store. Without that, its secrets are not stored.
    pub(crate) fn build(mut self, retry: RetryPolicy, at_rest: Option<AtRest>) -> Result<Destination, Fault> {
        let (common, timeout) = (&self.common, self.common.timeout.unwrap_or(SINK_TIMEOUT));
        let shaped = self.template.take();
        let destination = match &self.own {
            Own::Sql(_) => return Err(only_from_the_file()),
            Own::Webhook(config) => {
                sinks::WebhookSink::new(config, timeout).map(|sink| common.around(sink, shaped))
            }
            #[cfg(feature = "kafka")]
            Own::Kafka(config) => {
                sinks::KafkaSink::new(config, timeout).map(|sink| common.around(sink, shaped))
            }
            #[cfg(feature = "rabbitmq")]
            Own::RabbitMq(config) => {
                sinks::RabbitMqSink::new(config, timeout).map(|sink| common.around(sink, shaped))
            }
        };
        self.complete(destination.map_err(Fault::of_whole)?, retry, at_rest)
    }

    pub(crate) fn sql_keys(&self) -> Option<&SqlKeys> {
        if let Own::Sql(keys) = &self.own { Some(keys) } else { None }
    }

    /// Builds a `sql` destination around the handler that `make` gives for its name and timeout.
    pub(crate) fn build_sql<H: Handler>(
        &self,
        retry: RetryPolicy,
        make: impl FnOnce(&str, Duration) -> H,
    ) -> Result<Destination, Fault> {
        let (Common { name, types, .. }, timeout) =
            (&self.common, self.common.timeout.unwrap_or(SINK_TIMEOUT));
        self.complete(
            Destination::handler(name, types, make(name, timeout)).of_kind("sql").timeout(timeout),
            retry,
            None,
        )
    }

    fn complete(
        &self,
        destination: Destination,
        retry: RetryPolicy,
        at_rest: Option<AtRest>,
    ) -> Result<Destination, Fault> {
        let common = &self.common;
        let mut destination = destination.retry(RetryPolicy {
            max: common.retry.max.unwrap_or(retry.max),
            first_delay: common.retry.first_delay.unwrap_or(retry.first_delay),
            max_delay: common.retry.max_delay.unwrap_or(retry.max_delay),
        });
        destination = common.concurrency.into_iter().fold(destination, Destination::concurrency);
        destination = common.rate_limit.into_iter().fold(destination, Destination::rate_limit);
        destination = common
            .receipts
            .iter()
            .map(|receipts| receipts.grace)
            .fold(destination, Destination::expect_receipts);
        if let Some(fault) = destination.fault() {
            let key = fault.split(' ').find(|word| COMMON_KEYS.contains(word)).unwrap_or("name");
            return Err(Fault::at("name", fault.replacen(key, &format!("`{key}`"), 1)));
        }
        let AtRest { content, secrets } = at_rest.unwrap_or_else(|| AtRest {
            content: secrets::split(self.content, Reader::Anyone).0,
            secrets: None,
        });
        let address = secrets::address(self.content);
        let definition =
            Definition { source: self.source, content, secrets, start_from: self.start_from, address };
        destination.definition = Some(definition.into());
        Ok(destination)
    }

    /// Tries the connection, and sends no event. Gives what came of it, in a sentence.
    pub(super) async fn test(&self) -> Result<Result<String, String>, crate::outbox::Error> {
        let test = async {
            Ok(match &self.own {
                Own::Sql(_) => return Err(only_from_the_file().into()),
                Own::Webhook(config) => sinks::WebhookSink::new(config, TEST_TIMEOUT)?.test().await,
                #[cfg(feature = "kafka")]
                Own::Kafka(config) => sinks::KafkaSink::new(config, TEST_TIMEOUT)?.test().await,
                #[cfg(feature = "rabbitmq")]
                Own::RabbitMq(config) => sinks::RabbitMqSink::new(config, TEST_TIMEOUT)?.test().await,
            })
        };
        let silence = |_| Ok(Err(format!("No answer came within {TEST_TIMEOUT:?}.")));
        tokio::time::timeout(TEST_TIMEOUT, test).await.unwrap_or_else(silence)
    }
}

impl Common {
    fn around(&self, sink: impl Sink, template: Option<Template>) -> Destination {
        match template {
            Some(template) => Destination::sink(&self.name, &self.types, Shaped::new(sink, template)),
            None => Destination::sink(&self.name, &self.types, sink),
        }
    }
}

fn only_from_the_file() -> Fault {
    Fault::at("kind", "`kind` can be sql only in the config file, since SQL never comes by API".into())
}

fn own_keys<T: DeserializeOwned>(content: &Value) -> Result<T, Fault> {
    let own =
        content.as_object().into_iter().flatten().filter(|(key, _)| !COMMON_KEYS.contains(&key.as_str()));
    let own: Map<_, _> = own.map(|(key, value)| (key.clone(), value.clone())).collect();
    parse(&own.into()).map_err(|mut fault| {
        if fault.message.starts_with("unknown key") {
            fault.message += &format!(", or `{}`", COMMON_KEYS.join("`, `"));
        }
        fault
    })
}

fn start_from(text: Option<&str>) -> Result<Option<Timestamp>, String> {
    text.filter(|text| *text != "now").map(|text| read_start("start_from", text)).transpose()
}

/// Reads where a backfill starts. The earliest is the start of 1970, before which no event is made.
pub(crate) fn read_start(key: &str, text: &str) -> Result<Timestamp, String> {
    match text.trim() {
        "earliest" => Ok(Timestamp::UNIX_EPOCH),
        text => read_time(&format!("`{key}`"), text).map_err(|why| format!("{why}, or \"earliest\"")),
    }
}

#[cfg(not(all(feature = "kafka", feature = "rabbitmq")))]
fn not_built(feature: &str) -> Fault {
    let message =
        format!("`kind`: this sendoff was built without {feature}. Build it with `--features {feature}`.");
    Fault { is_in_meaning: false, ..Fault::at("kind", message) }
}
