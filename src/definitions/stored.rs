//! Definitions as the database has them.

use serde_json::Value;
use sqlx::{PgExecutor, PgPool};

use super::{Keyring, Reader, Settings, changes, secrets};
use crate::model::{Page, PageRequest, Source, Timestamp, Version};
use crate::outbox::{Destination, Error, Keyset, RetryPolicy, refuse_nul};

#[derive(sqlx::FromRow)]
pub(crate) struct Stored {
    pub(super) destination_id: i32,
    pub name: String,
    pub version: i32,
    pub source: Source,
    /// Without its secrets, except for an address that was saved without a key. Readers get [`Self::shown`].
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

    /// The versions after this one, newest first.
    pub(super) async fn later(&self, database: impl PgExecutor<'_>) -> Result<Vec<Self>, Error> {
        let stored = sqlx::query_as(
            "SELECT name, definition.* FROM outbox.destination JOIN outbox.definition ON destination_id = id
             WHERE id = $1 AND definition.version > $2 ORDER BY definition.version DESC",
        );
        Ok(stored.bind(self.destination_id).bind(self.version).fetch_all(database).await?)
    }

    /// With `[hidden]` in place of what `reader` may not see, and of what this keyring cannot open.
    pub(crate) fn shown(&self, keyring: &Keyring, reader: Reader) -> Value {
        secrets::split(&self.known(keyring), reader).0
    }

    /// With those of its secrets that can be had.
    pub(super) fn known(&self, keyring: &Keyring) -> Value {
        self.whole(keyring).unwrap_or_else(|_| self.content.clone())
    }

    /// Whether its row holds more than the host of an address unencrypted.
    pub(crate) fn is_exposed(&self) -> bool {
        secrets::split(&self.content, Reader::Anyone).0 != self.content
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

#[derive(sqlx::FromRow)]
struct VersionRow {
    #[sqlx(flatten)]
    stored: Stored,
    created_at: Timestamp,
    actor: String,
}

/// A destination's versions as `reader` may see them, newest first.
pub(crate) async fn versions(
    pool: &PgPool,
    keyring: &Keyring,
    name: &str,
    reader: Reader,
    page: &PageRequest,
) -> Result<Page<Version>, Error> {
    let keyset = Keyset::new(page)?;
    let rows = sqlx::query_as(
        "SELECT name, definition.* FROM outbox.destination JOIN outbox.definition ON destination_id = id
         WHERE name = $1 AND definition.version < $2
         ORDER BY definition.version DESC LIMIT $3",
    );
    let rows: Vec<VersionRow> =
        rows.bind(name).bind(keyset.before).bind(keyset.limit + 1).fetch_all(pool).await?;
    let (mut versions, mut known_before, mut shown_before) = (Vec::new(), Value::Null, "{}".to_owned());
    for VersionRow { stored, created_at, actor } in rows.into_iter().rev() {
        let known = stored.known(keyring);
        let definition = secrets::split(&known, reader).0;
        let shown = definition.to_string();
        let changes =
            [changes(&shown_before, &shown), secrets::hidden_changes(&known_before, &known, reader)].concat();
        versions.push(Version {
            version: stored.version,
            created_at,
            actor,
            source: stored.source,
            definition,
            changes,
        });
        (known_before, shown_before) = (known, shown);
    }
    versions.reverse();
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
