//! Runs what is in `examples/`.

mod move_old_outbox;
mod orders;
#[cfg(all(feature = "kafka", feature = "webhook"))]
mod spring;
#[cfg(feature = "ssr")]
mod webhook_shops;
