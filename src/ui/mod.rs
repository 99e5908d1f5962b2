//! The operator's console: Leptos pages that the server renders and the browser then keeps up to date.
//!
//! A page is one server function that reads its data and one view of that data, joined by
//! [`live::live_page`]. An action is a server function that answers with a [`reply::Reply`], posted by a
//! [`components::Form`]. Both work the same way in a browser that runs no script.

mod app;
mod components;
mod live;
mod pages;
mod paths;
mod problem;
mod reply;
#[cfg(feature = "ssr")]
mod server;
mod steady;

#[cfg(feature = "ssr")]
pub(crate) use server::{refuse, router};

use crate::format;

/// The browser's entry point.
#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    console_error_panic_hook::set_once();
    leptos::mount::hydrate_body(app::App);
}
