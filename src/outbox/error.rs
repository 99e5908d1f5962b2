use std::time::Duration;

use futures_util::TryFutureExt;
use sqlx::migrate::MigrateError;
use sqlx::postgres::{PgDatabaseError, PgSeverity};

use crate::model::{DeliveryId, Status};

/// Why an operation on the outbox did not happen.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input breaks a rule, which the message names.
    #[error("{0}")]
    Invalid(String),
    /// There is no such delivery, destination or other thing.
    #[error("{0}")]
    NotFound(String),
    /// The delivery's status does not allow the action.
    #[error("Delivery {id} is {status}, so it cannot be {action}.")]
    WrongStatus { id: DeliveryId, status: Status, action: &'static str },
    /// The present state of things does not allow the action.
    #[error("{0}")]
    Conflict(String),
    /// The caller may not do this.
    #[error("{0}")]
    Forbidden(String),
    /// A search hit its time limit, and gives nothing rather than a part.
    #[error("{0}")]
    TimedOut(String),
    #[error("{}", describe(.0))]
    Database(sqlx::Error),
    #[error("{}", describe_migration(.0))]
    Migration(MigrateError),
}

// `#[from]` would make these the source too, and whoever prints the chain would get sqlx's wording again.
impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error)
    }
}

impl From<MigrateError> for Error {
    fn from(error: MigrateError) -> Self {
        Self::Migration(error)
    }
}

impl Error {
    pub(crate) fn no_delivery(id: DeliveryId) -> Self {
        Self::NotFound(format!("There is no delivery {id}."))
    }

    pub(crate) fn no_destination(name: &str) -> Self {
        Self::NotFound(format!("There is no destination named {name:?}."))
    }

    /// Whether the database could not be used at all, as opposed to refusing one statement: it is out of
    /// reach, read-only, or out of space or connections.
    pub fn is_unavailable(&self) -> bool {
        matches!(self, Self::Database(error) if is_connection_error(error))
    }
}

pub(crate) fn is_connection_error(error: &sqlx::Error) -> bool {
    use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Protocol, Tls};
    match error {
        Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed => true,
        Database(error) => error.try_downcast_ref::<PgDatabaseError>().is_some_and(|error| {
            // The SQLSTATEs for a broken connection, a read-only node, exhausted resources and a server
            // shutting down, and the answer of a database that has been closed to connections.
            ["08", "25006", "53", "57P"].iter().any(|class| error.code().starts_with(class))
                || (error.code(), error.severity()) == ("55000", PgSeverity::Fatal)
        }),
        _ => false,
    }
}

/// Whether PostgreSQL refused a statement with one of these SQLSTATEs.
pub(super) fn has_code(error: &sqlx::Error, codes: &[&str]) -> bool {
    error.as_database_error().and_then(|error| error.code()).is_some_and(|code| codes.contains(&&*code))
}

/// Whether a statement ran into its `statement_timeout`.
pub(super) fn is_timeout(error: &sqlx::Error) -> bool {
    has_code(error, &["57014"])
}

/// Gives up on `work` if the database has been silent for `limit`. As an `async fn` it would hold `work` twice.
pub(super) fn unless_silent<T>(
    limit: Duration,
    work: impl Future<Output = sqlx::Result<T>>,
) -> impl Future<Output = sqlx::Result<T>> {
    tokio::time::timeout(limit, work).unwrap_or_else(|elapsed| Err(sqlx::Error::Io(elapsed.into())))
}

/// sqlx ends each of PostgreSQL's messages with "at line N", which is a line of PostgreSQL's own C source.
pub(crate) fn describe(error: &sqlx::Error) -> String {
    error.as_database_error().map_or_else(|| error.to_string(), |refusal| refusal.message().to_owned())
}

fn describe_migration(error: &MigrateError) -> String {
    match error {
        MigrateError::Execute(cause) => describe(cause),
        MigrateError::ExecuteMigration(cause, version) => format!("migration {version}: {}", describe(cause)),
        _ => error.to_string(),
    }
}

/// PostgreSQL's text cannot hold a NUL, and its own refusal of one would read as our failure.
pub(crate) fn refuse_nul<const N: usize>(texts: [Option<&str>; N]) -> Result<(), Error> {
    if texts.into_iter().flatten().any(|text| text.contains('\0')) {
        return Err(Error::Invalid("Text may not hold a NUL character.".to_owned()));
    }
    Ok(())
}
