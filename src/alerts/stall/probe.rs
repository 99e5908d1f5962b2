//! Finds the stalls under which reads still work.

use sqlx::{Executor, PgConnection, Row};

use super::Stall;
use crate::outbox::Error;

/// What is tried, beyond a read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Probe {
    /// For a service that may have no right on the alerts' tables.
    #[cfg_attr(not(feature = "kafka"), allow(dead_code))]
    Space,
    SpaceAndWrites,
}

impl Probe {
    /// Gives the stall that it met, and the reason for the log.
    pub(crate) async fn run(self, connection: &mut PgConnection) -> Result<(), (Stall, String)> {
        let fault = |error: sqlx::Error| {
            let stall = match error.as_database_error().and_then(|refusal| refusal.code()).as_deref() {
                Some("57014" | "55P03") => Stall::WritesBlocked,
                _ => Stall::of(&error).unwrap_or(Stall::Refusing),
            };
            (stall, Error::from(error).to_string())
        };
        // A role may be denied temporary files, and then this tells nothing.
        if let Err(full @ (Stall::DiskFull, _)) =
            connection.execute(include_str!("../sql/probe_space.sql")).await.map_err(fault)
        {
            return Err(full);
        }
        if self == Self::SpaceAndWrites {
            let locked = connection.fetch_optional(include_str!("../sql/probe_locks.sql")).await;
            if let Some(row) = locked.map_err(fault)? {
                let table: String = row.try_get(0).map_err(fault)?;
                return Err((Stall::WritesBlocked, format!("statements wait for a lock on {table}")));
            }
            connection.execute(include_str!("../sql/probe_write.sql")).await.map_err(fault)?;
        }
        Ok(())
    }
}

/// Whether one more login by this role would be refused for a limit on connections.
pub(crate) async fn is_out_of_connections(connection: &mut PgConnection) -> sqlx::Result<bool> {
    connection.fetch_one(include_str!("../sql/out_of_connections.sql")).await?.try_get(0)
}
