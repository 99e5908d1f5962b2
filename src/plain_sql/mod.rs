//! Checks and destinations that are written in SQL, in the configuration file.

mod check;
mod elsewhere;
mod in_flight;
mod look;
mod statement;
mod suspects;

pub(crate) use self::check::SqlCheck;
pub(crate) use self::elsewhere::Elsewhere;
pub(crate) use self::look::{Question, Side};
pub(crate) use self::statement::Statement;
