//! Why the database cannot be used, in the words that requests, probes, logs and alerts all share.

mod board;
mod probe;

use std::fmt;

pub(crate) use self::board::{Board, Lasting, lasting, note_crowding};
pub(crate) use self::probe::{Probe, is_out_of_connections};
use crate::outbox::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stall {
    Unreachable,
    NoTls,
    LoginRefused,
    /// The server's limit, the database's or the role's.
    OutOfConnections,
    /// This instance's own limit.
    PoolBusy,
    ReadOnly,
    DiskFull,
    OutOfResources,
    WritesBlocked,
    Slow,
    /// Nothing is known to be wrong yet.
    Starting,
    /// This is only ever so before work on it has begun.
    Behind,
    /// Any other refusal of a statement that must always work.
    Refusing,
}

impl Stall {
    /// Gives `None` for an error that is one statement's own.
    pub(crate) fn of(error: &sqlx::Error) -> Option<Self> {
        use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Protocol, Tls};
        Some(match error {
            // A pool says this of a server that is down or full too, since it keeps trying to connect.
            PoolTimedOut => {
                lasting().map(|lasting| lasting.stall).or_else(board::crowding).unwrap_or(Self::Unreachable)
            }
            Io(_) | Protocol(_) | PoolClosed => Self::Unreachable,
            Tls(_) => Self::NoTls,
            Database(refusal) => match &*refusal.code()? {
                "25006" => Self::ReadOnly,
                "28000" | "28P01" => Self::LoginRefused,
                "53100" => Self::DiskFull,
                "53300" => Self::OutOfConnections,
                // `statement_timeout` and `lock_timeout`.
                "57014" | "55P03" => Self::behind_delay(),
                code if code.starts_with("53") => Self::OutOfResources,
                code if code.starts_with("08") || code.starts_with("57P") => Self::Unreachable,
                _ => return None,
            },
            _ => return None,
        })
    }

    /// The stall that made an operation fail, if one did.
    pub(crate) fn behind(error: &Error) -> Option<Self> {
        let Error::Database(cause) = error else { return None };
        Self::of(cause).or_else(|| error.is_unavailable().then_some(Self::Unreachable))
    }

    /// Why something that was given its time did not finish.
    pub(crate) fn behind_delay() -> Self {
        lasting().map_or(Self::Slow, |lasting| lasting.stall)
    }

    /// Each has "is" or "are" for its verb, which a recovery puts in the past.
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Unreachable => "The database cannot be reached",
            Self::NoTls => "TLS with the database is failing",
            Self::LoginRefused => "The database is refusing Sendoff's login",
            Self::OutOfConnections => "The database is out of connections",
            Self::PoolBusy => "Sendoff's connections to the database are all busy",
            Self::ReadOnly => "The database is read-only",
            Self::DiskFull => "The database's disk is full",
            Self::OutOfResources => "The database is out of memory or another resource",
            Self::WritesBlocked => "Writes to the database are blocked",
            Self::Slow => "The database is too busy to answer in time",
            Self::Starting => "The database is being prepared",
            Self::Behind => "The database is behind on migrations",
            Self::Refusing => "The database is refusing Sendoff's statements",
        }
    }

    pub(crate) fn advice(self) -> &'static str {
        match self {
            Self::Unreachable => "Check the server and the network.",
            Self::OutOfConnections => {
                "Free some, or raise the limit of the server, the database or the role."
            }
            Self::PoolBusy => "Look for slow statements, or raise Sendoff's max_connections.",
            Self::ReadOnly => "It is a standby, or default_transaction_read_only is on.",
            Self::DiskFull => "Free some space, or enlarge it.",
            Self::WritesBlocked => "Look for a lock on the outbox, or a synchronous standby that is away.",
            Self::Slow => "Look for locks and slow statements.",
            Self::Starting => "Look for a long migration.",
            Self::Behind => "Run sendoff migrate, which says what stands in its way.",
            Self::NoTls | Self::LoginRefused | Self::OutOfResources | Self::Refusing => {
                "Sendoff's log has the reason."
            }
        }
    }
}

impl fmt::Display for Stall {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.", self.title())
    }
}
