//! HR sync. Rosters change the employees, and their events keep the user directory equal to them.

#[cfg(feature = "ssr")]
mod api;
#[cfg(feature = "ssr")]
mod app;
#[cfg(feature = "ssr")]
mod check;
#[cfg(feature = "ssr")]
mod command;
#[cfg(feature = "ssr")]
mod config;
#[cfg(feature = "ssr")]
mod demo;
#[cfg(feature = "ssr")]
mod directory;
#[cfg(feature = "ssr")]
mod employees;
#[cfg(feature = "ssr")]
mod fetch;
pub(super) mod model;
#[cfg(any(feature = "ssr", feature = "hydrate"))]
mod pages;
#[cfg(feature = "ssr")]
mod roll;
#[cfg(feature = "ssr")]
mod service;
#[cfg(all(feature = "ssr", feature = "kafka"))]
mod standalone;
#[cfg(feature = "ssr")]
mod watch;

#[cfg(feature = "ssr")]
pub(super) use self::app::APPLICATION;
#[cfg(any(feature = "ssr", feature = "hydrate"))]
pub(super) use self::pages::Pages;

#[cfg(any(feature = "ssr", feature = "hydrate"))]
const NAME: &str = "hr";
