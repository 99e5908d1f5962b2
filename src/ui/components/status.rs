use leptos::prelude::*;

use super::{Glyph, Icon};
use crate::model::Status;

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
