//! Metrics, logs and traces, through the real binary.

mod collector;
mod logs;
mod metrics;
mod traces;
