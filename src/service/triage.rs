use super::Service;
use crate::model::{
    BlockedKey, DatabaseHealth, FailureGroup, Page, PageRequest, RelayState, Role, Throughput, UnroutedGroup,
};
use crate::outbox::{self, Error};

impl Service {
    pub(crate) async fn failure_groups(
        &self,
        destination: Option<&str>,
        page: &PageRequest,
    ) -> Result<Page<FailureGroup>, Error> {
        let mut page = outbox::failure_groups(&self.pool, destination, page).await?;
        self.hide(page.items.iter_mut().flat_map(|group| [&mut group.pattern, &mut group.example]));
        Ok(page)
    }

    pub(crate) async fn blocked_keys(&self, page: &PageRequest) -> Result<Page<BlockedKey>, Error> {
        let mut page = outbox::blocked_keys(&self.pool, page).await?;
        self.hide(page.items.iter_mut().flat_map(|blocked| [&mut blocked.key, &mut blocked.error]));
        Ok(page)
    }

    pub(crate) async fn unrouted(&self, page: &PageRequest) -> Result<Page<UnroutedGroup>, Error> {
        outbox::unrouted(&self.pool, page).await
    }

    pub(crate) async fn route(
        &self,
        event_type: Option<&str>,
        destination: Option<&str>,
    ) -> Result<u64, Error> {
        outbox::route(&self.pool, event_type, destination, &self.operator()?).await
    }

    pub(crate) async fn discard_unrouted(&self, event_type: &str, reason: &str) -> Result<u64, Error> {
        outbox::discard_unrouted(&self.pool, event_type, &self.operator()?.because(reason)).await
    }

    pub(crate) async fn relays(&self) -> Result<Vec<RelayState>, Error> {
        outbox::relays(&self.pool).await
    }

    pub(crate) async fn history(&self, destination: &str) -> Result<Vec<Throughput>, Error> {
        outbox::history(&self.pool, destination).await
    }

    pub(crate) async fn database_health(&self) -> Result<DatabaseHealth, Error> {
        outbox::database_health(&self.pool).await
    }

    pub(crate) async fn erase(&self, key: &str, reason: &str) -> Result<u64, Error> {
        self.require(Role::Admin)?;
        outbox::erase(&self.pool, key, &self.actor().because(reason)).await
    }
}
