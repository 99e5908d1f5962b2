//! Lists that stay still while a person is using them.
//!
//! While the pointer, the keyboard focus, a tick or a selection is inside any element marked `data-steady`, every
//! list on the page keeps its rows in place. What the rows say goes on changing.

use std::cell::Cell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos::wasm_bindgen::JsCast;
use leptos::web_sys::js_sys::{Function, Reflect};
use leptos::web_sys::{Element, Node};

use super::live::{Live, last_known, on_each_interval};
use super::problem::Problem;

thread_local!(static IS_TOUCH: Cell<bool> = const { Cell::new(false) });

/// An item of a live list.
pub trait Row: Clone + PartialEq + Send + Sync + 'static {
    fn id(&self) -> i64;

    /// Reads rows again that are held on screen, although their list no longer has them.
    fn reload(_ids: Vec<i64>) -> impl Future<Output = Result<Vec<Self>, Problem>> {
        async { Ok(Vec::new()) }
    }
}

/// An id for a row that is named by texts.
pub fn id_of(texts: &[&String]) -> i64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(texts) as i64
}

/// Follows `fresh`, except that no row comes, goes or moves while the page is held.
pub fn steady<T: Row>(fresh: impl Fn() -> Vec<T> + Send + Sync + 'static) -> Memo<Vec<T>> {
    let live = Live::get();
    let fresh = Memo::new(move |_| fresh());
    let reloaded = RwSignal::new(Vec::<T>::new());
    let rows = Memo::new(move |shown: Option<&Vec<T>>| {
        let (held, fresh, reloaded) = (live.held.get(), fresh.get(), reloaded.read());
        let newest = |row: &T| find(&fresh, row.id()).or(find(&reloaded, row.id())).unwrap_or(row).clone();
        match shown {
            Some(shown) if held => shown.iter().map(newest).collect(),
            _ => fresh,
        }
    });

    let behind = Memo::new(move |_| !rows.read().iter().map(T::id).eq(fresh.read().iter().map(T::id)));
    count_while(behind, live);

    let reloading = StoredValue::new(false);
    on_each_interval(move || {
        let gone: Vec<_> =
            rows.read().iter().map(T::id).filter(|id| find(&fresh.read(), *id).is_none()).collect();
        if gone.is_empty() {
            reloaded.set(Vec::new());
        } else if live.problem.read().is_none() && !reloading.get_value() {
            reloading.set_value(true);
            spawn_local(async move {
                if let Ok(rows) = T::reload(gone).await {
                    reloaded.try_set(rows);
                }
                reloading.try_set_value(false);
            });
        }
    });
    rows
}

fn count_while(behind: Memo<bool>, live: Live) {
    Effect::new(move || {
        if behind.get() {
            live.lists_behind.update(|lists| *lists += 1);
            on_cleanup(move || _ = live.lists_behind.try_update(|lists| *lists -= 1));
        }
    });
}

/// Builds each row once, and gives it its item as a signal.
pub fn each_row<T: Row>(
    rows: Memo<Vec<T>>,
    row: impl Fn(Memo<T>) -> AnyView + Clone + Send + 'static,
) -> impl IntoView {
    let build = move |first: T| {
        let id = first.id();
        row(last_known(first, move || find(&rows.read(), id).cloned()))
    };
    view! { <For each=move || rows.get() key=T::id children=build /> }
}

fn find<T: Row>(rows: &[T], id: i64) -> Option<&T> {
    rows.iter().find(|row| row.id() == id)
}

/// Notices whether a person is using a finger. Call it once.
pub fn watch_pointer() {
    Effect::new(|| {
        window_event_listener(ev::pointerover, |event| IS_TOUCH.set(event.pointer_type() == "touch"));
    });
}

pub fn rows_are_in_use() -> bool {
    // A tap leaves `:hover` behind, and a click plain `:focus`, long after the person has moved on.
    has(if IS_TOUCH.get() { "[data-steady]:active" } else { "[data-steady]:hover" })
        || has("[data-steady] :is(:focus-visible, input:checked:enabled)")
        || selected_element().is_some_and(|element| matches!(element.closest("[data-steady]"), Ok(Some(_))))
}

fn has(selector: &str) -> bool {
    matches!(document().query_selector(selector), Ok(Some(_)))
}

/// The element in which selected text begins.
fn selected_element() -> Option<Element> {
    let get_selection: Function = Reflect::get(&window(), &"getSelection".into()).ok()?.dyn_into().ok()?;
    let selection = get_selection.call0(&window()).ok()?;
    if Reflect::get(&selection, &"isCollapsed".into()).ok()?.is_truthy() {
        return None;
    }
    Reflect::get(&selection, &"anchorNode".into()).ok()?.dyn_into::<Node>().ok()?.parent_element()
}
