//! What an application that is on gives the platform.

use std::any::Any;
use std::sync::Arc;

use async_trait::async_trait;
use sqlx::{PgConnection, PgPool, PgTransaction};

use super::Service;
use crate::alerts::Condition;
use crate::model::{
    DeliveryDetail, ErasureScope, InboxSite, Moment, Note, Page, PageRequest, ParkedId, ParkedRecord, Retried,
};
use crate::outbox::{Destination, Error, Schema};
use crate::reconcile::Reconciler;

pub(crate) type Apps = Vec<Arc<dyn App>>;

/// An application with its settings. Its own operations are methods that it adds to [`Service`].
#[async_trait]
pub(crate) trait App: Any + Send + Sync {
    fn name(&self) -> &'static str;

    /// They are migrated in this order, after the outbox's.
    fn schemas(&self) -> Vec<Schema>;

    fn destinations(&self) -> Vec<Destination> {
        Vec::new()
    }

    /// Repairs are made in the order in which their checks were added.
    fn add_checks(&self, reconciler: Reconciler) -> Reconciler {
        reconciler
    }

    /// Runs as the server starts, after the migrations. An error ends the start.
    async fn prepare(&self, _pool: &PgPool) -> anyhow::Result<()> {
        Ok(())
    }

    /// Its background work, for which the pool has one connection. It is dropped midway when the server stops.
    async fn work(&self, _pool: PgPool) {}

    /// What it made of a SUCCESS delivery, if that was its own, with what the caller may not see hidden.
    async fn effect(&self, _service: &Service, _detail: &DeliveryDetail) -> Result<Option<Moment>, Error> {
        Ok(None)
    }

    /// What it adds to the overview's verdict. Every open overview asks, so it [shares](Service::shared) its reading,
    /// and leaves out what is slow to read.
    async fn notes(&self, _service: &Service) -> Vec<Note> {
        Vec::new()
    }

    /// How it stands with each of its kinds of incident.
    async fn conditions(&self, _service: &Service) -> Result<Vec<Condition>, Error> {
        Ok(Vec::new())
    }

    fn remote_inbox(&self) -> Option<&dyn RemoteInbox> {
        None
    }

    /// Adds what erasing `key` takes from it and what stays. Gives whether it has a person with that key.
    async fn erasure_scope(
        &self,
        _database: &mut PgConnection,
        _key: &str,
        _scope: &mut ErasureScope,
    ) -> Result<bool, Error> {
        Ok(false)
    }

    async fn erase(&self, _tx: &mut PgTransaction<'_>, _key: &str) -> Result<(), Error> {
        Ok(())
    }

    /// In the demo, changes its tables behind the outbox's back, and says how in a sentence for each change.
    async fn damage(&self, _tx: &mut PgTransaction<'_>) -> Result<Vec<String>, Error> {
        Ok(Vec::new())
    }
}

/// The inbox of a consumer that is a service of its own, with a database of its own.
#[async_trait]
pub(crate) trait RemoteInbox: Sync {
    fn site(&self) -> InboxSite;

    /// How many records it has parked, and what keeps it from reading.
    async fn state(&self) -> Result<(i64, Vec<String>), Error>;

    async fn parked(&self, page: &PageRequest) -> Result<Page<ParkedRecord>, Error>;

    async fn retry(&self, id: ParkedId, actor: &str) -> Result<Retried, Error>;

    async fn discard(&self, id: ParkedId, actor: &str, reason: &str) -> Result<(), Error>;
}

impl Service {
    /// Refuses an application that is off, whose tables may not exist.
    pub(crate) fn app<A: App>(&self, name: &str) -> Result<&A, Error> {
        let off = || format!("The {name} application is off. Add {name:?} to `apps` in the configuration.");
        let found = self.apps.iter().find_map(|app| (&**app as &dyn Any).downcast_ref());
        found.ok_or_else(|| Error::NotFound(off()))
    }

    /// The names of the applications that are on.
    pub(crate) fn app_names(&self) -> impl Iterator<Item = &'static str> {
        self.apps.iter().map(|app| app.name())
    }
}
