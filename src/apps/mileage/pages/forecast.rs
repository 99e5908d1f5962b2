//! What a policy will pay, in words.

use super::policies::terms;
use crate::apps::mileage::service::{Forecast, Span};
use crate::ui::zone::Zone;

/// Whether the form alone says it all: the version applies from now on, and cancels none.
pub(super) fn is_plain(Forecast { saved, spans, cancelled }: &Forecast) -> bool {
    cancelled.is_empty() && matches!(&spans[..], [Span { from: None, version: Some(only) }] if only == saved)
}

/// A line for each period, and one for each consequence that is easy to miss.
pub(super) fn describe(Forecast { saved, spans, cancelled }: &Forecast, zone: &Zone) -> String {
    let period = |Span { from, version }: &Span| {
        let from = from.map_or("now".to_owned(), |at| zone.minute(at));
        match version {
            None => format!("From {from}: {} earns nothing.", saved.event_type),
            Some(it) if it == saved => format!("From {from}, by this version: {}", terms(it)),
            Some(it) => format!("From {from}, by version {} of “{}”: {}", it.version, it.name, terms(it)),
        }
    };
    let mut lines: Vec<String> = spans.iter().map(period).collect();
    lines.extend(
        cancelled.iter().map(|version| format!("This cancels version {version}, which is scheduled.")),
    );
    if let Some(end) = saved.in_force_until.filter(|_| saved.version > 1) {
        lines.push(format!(
            "The policy ends for good at {}: no earlier version comes back. For a campaign, leave this policy \
             as it is and add a second one with the period.",
            zone.minute(end)
        ));
    }
    if spans.iter().all(|span| span.version.as_ref() != Some(saved)) {
        lines.push("This version would never apply, since a policy that began later comes first.".to_owned());
    }
    lines.join("\n")
}
