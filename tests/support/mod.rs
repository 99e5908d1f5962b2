//! The real services that tests run against, and ways to wait on them.

// Each feature set uses its own part of this.
#![allow(dead_code, unused_imports)]

#[cfg(feature = "ssr")]
mod api;
mod broker;
mod certificate;
mod database;
#[cfg(feature = "ssr")]
mod hook;
#[cfg(feature = "kafka")]
mod kafka;
mod pgbouncer;
mod ports;
pub mod postgresql;
mod proxy;
#[cfg(feature = "rabbitmq")]
mod rabbitmq;
#[cfg(feature = "ssr")]
mod server;
mod wait;

#[cfg(feature = "ssr")]
pub use api::{Answer, Api, TOKEN};
pub use broker::{BROKERS_SCRIPT, Folder, Tethered, unique};
pub use certificate::Certificate;
pub use database::Database;
#[cfg(feature = "ssr")]
pub use hook::{Hook, RETRY_AFTER_SECS, Received};
#[cfg(feature = "kafka")]
pub use kafka::{Kafka, Record};
pub use pgbouncer::PgBouncer;
pub use ports::{free_port, steady_port};
pub use proxy::{Condition, Proxy};
#[cfg(feature = "rabbitmq")]
pub use rabbitmq::RabbitMq;
#[cfg(feature = "ssr")]
pub use server::{SECRET_KEY, Sendoff, Server};
pub use wait::eventually;

pub const MONITORING_SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/monitoring");

/// Who the audit log names for a test's actions.
pub fn tester() -> sendoff::outbox::Actor {
    sendoff::outbox::Actor::new("tester")
}
