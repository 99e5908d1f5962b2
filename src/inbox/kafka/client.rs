//! The Kafka client of a consumer: batches of records, and what it knows of its troubles.

use std::collections::HashMap;

use futures_util::FutureExt;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::{Consumer, StreamConsumer};
use rdkafka::error::{KafkaError, KafkaResult};
use rdkafka::message::{BorrowedMessage, Headers};
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};
use tokio::time::{sleep, timeout};

use super::listener::Listener;
use super::progress::{Findings, Progress};
use super::{MAX_OUTAGE_WAIT, RETRY_POLL};
use crate::inbox::Record;
use crate::inbox::stalls::UNREADABLE;

const MAX_BATCH_RECORDS: usize = 1000;
const MAX_BATCH_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(super) struct Batch {
    pub records: Vec<Record>,
    bytes: usize,
    /// The offset after the last record of each topic and partition.
    next_offsets: HashMap<(String, i32), i64>,
}

impl Batch {
    fn push(&mut self, message: &BorrowedMessage<'_>) {
        let (topic, partition, offset) = (message.topic(), message.partition(), message.offset());
        let mut record =
            Record::new(format!("{topic}/{partition}@{offset}"), message.payload().unwrap_or(&[]));
        record.key = message.key().map(Vec::from);
        if let Some(headers) = message.headers() {
            // rdkafka panics at a header whose name is not UTF-8.
            let read = |index| std::panic::catch_unwind(|| headers.try_get(index)).ok().flatten();
            for header in (0..headers.count()).filter_map(read) {
                record = record.header(header.key, header.value.unwrap_or(&[]));
            }
        }
        self.bytes += record.value.len();
        self.records.push(record);
        self.next_offsets.insert((topic.to_owned(), partition), offset + 1);
    }
}

pub(super) struct Client {
    config: ClientConfig,
    topics: Vec<String>,
    /// `None` between a fatal error and the next start.
    consumer: Option<StreamConsumer<Listener>>,
    progress: Progress,
    last_complaint: String,
}

impl Client {
    pub fn open(mut config: ClientConfig, topics: Vec<String>) -> KafkaResult<Self> {
        // The listener needs the warnings, even where nobody logs them.
        if matches!(config.log_level, RDKafkaLogLevel::Error) {
            config.set_log_level(RDKafkaLogLevel::Warning);
        }
        let mut client = Self {
            config,
            topics,
            consumer: None,
            progress: Progress::default(),
            last_complaint: String::new(),
        };
        client.start()?;
        Ok(client)
    }

    fn start(&mut self) -> KafkaResult<()> {
        let consumer: StreamConsumer<_> = self.config.create_with_context(Listener::default())?;
        consumer.subscribe(&self.topics.iter().map(String::as_str).collect::<Vec<_>>())?;
        self.consumer = Some(consumer);
        Ok(())
    }

    /// Waits a short while for a record, and takes those behind it that have arrived.
    pub async fn next_batch(&mut self) -> Batch {
        let mut batch = Batch::default();
        let filled = self.fill(&mut batch).await;
        batch.records.extend(self.notes());
        if let Err(error) = filled {
            self.complain(&error);
            if self.consumer.as_ref().is_some_and(|consumer| consumer.client().fatal_error().is_some()) {
                drop(self.close());
            }
        }
        batch
    }

    /// Where reading flows and where it has stopped, if there is a new sample.
    pub fn findings(&mut self) -> Option<Findings> {
        let Some(consumer) = &self.consumer else { return Some(self.progress.without_group()) };
        let sample = consumer.context().news().sample.take()?;
        let findings = self.progress.note_sample(&sample);
        if self.progress.is_well() {
            self.last_complaint.clear();
        }
        Some(findings)
    }

    /// A record to park for each time that the client passed over some.
    fn notes(&self) -> Vec<Record> {
        let Some(consumer) = &self.consumer else { return Vec::new() };
        let reasons = std::mem::take(&mut consumer.context().news().passed_over);
        let note = |reason| Record::new(self.topics.join(","), reason).header("type", UNREADABLE);
        reasons.into_iter().map(note).collect()
    }

    fn complain(&mut self, error: &KafkaError) {
        let reason = self.consumer.as_ref().and_then(|consumer| consumer.context().news().reason.take());
        let (topics, reason) = (self.topics.join(","), reason.unwrap_or_default());
        if let Some(code) = error.rdkafka_error_code() {
            self.progress.note_error(code);
        }
        let complaint = error.to_string();
        if complaint != self.last_complaint {
            tracing::warn!(topics, error = complaint, reason, "cannot read from Kafka");
        }
        self.last_complaint = complaint;
    }

    async fn fill(&mut self, batch: &mut Batch) -> KafkaResult<()> {
        let Some(consumer) = &self.consumer else {
            sleep(MAX_OUTAGE_WAIT).await;
            return self.start();
        };
        let mut next = timeout(RETRY_POLL, consumer.recv()).await.ok();
        while let Some(message) = next.take() {
            batch.push(&message?);
            if batch.records.len() < MAX_BATCH_RECORDS && batch.bytes < MAX_BATCH_BYTES {
                next = consumer.recv().now_or_never();
            }
        }
        Ok(())
    }

    pub fn acknowledge(&self, batch: &Batch) {
        let Some(consumer) = &self.consumer else { return };
        for ((topic, partition), &next) in &batch.next_offsets {
            // This fails for a partition that has moved on. Its new owner reads repeats, which are harmless.
            let mut offsets = TopicPartitionList::new();
            let listed = offsets.add_partition_offset(topic, *partition, Offset::Offset(next));
            listed.and_then(|()| consumer.store_offsets(&offsets)).ok();
        }
    }

    /// Closing waits for the broker, for long if that is down, so it is left to a thread that nobody joins.
    pub fn close(&mut self) -> tokio::sync::oneshot::Receiver<()> {
        let (closed, is_closed) = tokio::sync::oneshot::channel();
        if let Some(consumer) = self.consumer.take() {
            std::thread::spawn(move || drop((consumer, closed)));
        }
        is_closed
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.close();
    }
}
