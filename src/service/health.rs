use sqlx::PgPool;

use super::Service;
use crate::alerts::stall::{self, Stall};

impl Service {
    pub(crate) async fn readiness(&self) -> Result<(), Stall> {
        readiness(&self.pool).await
    }
}

/// Whether the database answers and takes writes.
pub(crate) async fn readiness(pool: &PgPool) -> Result<(), Stall> {
    lasting_stall().map_or(Ok(()), Err)?;
    // The pool tries a connection before it hands it out.
    pool.acquire().await.map(drop).map_err(|error| Stall::of(&error).unwrap_or(Stall::Refusing))
}

/// Why the database cannot be used, once that has lasted. It may still be read.
pub(crate) fn lasting_stall() -> Option<Stall> {
    stall::lasting().map(|lasting| lasting.stall)
}
