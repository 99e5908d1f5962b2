//! Keeps the connections of a busy relay out of their pool for a moment.
//!
//! The pool tests a connection as it comes back, and hands them out in turn. A relay that is delivering live would
//! spend a third of its round trips on those tests, and always meet the backend whose caches are coldest.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use sqlx::pool::PoolConnection;
use sqlx::{PgPool, Postgres};
use tokio::sync::Notify;

const KEPT_FOR: Duration = Duration::from_millis(250);

pub(super) struct Warm {
    pub pool: PgPool,
    kept: Mutex<Vec<PoolConnection<Postgres>>>,
    has_some: Notify,
}

impl Warm {
    pub fn new(pool: PgPool) -> Self {
        Self { pool, kept: Mutex::default(), has_some: Notify::new() }
    }

    /// The connection that was used last, or else one from the pool.
    pub async fn take(&self) -> sqlx::Result<PoolConnection<Postgres>> {
        let kept = self.kept().pop();
        match kept {
            Some(connection) => Ok(connection),
            None => self.pool.acquire().await,
        }
    }

    /// Takes back a connection whose work went well, unless somebody else may be waiting for it.
    pub fn keep(&self, connection: PoolConnection<Postgres>) {
        if self.pool.num_idle() > 0 || self.pool.size() < self.pool.options().get_max_connections() {
            self.kept().push(connection);
            self.has_some.notify_one();
        }
    }

    pub async fn give_back_for_ever(&self) {
        loop {
            self.has_some.notified().await;
            tokio::time::sleep(KEPT_FOR).await;
            self.kept().clear();
        }
    }

    fn kept(&self) -> MutexGuard<'_, Vec<PoolConnection<Postgres>>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
