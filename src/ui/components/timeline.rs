use leptos::prelude::*;

use super::{Glyph, Icon, Panel, Time};
use crate::model::{Moment, Outcome, Position, ReceiptStatus, Step, TimeZone, Timestamp};
use crate::ui::base::local;
use crate::ui::line::Line;
use crate::ui::live::zone;
use crate::ui::{apps, format};

/// A delivery's way from the commit to the effect.
#[component]
pub fn Timeline(moments: Memo<Vec<Moment>>) -> impl IntoView {
    // A line is its own key, so it is drawn again when anything in it changes.
    let lines = move || {
        let zone = zone().name().to_owned();
        Vec::from_iter(
            moments
                .get()
                .into_iter()
                .map(Line::from)
                .enumerate()
                .map(|(index, line)| (index, zone.clone(), line)),
        )
    };
    view! {
        <Panel title="Timeline">
            <ol class="timeline">
                <For each=lines key=Clone::clone children=|(_, _, line)| line.view() />
            </ol>
        </Panel>
    }
    .into_any()
}

impl Line {
    fn view(self) -> AnyView {
        let Self { at, class, glyph, title, href, facts, text } = self;
        let facts = at.map(clock).into_iter().chain(facts).collect::<Vec<_>>().join(" · ");
        // A page that the caller may not open, or an id that is hidden from them, leads nowhere.
        let title = match href.filter(|_| super::account::sees_data()) {
            Some(href) => view! { <a href=local(href)>{title}</a> }.into_any(),
            None => title.into_any(),
        };
        view! {
            <li class=class>
                <span class="emblem">
                    <Icon glyph />
                </span>
                <strong>{title}</strong>
                {at.map(|at| view! { <Time at=move || Some(at) /> })}
                <span class="hint">{facts}</span>
                {text.map(|text| view! { <p class="code">{text}</p> })}
            </li>
        }
        .into_any()
    }
}

impl From<Moment> for Line {
    fn from(Moment { at, step, version }: Moment) -> Self {
        let version = version.map(|version| format!("version {version}"));
        let line = match step {
            Step::Committed => Self::new("success", Glyph::Database, "Committed"),
            Step::Resent => Self::new("pending", Glyph::Person, "Resent by a person"),
            Step::Attempt { outcome, relay, duration_ms, error } => {
                let took =
                    duration_ms.map(|ms| if ms < 1.0 { "<1 ms".into() } else { format!("{} ms", ms as u32) });
                attempt(outcome).facts([took, relay, version]).text(error)
            }
            Step::Amended { by, reason } => {
                Self::new("pending", Glyph::Person, "Amended by a person").facts([Some(by)]).text(reason)
            }
            Step::Body { text } => {
                Self::new("discarded", Glyph::Arrow, "The body that was sent").facts([version]).text(text)
            }
            Step::Stored(Position { topic, partition, offset }) => {
                Self::new("success", Glyph::Plane, "Stored by the broker")
                    .facts([topic, format!("partition {partition}"), format!("offset {offset}")].map(Some))
            }
            Step::Discarded { reason } => Self::new("discarded", Glyph::Slash, "Discarded").text(reason),
            Step::Receipt { status, due_at, applied_at, by, reason } => {
                let due = due_at.filter(|_| at.is_none()).map(|at| format!("due at {}", clock(at)));
                let applied = applied_at.map(|at| format!("applied at {}", clock(at)));
                receipt(status).facts([due, by, applied]).text(reason)
            }
            Step::EffectUnknown { reason } => {
                Self::new("retried", Glyph::Search, "The effect is not known").facts([Some(reason)])
            }
            step => {
                let told = apps::all().find_map(|app| app.line(&step));
                told.unwrap_or_else(|| Self::new("success", Glyph::Check, "Applied"))
            }
        };
        Self { at, ..line }
    }
}

fn attempt(outcome: Outcome) -> Line {
    match outcome {
        Outcome::Delivered => Line::new("success", Glyph::Check, "Delivered"),
        Outcome::Error => Line::new("retried", Glyph::Close, "Attempt failed"),
        Outcome::Rejected => Line::new("retried", Glyph::Slash, "Refused for good"),
        Outcome::Unavailable => Line::new("discarded", Glyph::Pause, "Destination down"),
        Outcome::ManualRetry => Line::new("pending", Glyph::Person, "Retried by a person"),
    }
}

fn receipt(status: ReceiptStatus) -> Line {
    match status {
        ReceiptStatus::Awaited => Line::new("pending", Glyph::Clock, "Waiting for the receipt"),
        ReceiptStatus::Overdue => Line::new("failed", Glyph::Alert, "The receipt is overdue"),
        ReceiptStatus::Applied => Line::new("success", Glyph::Check, "Receipt from the consumer"),
        ReceiptStatus::Superseded => Line::new("discarded", Glyph::Arrow, "Superseded by a newer event"),
        ReceiptStatus::GivenUp => Line::new("discarded", Glyph::Slash, "The receipt was given up"),
    }
}

/// To the millisecond, since the steps are seldom a second apart.
fn clock(at: Timestamp) -> String {
    zone().write(at, |at| format!("{}.{:03}", format::clock(at), at.timestamp_subsec_millis()))
}
