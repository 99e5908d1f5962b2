use leptos::prelude::*;

use super::{Glyph, Icon};
use crate::model::{Concerns, DestinationState, Note, Overview, Stats};
use crate::ui::format;

#[derive(Clone, PartialEq)]
pub struct Verdict {
    pub class: &'static str,
    pub glyph: Glyph,
    pub text: String,
    pub detail: String,
}

/// Shows a verdict. It is the page's heading, unless it is `minor` because the page has another.
#[component]
pub fn Headline(verdict: Memo<Verdict>, #[prop(optional)] minor: bool) -> impl IntoView {
    let text = move || verdict.get().text;
    view! {
        <div class=move || format!("verdict {}", verdict.read().class)>
            <span class="emblem">
                <Icon glyph=Signal::derive(move || verdict.read().glyph) />
            </span>
            {if minor { view! { <h2>{text}</h2> }.into_any() } else { view! { <h1>{text}</h1> }.into_any() }}
            <p>{move || verdict.get().detail}</p>
        </div>
    }
}

/// The one thing that an operator most needs to know, and then the others.
pub fn verdict(overview: &Overview, concerns: &Concerns) -> Verdict {
    let Stats { pending, success, failed, discarded, .. } = overview.stats;
    let waiting = format::count(pending, "delivery is", "deliveries are");
    let mut troubles = troubles(overview, concerns).into_iter();
    let stuck = || overview.destinations.iter().filter(|state| state.pending > 0).find_map(obstacle);
    let (class, glyph, text, mut detail) = if let Some((mut text, advice)) = troubles.next() {
        let others: String = troubles.map(|(other, _)| format!(" Also, {other}.")).collect();
        text[..1].make_ascii_uppercase();
        ("failed", Glyph::Alert, text, advice + &others)
    } else if let Some(obstacle) = stuck() {
        ("retried", Glyph::Pause, format!("{waiting} waiting"), obstacle)
    } else if pending > 0 {
        ("pending", Glyph::Plane, format!("{waiting} on the way"), "None needs you.".into())
    } else if success + discarded > 0 {
        (
            "success",
            Glyph::Check,
            "All caught up".into(),
            "No delivery is waiting, and none needs you.".into(),
        )
    } else {
        ("discarded", Glyph::Plane, "Ready for the first event".into(), "Nothing has been sent yet.".into())
    };
    for note in concerns.notes.iter().filter(|_| pending + failed > 0) {
        if let Note::Stake(stake) = note {
            detail = format!("{stake} {detail}");
        }
    }
    Verdict { class, glyph, text, detail }
}

/// All that needs a person, the most pressing first, each with what to do about it.
fn troubles(overview: &Overview, concerns: &Concerns) -> Vec<(String, String)> {
    let counted = |count, one, many, rest| (count > 0).then(|| format::count(count, one, many) + rest);
    let told = |is_so: bool, text: &str| is_so.then(|| text.to_owned());
    let silent: Vec<_> = overview.destinations.iter().filter(|state| state.unapplied > 0).collect();
    let names = silent.iter().map(|state| state.name.as_str()).collect::<Vec<_>>().join(", ");
    let unapplied = silent.iter().map(|state| state.unapplied).sum();
    let Stats { failed, unrouted, .. } = overview.stats;
    let own = [
        (
            counted(failed, "delivery needs", "deliveries need", " you"),
            "Fix the cause, then retry. Nothing is lost.",
        ),
        (
            counted(
                overview.broken_captures.len() as i64,
                "captured table has",
                "captured tables have",
                " missed changes",
            ),
            "Destinations has the cause, and how to mend it.",
        ),
        (
            counted(unrouted, "event", "events", " matched no destination"),
            "They are kept under Failures until you route them.",
        ),
        (
            counted(unapplied, "delivery was", "deliveries were", " published but not applied"),
            &format!("No receipt came from {names} in time."),
        ),
        (
            counted(concerns.parked, "parked record needs", "parked records need", " you"),
            "Retry or discard them under Inbox.",
        ),
        (
            told(!overview.complaints.is_empty(), "an instance needs you"),
            overview.complaints.first().map_or("", String::as_str),
        ),
        (told(concerns.is_inbox_stalled, "a consumer cannot read its records"), "Inbox has the cause."),
    ];
    let of_apps = concerns.notes.iter().filter_map(|note| match note {
        Note::Trouble { text, advice } => Some((Some(text.clone()), advice.as_str())),
        Note::Stake(_) => None,
    });
    let differences = (
        counted(overview.differences, "difference needs", "differences need", " you"),
        "They are under Checks, each with its repair.",
    );
    let all = own.into_iter().chain(of_apps).chain([differences]);
    all.filter_map(|(text, advice)| Some((text?, advice.to_owned()))).collect()
}

/// What keeps a destination's PENDING deliveries from going.
pub fn obstacle(destination: &DestinationState) -> Option<String> {
    let name = &destination.name;
    match destination {
        DestinationState { paused: true, .. } => Some(format!("The {name} destination is paused.")),
        DestinationState { awaits_upgrade: true, .. } => Some(format!("{name} waits for an upgraded relay.")),
        DestinationState { relays: 0, .. } => Some(format!("No running relay serves {name}.")),
        DestinationState { outage: Some(_), .. } => {
            Some(format!("The {name} destination is down. Waiting costs no retries."))
        }
        _ => None,
    }
}
