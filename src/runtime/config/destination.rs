use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::outbox::{self, Destination, RetryPolicy, SINK_TIMEOUT, Sink};
use crate::runtime::document::{Mistake, Table};
use crate::sinks;

const COMMON_KEYS: [&str; 8] =
    ["name", "kind", "types", "timeout", "retry", "concurrency", "rate_limit", "receipts"];

/// The keys that every kind has.
#[derive(Deserialize)]
struct Common {
    name: Spanned<String>,
    kind: Spanned<Kind>,
    types: Vec<String>,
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

/// Reads one `[[destinations]]` table, and builds its sink.
pub(super) fn wire(
    mut table: Table<'_>,
    retry: RetryPolicy,
    earlier: &[Destination],
) -> Result<Destination, Mistake> {
    let common: Common = table.take_keys(&COMMON_KEYS).parse()?;
    let name = common.name.get_ref();
    if earlier.iter().any(|other| other.name() == name) {
        return Err(Mistake::new(
            common.name.span(),
            format!("there is already a destination named {name:?}"),
        ));
    }
    let mut destination = match *common.kind.get_ref() {
        Kind::Webhook => common.sink(table, sinks::WebhookSink::new),
        #[cfg(feature = "kafka")]
        Kind::Kafka => common.sink(table, sinks::KafkaSink::new),
        #[cfg(not(feature = "kafka"))]
        Kind::Kafka => Err(super::not_built("kafka", common.kind.span())),
        #[cfg(feature = "rabbitmq")]
        Kind::RabbitMq => common.sink(table, sinks::RabbitMqSink::new),
        #[cfg(not(feature = "rabbitmq"))]
        Kind::RabbitMq => Err(super::not_built("rabbitmq", common.kind.span())),
    }?
    .retry(RetryPolicy {
        max: common.retry.max.unwrap_or(retry.max),
        first_delay: common.retry.first_delay.unwrap_or(retry.first_delay),
        max_delay: common.retry.max_delay.unwrap_or(retry.max_delay),
    });
    if let Some(concurrency) = common.concurrency {
        destination = destination.concurrency(concurrency);
    }
    if let Some(per_second) = common.rate_limit {
        destination = destination.rate_limit(per_second);
    }
    if let Some(receipts) = &common.receipts {
        destination = destination.expect_receipts(receipts.grace);
    }
    if let Some(fault) = destination.fault() {
        return Err(Mistake::new(common.name.span(), format!("destination {name:?}: {fault}")));
    }
    Ok(destination)
}

impl Common {
    fn sink<C: DeserializeOwned, S: Sink>(
        &self,
        own_keys: Table<'_>,
        new: fn(&C, Duration) -> Result<S, outbox::Error>,
    ) -> Result<Destination, Mistake> {
        let (name, span) = (self.name.get_ref(), own_keys.span());
        let config = own_keys.parse().map_err(|mistake| mistake.also_expecting(&COMMON_KEYS))?;
        let sink = new(&config, self.timeout.unwrap_or(SINK_TIMEOUT))
            .map_err(|error| Mistake::new(span, format!("destination {name:?}: {error}")))?;
        Ok(Destination::sink(name, &self.types, sink))
    }
}
