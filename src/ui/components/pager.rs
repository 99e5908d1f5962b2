use leptos::prelude::*;

use crate::model::Page;
use crate::ui::base::local;
use crate::ui::paths;
use crate::ui::steady::{Row, steady};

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
            <a class="button" href=local(first) hidden=move || first().is_none()>"First page"</a>
            <a class="button" href=local(next) hidden=move || next().is_none()>"Next page"</a>
        </nav>
    }
    .into_any()
}

/// One page of a live list, and the links to others. Its children show the rows, which stay still while they are in
/// use. `address` is the list's own, without a cursor.
#[component]
pub fn PagedList<T: Row, V: IntoView + 'static>(
    page: impl Fn() -> Page<T> + Send + Sync + 'static,
    #[prop(into)] address: TextProp,
    #[prop(into)] empty: ViewFn,
    children: impl Fn(Memo<Vec<T>>) -> V + Send + Sync + 'static,
) -> impl IntoView {
    let page = Memo::new(move |_| page());
    let rows = steady(move || page.get().items);
    let next_cursor = Signal::derive(move || page.read().next_cursor.clone());
    frame(
        Signal::derive(move || rows.read().is_empty()),
        (move || children(rows)).into(),
        empty,
        next_cursor,
        address,
    )
}

/// The part that is compiled once, whatever the rows are.
fn frame(
    is_empty: Signal<bool>,
    list: ViewFn,
    empty: ViewFn,
    next_cursor: Signal<Option<String>>,
    address: TextProp,
) -> AnyView {
    view! {
        <Show when=move || !is_empty.get() fallback=empty>{list.run()}</Show>
        <Pager next_cursor href=move |cursor: String| paths::with_query(&address.get(), &[("cursor", &cursor)]) />
    }
    .into_any()
}
