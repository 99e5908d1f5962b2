//! Feeds an inbox from Kafka.

mod client;
mod listener;
mod progress;

use std::time::{Duration, Instant};

use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use self::client::Client;
use self::progress::{EVERYWHERE, Findings};
use super::{Inbox, Record, stalls};
use crate::outbox::{Error, Handler};
use crate::sinks::KafkaConfig;
use crate::sinks::kafka::connection::refused_settings;

/// How often to look for retries, even while Kafka is silent.
const RETRY_POLL: Duration = Duration::from_millis(250);
const MAX_OUTAGE_WAIT: Duration = Duration::from_secs(5);
/// How often findings that have not changed are stored again. Another instance may have overwritten them.
const REPORT_EVERY: Duration = Duration::from_secs(10);
/// How long one batch may be put off before that counts as a stall.
const MAX_PUT_OFF: Duration = Duration::from_secs(10);
/// How long a shutdown waits for the batch in hand, and then for Kafka to take the last offsets.
const CLOSE_LIMIT: Duration = Duration::from_secs(5);

/// A Kafka consumer at work. Dropping it stops it at once, which loses nothing.
#[must_use]
pub struct RunningConsumer {
    stop: CancellationToken,
    task: AbortOnDropHandle<()>,
}

impl RunningConsumer {
    /// Finishes the batch in hand, commits its offsets and leaves the group.
    pub async fn shutdown(self) {
        self.stop.cancel();
        timeout(CLOSE_LIMIT * 2, self.task).await.ok();
    }
}

impl<H: Handler> Inbox<H> {
    /// Consumes `config.topic`, which may list several with commas, from its earliest record. The group is
    /// named after the consumer, unless the property `group.id` is set.
    ///
    /// This checks the settings. It needs a Tokio runtime, but neither Kafka nor the database has to be up.
    pub fn consume_kafka(self, config: &KafkaConfig) -> Result<RunningConsumer, Error> {
        let topics = topics(config)?;
        let defaults = [
            ("group.id", self.consumer()),
            ("auto.offset.reset", "earliest"),
            ("auto.commit.interval.ms", "500"),
            // This is how long the partitions of a killed instance wait for another.
            ("session.timeout.ms", "10000"),
            ("topic.metadata.refresh.interval.ms", "3000"),
            ("reconnect.backoff.max.ms", "2000"),
            ("fetch.queue.backoff.ms", "50"),
            ("statistics.interval.ms", "1000"),
        ];
        // Only offsets that are stored get committed, and they are stored after the database's commit.
        let fixed = [("enable.auto.offset.store", "false"), ("enable.auto.commit", "true")];
        let config = config.client_config(&defaults, &fixed)?;
        let client = Client::open(config, topics).map_err(refused_settings)?;
        let stop = CancellationToken::new();
        let task = AbortOnDropHandle::new(tokio::spawn(self.consume(client, stop.clone())));
        Ok(RunningConsumer { stop, task })
    }

    async fn consume(self, mut client: Client, stop: CancellationToken) {
        let mut retries_due = Instant::now();
        let (mut reported, mut report_due) = (Findings::new(), Instant::now());
        while let Some(batch) = stop.run_until_cancelled(client.next_batch()).await {
            if self.settle(&batch.records, &stop).await {
                client.acknowledge(&batch);
            }
            if let Some(findings) = client.findings()
                && (findings != reported || report_due <= Instant::now())
            {
                self.report(&findings).await;
                (reported, report_due) = (findings, Instant::now() + REPORT_EVERY);
            }
            if retries_due <= Instant::now() {
                if let Err(error) = self.run_retries().await {
                    tracing::debug!(consumer = self.consumer(), %error, "cannot retry parked records");
                }
                retries_due = Instant::now() + RETRY_POLL;
            }
        }
        timeout(CLOSE_LIMIT, client.close()).await.ok();
    }

    /// Offers the records until each is applied or parked, so that an outage skips none. False if stopped.
    async fn settle(&self, records: &[Record], stop: &CancellationToken) -> bool {
        let (started, mut wait) = (Instant::now(), Duration::from_millis(100));
        while let Err(error) = self.receive(records).await {
            tracing::warn!(consumer = self.consumer(), %error, "cannot apply records, and will try again");
            if started.elapsed() >= MAX_PUT_OFF {
                let cause = "cannot apply records. Its database, or something that its handler needs, is unavailable.";
                self.report(&Findings::from([(EVERYWHERE.to_owned(), Some(cause.to_owned()))])).await;
            }
            if stop.run_until_cancelled(sleep(wait)).await.is_none() {
                return false;
            }
            wait = (wait * 2).min(MAX_OUTAGE_WAIT);
        }
        true
    }

    async fn report(&self, findings: &Findings) {
        let stored = timeout(MAX_OUTAGE_WAIT, stalls::store(&self.pool, self.consumer(), findings)).await;
        if let Err(error) = stored.unwrap_or(Err(sqlx::Error::PoolTimedOut)) {
            tracing::warn!(consumer = self.consumer(), %error, "cannot record whether the consumer is stalled");
        }
    }
}

pub(super) fn topics(config: &KafkaConfig) -> Result<Vec<String>, Error> {
    let topics: Vec<String> = config.topic.split(',').map(|topic| topic.trim().to_owned()).collect();
    let is_name_char = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    if topics.iter().any(|topic| topic.is_empty() || !topic.chars().all(is_name_char)) {
        return Err(Error::Invalid("`topic` must name the topic to consume, such as \"orders\".".into()));
    }
    Ok(topics)
}
