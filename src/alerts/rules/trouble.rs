//! What counts as wrong, and the words for it.

use super::{Open, age, crowd};
use crate::alerts::Timings;
use crate::alerts::reading::{DestinationReading, Reading};
use crate::format::{count, number, span};
use crate::model::{IncidentKind, Timestamp};

/// A chat message has room for only so many.
const MAX_TOLD: usize = 3;

/// Something that is wrong now.
#[derive(Debug, PartialEq)]
pub(in crate::alerts) struct Trouble {
    pub kind: IncidentKind,
    pub destination: Option<String>,
    pub count: i64,
    pub title: String,
    pub detail: String,
}

impl Trouble {
    fn new(kind: IncidentKind, destination: Option<&str>, count: i64, detail: String) -> Self {
        let title = title(kind, destination, count, false).unwrap_or_default();
        Self { kind, destination: destination.map(str::to_owned), count, title, detail }
    }
}

/// An application's kind has none here.
pub(in crate::alerts) fn title(
    kind: IncidentKind,
    destination: Option<&str>,
    n: i64,
    is_over: bool,
) -> Option<String> {
    if let (None, Some(title)) = (destination, crowd::title(kind, n, is_over)) {
        return Some(title);
    }
    let name = destination.unwrap_or_default();
    let is = if is_over { "was" } else { "is" };
    Some(match kind {
        IncidentKind::Failed => format!("{} to {name} FAILED", count(n, "delivery", "deliveries")),
        IncidentKind::Backlog => format!("The backlog of {name} {is} too old"),
        IncidentKind::DestinationDown => format!("The destination {name} {is} down"),
        IncidentKind::Unapplied => {
            format!("{} to {name} published but not applied", count(n, "delivery", "deliveries"))
        }
        IncidentKind::Unrouted => format!("{} matched no destination", count(n, "event", "events")),
        IncidentKind::InboxParked => format!("{} parked", count(n, "inbox record was", "inbox records were")),
        IncidentKind::InboxStalled => format!("An inbox {is} unable to take in records"),
        IncidentKind::Differences => {
            format!("Reconciliation found {}", count(n, "difference", "differences"))
        }
        IncidentKind::CheckFailed => {
            format!("{} came to no end", count(n, "reconciliation check", "reconciliation checks"))
        }
        IncidentKind::CaptureBroken => {
            format!("{} missed changes", count(n, "captured table", "captured tables"))
        }
        IncidentKind::DatabaseDown => format!("The database {is} unreachable"),
        _ => return None,
    })
}

pub(super) fn find(reading: &Reading, open: &[Open], timings: &Timings) -> Vec<Trouble> {
    let mut troubles = Vec::new();
    for destination in &reading.destinations {
        let case = Case { destination, open, timings, now: reading.now };
        let down = case.down().or_else(|| case.partly_down());
        troubles.extend([case.failed(), down, case.backlog(), case.unapplied()].into_iter().flatten());
    }
    crowd::gather(&mut troubles, reading, open);

    let mut add =
        |kind, count, detail: &str| troubles.push(Trouble::new(kind, None, count, detail.to_owned()));
    if reading.unrouted > 0 {
        add(IncidentKind::Unrouted, reading.unrouted, "Unrouted events are kept until a person routes them.");
    }
    if reading.differences > 0 {
        add(IncidentKind::Differences, reading.differences, "Each has a repair, which waits for a person.");
    }
    if reading.failed_checks > 0 {
        add(IncidentKind::CheckFailed, reading.failed_checks, "Until it runs, its differences go unseen.");
    }
    if let Some(parked @ 1..) = reading.apps.parked {
        add(IncidentKind::InboxParked, parked, "A parked record waits for a person to retry or discard it.");
    }
    if let Some(stalls @ [_, ..]) = reading.apps.stalls.as_deref() {
        add(IncidentKind::InboxStalled, stalls.len() as i64, &first_few(stalls));
    }
    if let broken @ [_, ..] = reading.broken_captures.as_slice() {
        add(IncidentKind::CaptureBroken, broken.len() as i64, &first_few(broken));
    }
    for condition in &reading.apps.conditions {
        let Some((count, detail)) = condition.wrong.clone() else { continue };
        let (kind, title) = (condition.kind, condition.title.to_owned());
        troubles.push(Trouble { kind, destination: None, count, title, detail });
    }
    troubles
}

fn first_few(sentences: &[String]) -> String {
    let more = if sentences.len() > MAX_TOLD { " The console lists more." } else { "" };
    sentences[..sentences.len().min(MAX_TOLD)].join(" ") + more
}

