//! Each sink against the real thing, mostly through a real relay.

mod contract;
mod kafka;
mod rabbitmq;
mod rig;
mod settings;
mod webhook;
