//! A transactional outbox for PostgreSQL, with an operator's console.
//!
//! Store an event in the transaction that makes your change, with [`outbox::enqueue`]. An
//! [`outbox::Relay`] then delivers it to each destination that wants it.

// Leptos views are deeply nested types.
#![recursion_limit = "256"]

#[cfg(feature = "engine")]
pub mod inbox;
pub mod model;
#[cfg(feature = "engine")]
pub mod outbox;
#[cfg(feature = "engine")]
pub mod reconcile;
#[cfg(any(feature = "webhook", feature = "kafka", feature = "rabbitmq"))]
pub mod sinks;

#[cfg(feature = "ssr")]
mod access;
#[cfg(feature = "ssr")]
mod alerts;
#[cfg(feature = "ssr")]
mod api;
mod apps;
#[cfg(feature = "ssr")]
mod definitions;
#[cfg(feature = "ssr")]
mod demo;
#[cfg(any(feature = "ssr", feature = "hydrate"))]
mod format;
#[cfg(feature = "ssr")]
mod plain_sql;
#[cfg(feature = "ssr")]
#[doc(hidden)]
pub mod runtime;
#[cfg(any(feature = "webhook", feature = "kafka", feature = "rabbitmq"))]
mod secret;
#[cfg(feature = "ssr")]
mod service;
#[cfg(feature = "ssr")]
mod table;
#[cfg(feature = "ssr")]
mod text;
#[cfg(any(feature = "ssr", feature = "hydrate"))]
mod ui;

/// The browser's entry point.
#[cfg(feature = "hydrate")]
#[doc(hidden)]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    ui::apps::install(apps::PAGES);
    ui::hydrate();
}
