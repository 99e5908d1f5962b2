//! Encrypting stored definitions anew.

use sqlx::{PgExecutor, PgTransaction};

use super::{Definitions, Stored};
use crate::outbox::{self, Actor, Error};

impl Definitions {
    /// Encrypts the secrets of every version under the current key, and gives the number of versions.
    pub(crate) async fn reencrypt(&self, by: &Actor) -> Result<usize, Error> {
        let mut tx = outbox::begin_declaring(&self.pool, by.name()).await?;
        let mut all = versions_by_api(&mut *tx).await?;
        all.retain(|stored| stored.secrets.is_some() || self.keyring.can_seal() && stored.is_exposed());
        for stored in &all {
            self.encrypt(&mut tx, stored).await?;
        }
        outbox::audit(&mut tx, by, "secrets.reencrypt", &format!("{} versions", all.len())).await?;
        tx.commit().await?;
        Ok(all.len())
    }

    /// Encrypts the addresses that were saved without a key or by an earlier release, if this instance has the key.
    pub(crate) async fn encrypt_addresses(&self) -> Result<(), Error> {
        if !self.keyring.can_seal() || self.exposed(&self.pool).await?.is_empty() {
            return Ok(());
        }
        let mut tx = outbox::begin_declaring(&self.pool, "configuration").await?;
        let exposed = self.exposed(&mut *tx).await?;
        for stored in &exposed {
            self.encrypt(&mut tx, stored).await?;
        }
        tx.commit().await?;
        tracing::info!(versions = exposed.len(), "encrypted the addresses of stored destinations");
        Ok(())
    }

    async fn exposed(&self, database: impl PgExecutor<'_>) -> Result<Vec<Stored>, Error> {
        let mut all = versions_by_api(database).await?;
        let opens = |stored: &Stored| stored.whole(&self.keyring).is_ok();
        // Under a key that was given by mistake, the addresses would be lost as soon as it is corrected.
        let has_usual_key = all.iter().rfind(|stored| stored.secrets.is_some()).is_none_or(opens);
        all.retain(Stored::is_exposed);
        let left = all.extract_if(.., |stored| !has_usual_key || !opens(stored)).count();
        if left > 0 {
            tracing::warn!(
                versions = left,
                "addresses stay unencrypted, since stored secrets are under another key"
            );
        }
        Ok(all)
    }

    async fn encrypt(&self, tx: &mut PgTransaction<'_>, stored: &Stored) -> Result<(), Error> {
        let at_rest = self.keyring.protect(&stored.name, &stored.whole(&self.keyring)?)?;
        let update = sqlx::query(
            "UPDATE outbox.definition SET content = $3, secrets = $4 WHERE destination_id = $1 AND version = $2",
        );
        let update = update.bind(stored.destination_id).bind(stored.version);
        update.bind(at_rest.content).bind(at_rest.secrets).execute(&mut **tx).await?;
        Ok(())
    }
}

/// Oldest first.
async fn versions_by_api(database: impl PgExecutor<'_>) -> sqlx::Result<Vec<Stored>> {
    let all = sqlx::query_as(
        "SELECT name, definition.* FROM outbox.destination JOIN outbox.definition ON destination_id = id
         WHERE source = 'api' ORDER BY definition.created_at",
    );
    all.fetch_all(database).await
}
