//! Tells from the client's statistics where reading has stopped.
//!
//! Errors cannot tell: the client does not say which partition one is about, and for some damage it fetches
//! the same bytes for ever with no error at all.

use std::collections::{BTreeMap, HashMap};

use rdkafka::error::RDKafkaErrorCode;
use serde::Deserialize;

/// The place of a stall that concerns the whole consumer.
pub(super) const EVERYWHERE: &str = "";
/// Samples are a second apart. A change of leader takes fewer than this, and a rebalance fewer than that.
const STILL_SAMPLES: u32 = 10;
const GROUPLESS_SAMPLES: u32 = 20;

/// Each place of which something is known, with the cause if it is stalled.
pub(super) type Findings = BTreeMap<String, Option<String>>;

/// The part of librdkafka's statistics that matters here.
#[derive(Deserialize)]
pub(super) struct Sample {
    cgrp: Group,
    topics: HashMap<String, Topic>,
}

#[derive(Deserialize)]
struct Group {
    state: String,
    join_state: String,
}

#[derive(Deserialize)]
struct Topic {
    partitions: HashMap<String, Partition>,
}

#[derive(Deserialize)]
struct Partition {
    desired: bool,
    next_offset: i64,
    /// Where the partition ends. It is negative until a fetch succeeds, and after one that fails.
    ls_offset: i64,
    fetchq_cnt: u64,
    fetchq_size: u64,
}

#[derive(Default)]
pub(super) struct Progress {
    partitions: HashMap<String, Standing>,
    groupless_samples: u32,
    /// The latest error since all was last well.
    error: Option<RDKafkaErrorCode>,
}

#[derive(Clone, Copy)]
struct Standing {
    /// Unknown until a fetch has succeeded.
    offset: Option<i64>,
    still_samples: u32,
}

impl Progress {
    pub fn note_error(&mut self, error: RDKafkaErrorCode) {
        self.error = Some(error);
    }

    pub fn note_sample(&mut self, sample: &Sample) -> Findings {
        let mut findings = Findings::new();
        let before = std::mem::take(&mut self.partitions);
        if (sample.cgrp.state.as_str(), sample.cgrp.join_state.as_str()) != ("up", "steady") {
            self.groupless_samples = self.groupless_samples.saturating_add(1);
            return if self.groupless_samples >= GROUPLESS_SAMPLES { self.without_group() } else { findings };
        }
        self.groupless_samples = 0;
        findings.insert(EVERYWHERE.to_owned(), None);

        for (name, topic) in &sample.topics {
            for (number, partition) in topic.partitions.iter().filter(|(_, partition)| partition.desired) {
                let place = format!("{name}/{number}");
                let standing = partition.standing(before.get(&place).copied());
                if standing.still_samples == 0 {
                    findings.insert(place.clone(), None);
                } else if standing.still_samples >= STILL_SAMPLES {
                    let offset =
                        standing.offset.map(|offset| format!(" at offset {offset}")).unwrap_or_default();
                    let cause = self.cause("The record there is damaged, or no broker serves it.");
                    findings.insert(place.clone(), Some(format!("cannot read {place}{offset}. {cause}")));
                }
                self.partitions.insert(place, standing);
            }
        }
        if self.is_well() {
            self.error = None;
        }
        findings
    }

    pub fn without_group(&self) -> Findings {
        let cause = self.cause("It cannot reach Kafka, or join its group.");
        Findings::from([(EVERYWHERE.to_owned(), Some(format!("reads nothing. {cause}")))])
    }

    pub fn is_well(&self) -> bool {
        self.groupless_samples == 0 && self.partitions.values().all(|standing| standing.still_samples == 0)
    }

    /// An error's code has fixed words. Its own text may name hosts and users, and is left to the log.
    fn cause(&self, without_error: &str) -> String {
        match self.error {
            None => without_error.to_owned(),
            Some(RDKafkaErrorCode::BadCompression) => "The record there cannot be decompressed.".to_owned(),
            Some(RDKafkaErrorCode::NotImplemented) => {
                "The record there has an unknown compression or format.".to_owned()
            }
            Some(code) => format!("Kafka's client reports {code}."),
        }
    }
}

impl Partition {
    fn standing(&self, before: Option<Standing>) -> Standing {
        let before = before.unwrap_or(Standing { offset: None, still_samples: 0 });
        let offset = (self.ls_offset >= 0 && self.next_offset >= 0).then_some(self.next_offset);
        let has_moved = offset.zip(before.offset).is_some_and(|(now, then)| now != then);
        // The client fetches nothing while its queue, which all partitions share, is full.
        let is_busy = self.fetchq_cnt >= 1000 || self.fetchq_size >= 1 << 20;
        let still_samples = match offset {
            Some(offset) if has_moved || offset >= self.ls_offset => 0,
            _ if is_busy => before.still_samples.max(1),
            _ => before.still_samples.saturating_add(1),
        };
        Standing { offset: offset.or(before.offset), still_samples }
    }
}
