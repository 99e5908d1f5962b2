//! The parts of tests/support that know nothing of Sendoff's code.

#![allow(dead_code)]

#[path = "../../support/broker.rs"]
pub mod broker;
#[path = "../../support/kafka.rs"]
pub mod kafka;
#[path = "../../support/ports.rs"]
pub mod ports;
#[path = "../../support/postgresql.rs"]
pub mod postgresql;
#[path = "../../support/proxy.rs"]
pub mod proxy;
#[path = "../../support/rabbitmq.rs"]
pub mod rabbitmq;
#[path = "../../support/wait.rs"]
mod wait;

pub use wait::eventually;
