//! Decides, from a reading and the open incidents, what happens to each incident next.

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
pub(super) enum Step {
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

pub(super) fn steps(reading: &Reading, open: &[Open], timings: &Timings) -> Vec<Step> {
    let since = |at| age(at, reading.now);
    let mut troubles = trouble::find(reading, open, timings);
    let mut steps = Vec::new();
    for incident in open.iter().filter(|incident| is_known(reading, incident.kind)) {
        let (id, destination) = (incident.id, incident.destination.as_deref());
        let is_same = |trouble: &mut Trouble| incident.is_about(trouble.kind, trouble.destination.as_deref());
        match (troubles.extract_if(.., is_same).next(), incident.calm_since) {
            (Some(trouble), _) => {
                let is_due =
                    timings.is_reminder_due(incident.reminders.cast_unsigned(), since(incident.told_at));
                let reminder = is_due.then(|| reminder(incident, &trouble, reading.now, timings));
                steps.extend([Step::Update(id, trouble)].into_iter().chain(reminder));
            }
            (None, None) => steps.push(Step::Calm(id)),
            (None, Some(calm_since)) if since(calm_since) >= timings.recover_after => {
                steps.push(Step::Resolve {
                    id,
                    title: title(incident.kind, destination, incident.peak, true),
                    detail: format!("It lasted {}.", format::span(calm_since - incident.opened_at)),
                })
            }
            (None, Some(_)) => {}
        }
    }
    steps.extend(troubles.into_iter().map(Step::Open));
    steps
}

fn reminder(incident: &Open, trouble: &Trouble, now: Timestamp, timings: &Timings) -> Step {
    let is_last = incident.reminders.cast_unsigned() + 1 == timings.reminders;
    let ending = if is_last { " This is the last reminder." } else { "" };
    let length = format::span(now - incident.opened_at);
    Step::Remind { id: incident.id, detail: format!("{} It began {length} ago.{ending}", trouble.detail) }
}

fn is_known(reading: &Reading, kind: IncidentKind) -> bool {
    match kind {
        IncidentKind::InboxParked => reading.apps.parked.is_some(),
        IncidentKind::HrFailed | IncidentKind::HrHeld | IncidentKind::HrOverdue => reading.apps.hr.is_some(),
        _ => true,
    }
}

fn age(at: Timestamp, now: Timestamp) -> Duration {
    (now - at).to_std().unwrap_or_default()
}
