//! What needs a person, for the overview and for alerts.

use super::model::{HrStatus, ImportSource, ImportStatus};
use crate::alerts::Condition;
use crate::format::{count, span};
use crate::model::{IncidentKind, Note, Timestamp};

pub(super) fn notes(HrStatus { latest, held, schedule }: HrStatus) -> Vec<Note> {
    let latest = latest.map(|import| (import.status, import.source));
    let is_missed = latest == Some((ImportStatus::Failed, ImportSource::Schedule))
        || schedule.is_some_and(|schedule| schedule.is_overdue);
    let all = [
        (held.is_some(), "a held import needs you", "It would remove many employees. Review it under HR."),
        (is_missed, "the scheduled import did not go through", "HR has the cause."),
    ];
    let note = |(is_so, text, advice): (bool, &str, &str)| {
        is_so.then(|| Note::Trouble { text: text.into(), advice: advice.into() })
    };
    all.into_iter().filter_map(note).collect()
}

pub(super) fn conditions(HrStatus { latest, held, schedule }: HrStatus, now: Timestamp) -> Vec<Condition> {
    let unchanged = "Nothing was changed. The employees stay as they are until an import passes.";
    let failed =
        latest.filter(|import| import.status == ImportStatus::Failed).map(|_| (0, unchanged.to_owned()));
    let held = held.map(|import| {
        let removals = import.counts.removed.into();
        let employees = count(removals, "employee", "employees");
        (removals, format!("It would remove {employees}, so a person must confirm it."))
    });
    let overdue = schedule.filter(|schedule| schedule.is_overdue);
    let overdue = overdue.map(|schedule| (0, format!("It was due {} ago.", span(now - schedule.due_at))));
    let all = [
        (IncidentKind::HrFailed, "An HR import failed", "An HR import failed", failed),
        (IncidentKind::HrHeld, "An HR import is held", "An HR import was held", held),
        (IncidentKind::HrOverdue, "The HR import is overdue", "The HR import was overdue", overdue),
    ];
    all.map(|(kind, title, past_title, wrong)| Condition { kind, title, past_title, wrong }).into()
}
