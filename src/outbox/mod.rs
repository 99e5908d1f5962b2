//! The engine. It knows no application, web framework or broker.

mod error;
mod event;
mod failure;
mod receiver;

pub use error::Error;
pub use event::Event;
pub use failure::Failure;
pub use receiver::{Handler, Sink};
