use leptos::prelude::*;

use super::{Glyph, Icon};
use crate::model::{Status, Timestamp, Wait};
use crate::ui::format;

/// The class that gives an element its status's colours.
pub fn status_class(status: Status) -> String {
    status.as_str().to_ascii_lowercase()
}

pub fn status_glyph(status: Status) -> Glyph {
    match status {
        Status::Pending => Glyph::Clock,
        Status::Success => Glyph::Check,
        Status::Failed => Glyph::Alert,
        Status::Discarded => Glyph::Slash,
    }
}

#[component]
pub fn StatusBadge(status: Memo<Status>) -> impl IntoView {
    view! {
        <span class=move || format!("badge {}", status_class(status.get()))>
            <Icon glyph=Signal::derive(move || status_glyph(status.get())) />
            {move || status.get().as_str()}
        </span>
    }
    .into_any()
}

/// Why a PENDING delivery has not gone yet, in a few words.
pub fn wait_reason(wait: Wait, now: Timestamp) -> String {
    match wait {
        Wait::Queued => "queued".into(),
        Wait::Backoff { until } => format!("retry in {}", format::span(until - now)),
        Wait::Scheduled { until } => format!("due in {}", format::span(until - now)),
        Wait::Blocked { by } => format!("behind #{by}"),
        Wait::Paused => "destination paused".into(),
        Wait::Outage => "destination down".into(),
        Wait::NoRelay => "no relay running".into(),
    }
}
