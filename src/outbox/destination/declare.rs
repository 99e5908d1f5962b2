//! Recording destinations in the database.

use std::collections::HashSet;

use sqlx::{PgPool, PgTransaction};

use super::Destination;
use crate::outbox::Error;

/// Records destinations in the database, so that they collect events even before a relay runs.
///
/// [`Relay::start`](crate::outbox::Relay::start) does this too. Declaring a name again replaces its types, and
/// brings it back if it was retired. It also keeps the types of each running relay, until that relay has gone.
pub async fn declare(pool: &PgPool, destinations: &[Destination]) -> Result<(), Error> {
    const ACTOR: &str = "configuration";
    check(destinations)?;
    let mut tx = begin(pool, ACTOR).await?;
    for destination in destinations {
        record(&mut tx, &mut destination.clone(), ACTOR).await?;
    }
    Ok(tx.commit().await?)
}

pub(in crate::outbox) fn check(destinations: &[Destination]) -> Result<(), Error> {
    let mut names = HashSet::new();
    for destination in destinations {
        let is_repeat = !names.insert(&destination.name);
        if let Some(fault) = destination.fault().or_else(|| is_repeat.then(|| "it is declared twice".into()))
        {
            return Err(Error::Invalid(format!("Destination {:?}: {fault}.", destination.name)));
        }
    }
    Ok(())
}

/// Begins a change to destinations. The audit log names `actor` for it.
///
/// They appear together, or an event could reach one of them and miss the next. Its lock comes first in the order of
/// locks, which `docs/architecture.md` gives.
pub(crate) async fn begin(pool: &PgPool, actor: &str) -> sqlx::Result<PgTransaction<'static>> {
    let mut tx = pool
        .begin_with(
            "BEGIN ISOLATION LEVEL READ COMMITTED;
             SET LOCAL idle_in_transaction_session_timeout = '5s'; SET LOCAL statement_timeout = '5min';
             SELECT pg_advisory_xact_lock(hashtext('sendoff destinations'))",
        )
        .await?;
    sqlx::query("SELECT set_config('sendoff.actor', $1, true)").bind(actor).execute(&mut *tx).await?;
    Ok(tx)
}

/// Declares a destination, stores its definition if it has one, and gives its id.
pub(crate) async fn record(
    tx: &mut PgTransaction<'_>,
    destination: &mut Destination,
    actor: &str,
) -> Result<i32, Error> {
    let declared = sqlx::query_scalar(include_str!("declare.sql"))
        .bind(&destination.name)
        .bind(destination.kind)
        .bind(&destination.types)
        .bind(destination.receipt_grace.map(|grace| grace.as_secs_f64()));
    let id = declared.fetch_one(&mut **tx).await?;
    if let Some(definition) = &destination.definition {
        destination.version = Some(definition.store(tx, id, &destination.name, actor).await?);
    }
    Ok(id)
}

/// A destination that was renamed, or taken out of the configuration, goes on collecting with nobody to send.
pub(in crate::outbox) async fn warn_of_unserved(pool: &PgPool) -> sqlx::Result<()> {
    let unserved: Vec<(String, i64)> = sqlx::query_as(include_str!("unserved.sql")).fetch_all(pool).await?;
    for (destination, waiting) in unserved {
        tracing::warn!(
            destination,
            waiting,
            "deliveries wait for a destination that no running relay serves: configure it again, or retire it and discard them"
        );
    }
    Ok(())
}
