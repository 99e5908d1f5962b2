use super::Service;
use crate::apps::directory::Remote;
use crate::inbox;
use crate::model::{InboxSite, InboxStatus, Page, PageRequest, ParkedId, ParkedRecord, Retried, Role};
use crate::outbox::{self, Actor, Error};

impl Service {
    /// Counts the parked records of this database, and of the directory's if it is a service of its own.
    pub(crate) async fn inboxes(&self) -> Result<Vec<InboxStatus>, Error> {
        let parked = Some(inbox::parked_count(&self.pool).await?);
        let mut sites = vec![InboxStatus { site: InboxSite::Local, parked, error: None }];
        if let Some(remote) = &self.remote_directory {
            let parked = remote.parked_count().await;
            let error = parked.as_ref().err().map(Error::to_string);
            sites.push(InboxStatus { site: InboxSite::Directory, parked: parked.ok(), error });
        }
        Ok(sites)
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
                self.audit_remote(&by, "record.retry", id).await?;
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
                self.audit_remote(&by.because(reason), "record.discard", id).await
            }
            None => inbox::discard(&self.pool, id, &by, reason).await,
        }
    }

    fn remote(&self, site: InboxSite) -> Result<Option<&Remote>, Error> {
        match (site, &self.remote_directory) {
            (InboxSite::Local, _) => Ok(None),
            (InboxSite::Directory, Some(remote)) => Ok(Some(remote)),
            (InboxSite::Directory, None) => Err(Error::NotFound(
                "The directory is not a service of its own here, so it has no inbox of its own.".to_owned(),
            )),
        }
    }

    /// The directory audits the action in its own transaction. This copy is for the console's audit page.
    async fn audit_remote(&self, by: &Actor, action: &str, id: ParkedId) -> Result<(), Error> {
        let mut tx = self.pool.begin().await?;
        outbox::audit(&mut tx, by, action, &format!("directory record {id}")).await?;
        Ok(tx.commit().await?)
    }
}
