//! The queries of those who look: the console, the API and the command line.
//!
//! Neither producers nor workers call them. They only read, except that a list stores the payload previews
//! that it finds missing.

pub(super) mod audit;
pub(super) mod browse;
#[cfg(feature = "ssr")]
pub(super) mod captures;
#[cfg(feature = "ssr")]
pub(super) mod event;
pub(super) mod health;
pub(super) mod keyset;
pub(super) mod overview;
pub(super) mod search;
#[cfg(feature = "ssr")]
pub(super) mod sightings;
pub(super) mod triage;
