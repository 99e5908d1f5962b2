//! Where a person is on a page. A browser sees to the focus and the scrolling only when it loads pages itself.

use std::cell::{Cell, RefCell};

use leptos::ev::{self, MouseEvent};
use leptos::prelude::*;
use leptos::wasm_bindgen::JsCast;
use leptos::web_sys::{Element, HtmlElement};

const REMEMBERED: usize = 100;

/// How a page stood when it was left.
struct Place {
    address: String,
    scrolled: f64,
    link: String,
}

thread_local! {
    static PLACES: RefCell<Vec<Place>> = const { RefCell::new(Vec::new()) };
    static IS_FIRST_PAGE: Cell<bool> = const { Cell::new(true) };
    static IS_RETURNING: Cell<bool> = const { Cell::new(false) };
}

/// Notices Back and Forward. Call it once.
pub fn watch_history() {
    Effect::new(|| _ = window_event_listener(ev::popstate, |_| IS_RETURNING.set(true)));
}

/// Notes the place at a click on a link, before the router hears of it.
pub fn remember(click: MouseEvent) {
    let link = event_target::<Element>(&click).closest("a[href]").ok().flatten();
    let Some(link) = link.and_then(|link| link.get_attribute("href")) else { return };
    let place = Place { address: address(), scrolled: scrolled(), link };
    IS_RETURNING.set(false);
    PLACES.with_borrow_mut(|places| {
        places.retain(|other| other.address != place.address);
        places.insert(0, place);
        places.truncate(REMEMBERED);
    });
}

/// Call it when a page has the data for a new address.
pub fn arrive() {
    if IS_FIRST_PAGE.replace(false) {
        return;
    }
    request_animation_frame(|| {
        let is_returning = IS_RETURNING.take();
        PLACES.with_borrow(|places| {
            match places.iter().find(|place| is_returning && place.address == address()) {
                Some(place) => go_back_to(place),
                None if document().active_element().is_none_or(|focus| focus.tag_name() == "BODY") => {
                    focus_content()
                }
                None => {}
            }
        });
    });
}

/// Moves the keyboard past the header, and leaves the page where it is.
pub fn focus_content() {
    let scrolled = scrolled();
    focus("main");
    window().scroll_to_with_x_and_y(0.0, scrolled);
}

/// New rows may have pushed the link out of sight. The focus then brings it back.
fn go_back_to(place: &Place) {
    window().scroll_to_with_x_and_y(0.0, place.scrolled);
    if !focus(&format!("main a[href={:?}]", place.link)) {
        focus_content();
    }
}

fn focus(selector: &str) -> bool {
    let found = document().query_selector(selector).ok().flatten();
    found.is_some_and(|element| element.unchecked_into::<HtmlElement>().focus().is_ok())
}

fn address() -> String {
    window().location().href().unwrap_or_default()
}

fn scrolled() -> f64 {
    window().scroll_y().unwrap_or_default()
}
