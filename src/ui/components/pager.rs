use leptos::prelude::*;

use crate::ui::paths;

/// Links to the first and the next page of a list. `href` gives the address for a cursor.
#[component]
pub fn Pager(
    #[prop(into)] next_cursor: Signal<Option<String>>,
    #[prop(into)] href: Callback<(String,), String>,
) -> impl IntoView {
    let cursor = paths::use_parameter("cursor");
    let first = move || (!cursor.read().is_empty()).then(|| href.run((String::new(),)));
    let next = move || next_cursor.get().map(|cursor| href.run((cursor,)));
    view! {
        <nav class="pager" aria-label="Pages" hidden=move || first().is_none() && next().is_none()>
            <a class="button" href=first hidden=move || first().is_none()>"First page"</a>
            <a class="button" href=next hidden=move || next().is_none()>"Next page"</a>
        </nav>
    }
    .into_any()
}
