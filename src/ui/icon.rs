use leptos::prelude::*;

/// A line drawing on a grid of 16 by 16.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Glyph {
    Plane,
    Check,
    Clock,
    Alert,
    Slash,
    Retry,
    Pause,
    Play,
    Bolt,
    Bell,
    Search,
    Database,
    Person,
    Close,
    Arrow,
}

impl Glyph {
    fn outline(self) -> &'static str {
        match self {
            Self::Plane => "M14 2 1.8 6.8l4.9 2.5 2.5 4.9zM6.7 9.3 10 6",
            Self::Check => "m3 8.5 3.3 3.3L13 4.7",
            Self::Clock => "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zm0 3v3.2l2 1.3",
            Self::Alert => "M8 2.2 1.6 13.4h12.8zm0 4.3v3m0 1.9v.1",
            Self::Slash => "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM3.8 12.2l8.4-8.4",
            Self::Retry => "M13.3 9.4A5.5 5.5 0 1 1 12 4.2l1.5 1.5m0-3.4v3.4h-3.4",
            Self::Pause => "M5.5 3.5v9m5-9v9",
            Self::Play => "M5 3v10l8-5z",
            Self::Bolt => "M9 1.5 3 9h4.5L7 14.5 13 7H8.5z",
            Self::Bell => "M2.8 11.3 4 9.3V6.2a4 4 0 0 1 8 0v3.1l1.2 2zm3.9 2.4h2.6",
            Self::Search => "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zm3.3 7.8 3.2 3.2",
            Self::Database => "M3 4c0-2.7 10-2.7 10 0S3 6.7 3 4v8c0 2.7 10 2.7 10 0V4M3 8c0 2.7 10 2.7 10 0",
            Self::Person => "M8 2.5a2.6 2.6 0 1 0 0 5.2 2.6 2.6 0 0 0 0-5.2zM3 13.5c.8-4.4 9.2-4.4 10 0",
            Self::Close => "m4 4 8 8m0-8-8 8",
            Self::Arrow => "M3 8h10M9 4l4 4-4 4",
        }
    }
}

/// A decoration. The words beside it carry the meaning.
#[component]
pub fn Icon(#[prop(into)] glyph: Signal<Glyph>) -> impl IntoView {
    view! {
        <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
            <path d=move || glyph.get().outline() />
        </svg>
    }
    .into_any()
}
