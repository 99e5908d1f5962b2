//! Decides, from a reading and the open incidents, what happens to each incident next.

mod crowd;
#[cfg(test)]
mod tests;
mod trouble;

use std::time::Duration;

pub(super) use self::trouble::{Trouble, title};
use super::Timings;
use super::reading::Reading;
use crate::format;
use crate::model::{IncidentKind, Timestamp};

/// An incident that is not resolved.
#[derive(sqlx::FromRow)]
pub(super) struct Open {
    id: i64,
    kind: IncidentKind,
    destination: Option<String>,
    peak: i64,
    reminders: i32,
    opened_at: Timestamp,
    told_at: Timestamp,
    improved_at: Option<Timestamp>,
    calm_since: Option<Timestamp>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Decision {
    Open(Trouble),
    Update(i64, Trouble),
    Remind { id: i64, detail: String },
    Calm(i64),
    Resolve { id: i64, title: String, detail: String },
}

impl Open {
    fn is_about(&self, kind: IncidentKind, destination: Option<&str>) -> bool {
        self.kind == kind && self.destination.as_deref() == destination
    }
}

pub(super) fn decisions(reading: &Reading, open: &[Open], timings: &Timings) -> Vec<Decision> {
    let since = |at| age(at, reading.now);
    let mut troubles = trouble::find(reading, open, timings);
    let mut decisions = Vec::new();
    for incident in open {
        let Some(title) = past_title(reading, incident) else { continue };
        let id = incident.id;
        let is_same = |trouble: &mut Trouble| incident.is_about(trouble.kind, trouble.destination.as_deref());
        match (troubles.extract_if(.., is_same).next(), incident.calm_since) {
            (Some(trouble), _) => {
                let is_due =
                    timings.is_reminder_due(incident.reminders.cast_unsigned(), since(incident.told_at));
                let reminder = is_due.then(|| reminder(incident, &trouble, reading.now, timings));
                decisions.extend([Decision::Update(id, trouble)].into_iter().chain(reminder));
            }
            (None, None) => decisions.push(Decision::Calm(id)),
            (None, Some(calm_since)) if since(calm_since) >= timings.recover_after => {
                decisions.push(Decision::Resolve {
                    id,
                    title,
                    detail: format!("It lasted {}.", format::span(calm_since - incident.opened_at)),
                })
            }
            (None, Some(_)) => {}
        }
    }
    decisions.extend(troubles.into_iter().map(Decision::Open));
    decisions
}

fn reminder(incident: &Open, trouble: &Trouble, now: Timestamp, timings: &Timings) -> Decision {
    let is_last = incident.reminders.cast_unsigned() + 1 == timings.reminders;
    let ending = if is_last { " This is the last reminder." } else { "" };
    let length = format::span(now - incident.opened_at);
    Decision::Remind { id: incident.id, detail: format!("{} It began {length} ago.{ending}", trouble.detail) }
}

/// The title that an incident ends with, unless the reading does not tell how it stands.
fn past_title(reading: &Reading, incident: &Open) -> Option<String> {
    match incident.kind {
        IncidentKind::InboxParked if reading.apps.parked.is_none() => None,
        IncidentKind::InboxStalled if reading.apps.stalls.is_none() => None,
        kind => title(kind, incident.destination.as_deref(), incident.peak, true).or_else(|| {
            let condition = reading.apps.conditions.iter().find(|condition| condition.kind == kind)?;
            Some(condition.past_title.to_owned())
        }),
    }
}

fn age(at: Timestamp, now: Timestamp) -> Duration {
    (now - at).to_std().unwrap_or_default()
}
