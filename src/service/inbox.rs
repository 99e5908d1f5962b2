use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::timeout;

use super::{RemoteInbox, Service};
use crate::inbox;
use crate::model::{InboxSite, InboxStatus, Page, PageRequest, ParkedId, ParkedRecord, Retried, Role};
use crate::outbox::{self, Actor, Error};

impl Service {
    /// The state of this database's inbox, and of those that are services of their own.
    pub(crate) async fn inboxes(&self) -> Result<Vec<InboxStatus>, Error> {
        let mut sites = vec![self.local_inbox().await?];
        sites.extend(join_all(self.remote_inboxes().into_iter().map(remote_status)).await);
        Ok(sites)
    }

    /// The same, with `None` for each that fails or takes longer than `limit`.
    pub(super) async fn inboxes_within(&self, limit: Duration) -> Vec<Option<InboxStatus>> {
        let mut remotes = Vec::new();
        for remote in self.remote_inboxes() {
            remotes.push(timeout(limit, remote_status(remote)));
        }
        let (local, remotes) = tokio::join!(timeout(limit, self.local_inbox()), join_all(remotes));
        [local.ok().and_then(Result::ok)].into_iter().chain(remotes.into_iter().map(Result::ok)).collect()
    }

    async fn local_inbox(&self) -> Result<InboxStatus, Error> {
        let (parked, stalls) = (inbox::parked_count(&self.pool).await?, inbox::stalls(&self.pool).await?);
        Ok(InboxStatus { site: InboxSite::Local, parked: Some(parked), error: None, stalls })
    }

    /// Newest first.
    pub(crate) async fn parked_records(
        &self,
        site: InboxSite,
        page: &PageRequest,
    ) -> Result<Page<ParkedRecord>, Error> {
        let mut page = match self.remote(site)? {
            Some(remote) => remote.parked(page).await?,
            None => inbox::parked(&self.pool, page).await?,
        };
        for record in &mut page.items {
            record.is_value_cut &= self.caller.sees_data;
            self.hide(record.key.iter_mut().chain([&mut record.value_preview, &mut record.error]));
        }
        Ok(page)
    }

    /// Has the record's consumer try it again, and waits a few seconds for the outcome.
    pub(crate) async fn retry_parked(&self, site: InboxSite, id: ParkedId) -> Result<Retried, Error> {
        self.require(Role::Operator)?;
        let by = self.actor();
        let mut retried = match self.remote(site)? {
            Some(remote) => {
                let retried = remote.retry(id, &self.caller.name).await?;
                self.audit_remote(&by, "record.retry", site, id).await?;
                retried
            }
            None => inbox::retry(&self.pool, id, &by).await?,
        };
        if let Retried::Parked { error } = &mut retried {
            self.hide([error]);
        }
        Ok(retried)
    }

    pub(crate) async fn discard_parked(
        &self,
        site: InboxSite,
        id: ParkedId,
        reason: &str,
    ) -> Result<(), Error> {
        self.require(Role::Operator)?;
        let by = self.actor();
        match self.remote(site)? {
            Some(remote) => {
                remote.discard(id, &self.caller.name, reason).await?;
                self.audit_remote(&by.because(reason), "record.discard", site, id).await
            }
            None => inbox::discard(&self.pool, id, &by, reason).await,
        }
    }

    fn remote_inboxes(&self) -> Vec<&dyn RemoteInbox> {
        self.apps.iter().filter_map(|app| app.remote_inbox()).collect()
    }

    fn remote(&self, site: InboxSite) -> Result<Option<&dyn RemoteInbox>, Error> {
        match self.remote_inboxes().into_iter().find(|remote| remote.site() == site) {
            None if site != InboxSite::Local => Err(Error::NotFound(format!(
                "The {} is not a service of its own here, so it has no inbox of its own.",
                site.as_str()
            ))),
            remote => Ok(remote),
        }
    }

    /// The service audits the action in its own transaction. This copy is for the console's audit page.
    async fn audit_remote(
        &self,
        by: &Actor,
        action: &str,
        site: InboxSite,
        id: ParkedId,
    ) -> Result<(), Error> {
        let mut tx = self.pool.begin().await?;
        outbox::audit(&mut tx, by, action, &format!("{} record {id}", site.as_str())).await?;
        Ok(tx.commit().await?)
    }
}

async fn remote_status(remote: &dyn RemoteInbox) -> InboxStatus {
    let (parked, error, stalls) = match remote.state().await {
        Ok((parked, stalls)) => (Some(parked), None, stalls),
        Err(error) => (None, Some(error.to_string()), Vec::new()),
    };
    InboxStatus { site: remote.site(), parked, error, stalls }
}
