//! The parts of tests/support that the benchmark shares.

#![allow(dead_code)]

#[path = "../../tests/support/ports.rs"]
pub mod ports;
#[path = "../../tests/support/postgresql.rs"]
pub mod postgresql;
