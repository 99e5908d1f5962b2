//! Signup and mileage. A signup always succeeds, and the ledger, which knows it only by its event, credits it once.

#[cfg(feature = "ssr")]
mod api;
#[cfg(feature = "ssr")]
mod app;
#[cfg(feature = "ssr")]
mod checks;
#[cfg(feature = "ssr")]
mod command;
#[cfg(feature = "ssr")]
mod demo;
#[cfg(feature = "ssr")]
mod ledger;
#[cfg(feature = "ssr")]
mod members;
pub(super) mod model;
#[cfg(any(feature = "ssr", feature = "hydrate"))]
mod pages;
#[cfg(feature = "ssr")]
mod service;

#[cfg(feature = "ssr")]
pub(super) use self::app::APPLICATION;
#[cfg(any(feature = "ssr", feature = "hydrate"))]
pub(super) use self::pages::Pages;

#[cfg(any(feature = "ssr", feature = "hydrate"))]
const NAME: &str = "mileage";
