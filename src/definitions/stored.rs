//! Definitions as the database has them.

use serde_json::Value;
use sqlx::{PgExecutor, PgPool};

use super::{Keyring, Settings, changes, secrets};
use crate::model::{Page, PageRequest, Source, Version};
use crate::outbox::{Destination, Error, Keyset, RetryPolicy, refuse_nul};

#[derive(sqlx::FromRow)]
pub(crate) struct Stored {
    pub(super) destination_id: i32,
    pub name: String,
    pub version: i32,
    pub source: Source,
    /// Without its secrets.
    pub content: Value,
    pub(super) secrets: Option<Vec<u8>>,
}

impl Stored {
    /// One version of a destination's definition, or for `None` its latest.
    pub(crate) async fn read(
        database: impl PgExecutor<'_>,
        name: &str,
        version: Option<i32>,
    ) -> Result<Option<Self>, Error> {
        refuse_nul([Some(name)])?;
        let stored = sqlx::query_as(
            "SELECT name, definition.* FROM outbox.destination JOIN outbox.definition ON destination_id = id
             WHERE name = $1 AND definition.version = coalesce($2, destination.version)",
        );
        Ok(stored.bind(name).bind(version).fetch_optional(database).await?)
    }

    /// The latest definitions of these destinations, where they came by API.
    pub(crate) async fn latest_of(pool: &PgPool, names: &[&str]) -> Result<Vec<Self>, Error> {
        let stored = sqlx::query_as(
            "SELECT name, definition.* FROM outbox.destination
             JOIN outbox.definition ON destination_id = id AND definition.version = destination.version
             WHERE name = ANY ($1) AND source = 'api'",
        );
        Ok(stored.bind(names).fetch_all(pool).await?)
    }

    /// With its secrets, unless it is a file's.
    pub(super) fn whole(&self, keyring: &Keyring) -> Result<Value, Error> {
        Ok(secrets::join(&self.content, &keyring.open(&self.name, self.secrets.as_deref())?))
    }

    /// The destination for a relay to serve.
    pub(crate) fn build(&self, keyring: &Keyring, retry: RetryPolicy) -> Result<Destination, Error> {
        let mut destination = Settings::read(&self.whole(keyring)?, self.source)?.build(retry, None)?;
        (destination.stored_id, destination.version) = (Some(self.destination_id), Some(self.version));
        Ok(destination)
    }
}

/// The name and latest version of each destination whose definition came by API.
pub(crate) async fn current_versions(pool: &PgPool) -> Result<Vec<(String, i32)>, Error> {
    let current = sqlx::query_as(
        "SELECT name, destination.version FROM outbox.destination
         JOIN outbox.definition ON destination_id = id AND definition.version = destination.version
         WHERE source = 'api'",
    );
    Ok(current.fetch_all(pool).await?)
}

/// A destination's versions, newest first.
pub(crate) async fn versions(pool: &PgPool, name: &str, page: &PageRequest) -> Result<Page<Version>, Error> {
    let keyset = Keyset::new(page)?;
    let versions = sqlx::query_as(
        "SELECT *, content AS definition FROM outbox.definition
         WHERE destination_id = (SELECT id FROM outbox.destination WHERE name = $1) AND version < $2
         ORDER BY version DESC LIMIT $3",
    );
    let mut versions: Vec<Version> =
        versions.bind(name).bind(keyset.before).bind(keyset.limit + 1).fetch_all(pool).await?;
    let mut before = "{}".to_owned();
    for version in versions.iter_mut().rev() {
        let after = version.definition.to_string();
        version.changes = changes(&before, &after);
        before = after;
    }
    Ok(keyset.page(versions, |version| version.version.into()))
}

/// Says what keeps this instance from doing as it was told, in place of what it said before. It stands for 30 s.
pub(crate) async fn complain(pool: &PgPool, relay: &str, texts: &[&String]) -> Result<(), Error> {
    let complain = sqlx::query(
        "WITH old AS (DELETE FROM outbox.complaint WHERE relay <> $1 AND seen_at < now() - interval '1 hour')
         INSERT INTO outbox.complaint (relay, texts) VALUES ($1, $2)
         ON CONFLICT (relay) DO UPDATE SET texts = $2, seen_at = now()",
    );
    complain.bind(relay).bind(texts).execute(pool).await?;
    Ok(())
}