/// One destination, as its rules see it.
struct Case<'a> {
    destination: &'a DestinationReading,
    open: &'a [Open],
    timings: &'a Timings,
    now: Timestamp,
}

impl Case<'_> {
    /// A retry only moves a delivery back to PENDING, so the incident stays open until it has arrived.
    fn failed(&self) -> Option<Trouble> {
        let DestinationReading { failed, retried, .. } = *self.destination;
        let detail = match (failed, retried) {
            (0, _) if retried == 0 || self.incident(IncidentKind::Failed).is_none() => return None,
            (_, 0) => {
                "A FAILED delivery waits for a person, and holds back later ones with its key.".to_owned()
            }
            _ => format!("{} back in the queue, and {} still FAILED.", number(retried), number(failed)),
        };
        Some(self.trouble(IncidentKind::Failed, failed + retried, detail))
    }

    /// Only an attempt can end an outage, so one with nothing left to attempt is no trouble.
    fn down(&self) -> Option<Trouble> {
        let since = self.destination.outage_since.filter(|_| self.destination.pending > 0)?;
        let is_open = self.incident(IncidentKind::DestinationDown).is_some();
        (is_open || age(since, self.now) >= self.timings.down_after).then(|| {
            let detail = format!(
                "It has been unavailable for {}, with {} PENDING. Delivery resumes by itself when it is back.",
                span(self.now - since),
                number(self.destination.pending),
            );
            self.trouble(IncidentKind::DestinationDown, self.destination.pending, detail)
        })
    }

    /// It is the same incident as [`Self::down`], since a destination with little healthy traffic swings between them.
    fn partly_down(&self) -> Option<Trouble> {
        let DestinationReading { stuck, stuck_since, has_relay, paused, outage_since, .. } =
            *self.destination;
        let since = stuck_since.filter(|_| has_relay && !paused && outage_since.is_none())?;
        (age(since, self.now) >= self.timings.down_after).then(|| {
            let detail = format!(
                "It takes some events, and has been unavailable to {} for up to {}. Those go by themselves once it \
                 takes them.",
                count(stuck, "delivery", "deliveries"),
                span(self.now - since),
            );
            let title = format!("The destination {} is partly down", self.destination.name);
Trouble { title, ..self.trouble(IncidentKind::DestinationDown, stuck, detail) }
        })
    }

    /// Deliveries that no relay serves are not slow but standing still, so people hear of them as of an outage.
    fn backlog(&self) -> Option<Trouble> {
        let DestinationReading { has_relay, paused, served_at, .. } = *self.destination;
        let Timings { down_after, backlog_after, .. } = *self.timings;
        let is_unserved =
            !has_relay && !paused && served_at.is_some_and(|at| age(at, self.now) >= down_after);
        let limit = if is_unserved { down_after.min(backlog_after) } else { backlog_after };
        let is_old = |at: &Timestamp| age(*at, self.now) >= limit;
        let oldest_at = self.destination.oldest_at.filter(is_old)?;
        // People already know of an outage. A repair sets free old deliveries that were blocked.
        let repaired_at = self.incident(IncidentKind::Failed).and_then(|incident| incident.improved_at);
        let is_explained = self.destination.outage_since.is_some()
            || self.incident(IncidentKind::DestinationDown).is_some()
            || self.open.iter().any(|crowd| {
                crowd.is_about(IncidentKind::DestinationDown, None) && oldest_at <= crowd.opened_at
            })
            || repaired_at.is_some_and(|at| !is_old(&at));
        if is_explained && !is_unserved && self.incident(IncidentKind::Backlog).is_none() {
            return None;
        }
        let cause = match self.destination {
            DestinationReading { paused: true, .. } => " The destination is paused.",
            DestinationReading { has_relay: false, .. } => " No running relay serves the destination.",
            _ => "",
        };
        let (wait, pending) = (span(self.now - oldest_at), self.destination.pending);
        let detail = format!("{} PENDING, and the oldest has waited {wait}.{cause}", number(pending));
        Some(self.trouble(IncidentKind::Backlog, pending, detail))
    }

    fn unapplied(&self) -> Option<Trouble> {
        let detail = "The consumer has reported no receipt in time. It may be down or behind, or have parked or \
                      skipped a record.";
        let count = self.destination.unapplied;
        (count > 0).then(|| self.trouble(IncidentKind::Unapplied, count, detail.to_owned()))
    }

    fn incident(&self, kind: IncidentKind) -> Option<&Open> {
        self.open.iter().find(|incident| incident.is_about(kind, Some(&self.destination.name)))
    }

    fn trouble(&self, kind: IncidentKind, count: i64, detail: String) -> Trouble {
        Trouble::new(kind, Some(&self.destination.name), count, detail)
    }
}
