//! A privacy request, across the outbox and the applications.

use sqlx::PgConnection;

use super::Service;
use crate::format;
use crate::model::{ErasurePreview, ErasureScope, Role};
use crate::outbox::{self, Error};

pub(crate) struct Erased {
    pub events: u64,
    /// Whether the key is that of a person whom an application knows.
    pub is_person: bool,
    pub scope: ErasureScope,
}

impl Service {
    pub(crate) async fn preview_erasure(&self, key: &str) -> Result<ErasurePreview, Error> {
        self.require(Role::Admin)?;
        outbox::prepare_count(&self.pool, key).await?;
        let database = &mut *self.pool.acquire().await?;
        let mut preview = self.erasable(database, key).await?;
        for other in outbox::lookalikes(database, key, preview.is_empty()).await? {
            if !self.erasable(database, &other).await?.is_empty() {
                preview.similar_keys.push(other);
            }
        }
        Ok(preview)
    }

    /// Erases all or nothing. A key that matches nothing is refused if it seems to be a slip for one that does.
    pub(crate) async fn erase(&self, key: &str, reason: &str) -> Result<Erased, Error> {
        let preview = self.preview_erasure(key).await?;
        if let Some(other) = preview.similar_keys.first().filter(|_| preview.is_empty()) {
            return Err(Error::Invalid(format!("{} Did you mean {other:?}?", format::erasable(&preview))));
        }
        let by = self.actor().because(reason);
        let mut tx = outbox::begin_erasure(&self.pool, key, &by).await?;
        for app in &self.apps {
            app.erase(&mut tx, key).await?;
        }
        let (scope, is_person) = self.scope(&mut tx, key).await?;
        Ok(Erased { events: outbox::finish_erasure(tx, key, &by).await?, is_person, scope })
    }

    async fn erasable(&self, database: &mut PgConnection, key: &str) -> Result<ErasurePreview, Error> {
        let (events, unfinished) = outbox::count_erasable(database, key).await?;
        let (scope, is_person) = self.scope(database, key).await?;
        Ok(ErasurePreview {
            key: key.to_owned(),
            events,
            unfinished,
            is_person,
            similar_keys: Vec::new(),
            scope,
        })
    }

    async fn scope(&self, database: &mut PgConnection, key: &str) -> Result<(ErasureScope, bool), Error> {
        let erased = [
            "The payloads, headers, idempotency keys and errors of its events, also where an outage shows one.",
            "Its unrouted events, and its parked records in this database.",
        ];
        let stays = [
            "The key itself, with each delivery's type, times and status, until the retention ends.",
            "Reasons that people typed, and the audit log, which gets the key's SHA-256.",
            "Events under other keys, your own tables, what destinations have received, and backups.",
        ];
        let mut scope =
            ErasureScope { erased: erased.map(str::to_owned).into(), stays: stays.map(str::to_owned).into() };
        let mut is_person = false;
        for app in &self.apps {
            is_person |= app.erasure_scope(database, key, &mut scope).await?;
        }
        Ok((scope, is_person))
    }
}
