//! The operator's console: Leptos pages that the server renders and the browser then keeps up to date.
//!
//! A page is one server function that reads its data and one view of that data, joined by
//! [`page::live_page`]. An action is a server function that answers with a [`reply::Reply`], posted by a
//! [`components::Form`]. Both work the same way in a browser that runs no script.

// Each module imports only those above it.
pub(crate) mod problem;
pub(crate) mod zone;

pub(crate) mod base;
mod icon;
pub(crate) mod paths;
mod place;
pub(crate) mod reply;

pub(crate) mod line;
pub(crate) mod live;

pub(crate) mod apps;
pub(crate) mod steady;

#[cfg(feature = "ssr")]
pub(crate) mod server;

pub(crate) mod components;

pub(crate) mod page;

mod pages;

mod app;

#[cfg(feature = "ssr")]
mod router;

#[cfg(feature = "ssr")]
pub(crate) use self::router::{refuse, router};
pub(crate) use crate::format;

#[cfg(feature = "hydrate")]
pub(crate) fn hydrate() {
    console_error_panic_hook::set_once();
    leptos::server_fn::client::set_server_url(base::place().base().leak());
    leptos::mount::hydrate_body(app::App);
}
