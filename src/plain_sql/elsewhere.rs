use std::sync::Arc;

use futures_util::future::BoxFuture;
use sqlx::PgConnection;

type Connect = dyn Fn() -> BoxFuture<'static, Result<PgConnection, String>> + Send + Sync;

/// A PostgreSQL database other than the outbox's.
#[derive(Clone)]
pub(crate) struct Elsewhere(pub Arc<Connect>);

impl Elsewhere {
    /// The error names the address, and never the password.
    pub(super) async fn connect(&self) -> Result<PgConnection, String> {
        self.0().await.map_err(|why| format!("Cannot use the database at {why}"))
    }
}
