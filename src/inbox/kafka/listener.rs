//! Keeps what Kafka's client tells only by callback.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rdkafka::ClientContext;
use rdkafka::client::DefaultClientContext;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::ConsumerContext;
use rdkafka::error::KafkaError;

use super::progress::Sample;

/// The client reports these once, and then goes on after the record. Other errors share their codes.
const PASSED_OVER: [&str; 2] = ["MagicByte", "failed CRC32"];

#[derive(Default)]
pub(super) struct Listener(Mutex<News>);

#[derive(Default)]
pub(super) struct News {
    /// The text of the latest error.
    pub reason: Option<String>,
    /// What the client said each time that it passed over records.
    pub passed_over: Vec<String>,
    pub sample: Option<Sample>,
}

impl Listener {
    pub fn news(&self) -> MutexGuard<'_, News> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ClientContext for Listener {
    fn stats_raw(&self, statistics: &[u8]) {
        self.news().sample = serde_json::from_slice(statistics)
            .inspect_err(|error| tracing::warn!(%error, "cannot read the Kafka client's statistics"))
            .ok();
    }

    fn error(&self, _: KafkaError, reason: &str) {
        let mut news = self.news();
        news.reason = Some(reason.to_owned());
        if PASSED_OVER.iter().any(|words| reason.contains(words)) {
            news.passed_over.push(reason.to_owned());
        }
    }

    fn log(&self, level: RDKafkaLogLevel, facility: &str, line: &str) {
        // Only the log tells of records that the broker deleted before they were read.
        if facility == "OFFSET" && line.contains("offset reset") && line.contains("Offset out of range") {
            self.news().passed_over.push(line.to_owned());
        }
        DefaultClientContext.log(level, facility, line);
    }
}

impl ConsumerContext for Listener {}
