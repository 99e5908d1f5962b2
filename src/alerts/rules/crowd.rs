//! Many destinations with the same trouble make one incident, which names none.

use std::collections::BTreeSet;

use super::{Open, Trouble};
use crate::alerts::reading::{DestinationReading, Reading};
use crate::format::{count, number};
use crate::model::IncidentKind::{self, Backlog, DestinationDown, Failed, Unapplied};

const MANY: usize = 5;

/// `None` for a kind that is never about destinations.
pub(super) fn title(kind: IncidentKind, n: i64, is_over: bool) -> Option<String> {
    let (one, many) = match (kind, is_over) {
        (DestinationDown, false) => ("is", "are"),
        (DestinationDown, true) => ("was", "were"),
        (_, false) => ("has", "have"),
        (_, true) => ("had", "had"),
    };
    let what = match kind {
        DestinationDown => "down",
        Failed => "FAILED deliveries",
        Backlog => "too old a backlog",
        Unapplied => "deliveries that were published but not applied",
        _ => return None,
    };
    Some(format!("{} {} {what}", count(n, "destination", "destinations"), if n == 1 { one } else { many }))
}

/// Those that already have an incident of their own keep it.
pub(super) fn gather(troubles: &mut Vec<Trouble>, reading: &Reading, open: &[Open]) {
    for kind in [Failed, Backlog, DestinationDown, Unapplied] {
        let own: BTreeSet<_> = open
            .iter()
            .filter(|open| open.kind == kind)
            .filter_map(|open| open.destination.as_ref())
            .collect();
        let troubled = troubles
            .iter()
            .filter(|trouble| trouble.kind == kind)
            .filter_map(|trouble| trouble.destination.as_ref());
        let new: BTreeSet<_> = troubled.filter(|name| !own.contains(name)).collect();
        if new.is_empty() {
            continue;
        }
        // Outages that began together come of age a few seconds apart.
        let is_coming = |one: &DestinationReading| {
            kind == DestinationDown
                && one.outage_since.is_some()
                && one.pending > 0
                && !own.contains(&one.name)
        };
        let mut crowd: Vec<_> =
            reading.destinations.iter().filter(|one| new.contains(&one.name) || is_coming(one)).collect();
        if crowd.len() < MANY {
            // The last to recover stay in the incident. A trouble that began later is news.
            let opened_at =
                open.iter().find(|incident| incident.is_about(kind, None)).map(|incident| incident.opened_at);
            crowd.retain(|one| match kind {
                DestinationDown => {
                    one.outage_since.or(one.stuck_since).is_some_and(|since| Some(since) <= opened_at)
                }
                Backlog => one.oldest_at.is_some_and(|since| Some(since) <= opened_at),
                _ => false,
            });
        }
        if !crowd.is_empty() {
            let names: BTreeSet<_> = crowd.iter().map(|one| &one.name).collect();
            troubles.retain(|trouble| {
                trouble.kind != kind || !trouble.destination.as_ref().is_some_and(|name| names.contains(name))
            });
            troubles.push(together(kind, &names));
        }
    }
}

fn together(kind: IncidentKind, names: &BTreeSet<&String>) -> Trouble {
    let first: Vec<_> = names.iter().take(MANY).map(|name| name.as_str()).collect();
    let more = if names.len() > MANY {
        format!(" and {} more", number((names.len() - MANY) as i64))
    } else {
        String::new()
    };
    let count = names.len() as i64;
    let detail = format!("It concerns {}{more}. The console lists those in trouble first.", first.join(", "));
    Trouble { kind, destination: None, count, title: title(kind, count, false).unwrap_or_default(), detail }
}
