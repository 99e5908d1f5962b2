use leptos::prelude::*;

use crate::ui::page::{live_page, load_nothing};

#[component]
pub fn NotFoundPage() -> impl IntoView {
    live_page("Not found", load_nothing, |_| ().into_any())
}
