use super::Service;
use crate::model::{
    BlockedKey, DatabaseHealth, FailureGroup, Page, PageRequest, RelayState, Timestamp, UnroutedGroup,
};
use crate::outbox::{self, Error, Routed, Routing};

impl Service {
    /// For a page that is read again and again. See [`live`].
    pub(crate) async fn failure_groups(
        &self,
        destination: Option<&str>,
        page: &PageRequest,
    ) -> Result<Page<FailureGroup>, Error> {
        self.walk_failure_groups(destination, page).await.map(live)
    }

    pub(crate) async fn walk_failure_groups(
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

    /// For a page that is read again and again. See [`live`].
    pub(crate) async fn unrouted(&self, page: &PageRequest) -> Result<Page<UnroutedGroup>, Error> {
        self.walk_unrouted(page).await.map(live)
    }

    pub(crate) async fn walk_unrouted(&self, page: &PageRequest) -> Result<Page<UnroutedGroup>, Error> {
        outbox::unrouted(&self.pool, page).await
    }

    pub(crate) async fn route(&self, routing: Routing<'_>) -> Result<Routed, Error> {
        outbox::route_in_order(&self.pool, routing, &self.operator()?).await
    }

    pub(crate) async fn discard_unrouted(
        &self,
        event_type: &str,
        last_seen: Option<Timestamp>,
        reason: &str,
    ) -> Result<u64, Error> {
        let by = self.operator()?.because(reason);
        outbox::discard_unrouted_up_to(&self.pool, event_type, last_seen, &by).await
    }

    pub(crate) async fn relays(&self) -> Result<Vec<RelayState>, Error> {
        outbox::relays(&self.pool).await
    }

    pub(crate) async fn database_health(&self) -> Result<DatabaseHealth, Error> {
        outbox::database_health(&self.pool).await
    }
}

/// Cuts a ranking's cursor down to its rank, so that the next page is read afresh each time, and alone.
fn live<T>(mut page: Page<T>) -> Page<T> {
    if let Some(cursor) = &mut page.next_cursor {
        cursor.truncate(cursor.find('.').unwrap_or(cursor.len()));
    }
    page
}
