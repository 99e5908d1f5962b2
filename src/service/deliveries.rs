use super::Service;
use crate::model::{
    Delivery, DeliveryDetail, DeliveryFilter, DeliveryId, Page, PageRequest, Role, RoutedPage, Status,
};
use crate::outbox::{self, Actor, Error};

impl Service {
    /// Refuses a limit or a cursor that no list of deliveries takes.
    pub(crate) fn check_page(&self, page: &PageRequest) -> Result<(), Error> {
        outbox::Keyset::new(page).map(drop)
    }

    pub(crate) async fn deliveries(
        &self,
        filter: &DeliveryFilter,
        page: &PageRequest,
    ) -> Result<Page<Delivery>, Error> {
        self.check_filter(filter)?;
        let mut page = outbox::deliveries_within(&self.pool, filter, page, &self.caller.scope).await?;
        page.items.iter_mut().for_each(|delivery| self.redact(delivery));
        Ok(page)
    }

    /// The same, with whether it may lack some. A delivery that is still to be routed is PENDING.
    pub(crate) async fn routed_deliveries(
        &self,
        filter: &DeliveryFilter,
        page: &PageRequest,
    ) -> Result<RoutedPage<Delivery>, Error> {
        let mut page = self.routed(self.deliveries(filter, page)).await?;
        page.has_routing_backlog &= filter.status.is_none_or(|status| status == Status::Pending);
        Ok(page)
    }

    /// Reads a list, and adds whether events that were committed before may be missing from it.
    pub(crate) async fn routed<T>(
        &self,
        list: impl Future<Output = Result<Page<T>, Error>>,
    ) -> Result<RoutedPage<T>, Error> {
        let has_routing_backlog = !outbox::route_briefly(&self.pool).await?;
        let Page { items, next_cursor } = list.await?;
        Ok(RoutedPage { items, next_cursor, has_routing_backlog })
    }

    pub(crate) async fn deliveries_by_id(&self, ids: &[DeliveryId]) -> Result<Vec<Delivery>, Error> {
        let mut deliveries = outbox::deliveries_by_id(&self.pool, &self.within_scope(ids).await?).await?;
        deliveries.iter_mut().for_each(|delivery| self.redact(delivery));
        Ok(deliveries)
    }

    pub(crate) async fn delivery(&self, id: DeliveryId) -> Result<DeliveryDetail, Error> {
        self.require_delivery(id).await?;
        let mut detail = outbox::delivery(&self.pool, id).await?;
        self.add_bodies(&mut detail).await?;
        self.complete_timeline(&mut detail).await;
        self.redact(&mut detail.delivery);
        self.hide(detail.headers.values_mut().chain([&mut detail.payload]).chain(&mut detail.discard_reason));
        self.hide(detail.attempts.iter_mut().flat_map(|attempt| &mut attempt.error));
        self.hide(
            detail.amendments.iter_mut().flat_map(|amended| [&mut amended.payload, &mut amended.reason]),
        );
        Ok(detail)
    }

    pub(crate) async fn retry(&self, id: DeliveryId) -> Result<(), Error> {
        let by = self.operator()?;
        self.require_delivery(id).await?;
        outbox::retry(&self.pool, id, &by).await
    }

    pub(crate) async fn amend(&self, id: DeliveryId, payload: &str, reason: &str) -> Result<(), Error> {
        outbox::amend(&self.pool, id, payload, &self.operator()?.because(reason)).await
    }

    pub(crate) async fn discard(&self, id: DeliveryId, reason: &str) -> Result<(), Error> {
        outbox::discard(&self.pool, id, &self.operator()?.because(reason)).await
    }

    pub(crate) async fn pause(&self, destination: &str) -> Result<(), Error> {
        outbox::pause(&self.pool, destination, &self.operator()?).await
    }

    pub(crate) async fn resume(&self, destination: &str) -> Result<(), Error> {
        outbox::resume(&self.pool, destination, &self.operator()?).await
    }

    pub(crate) async fn retire(&self, destination: &str) -> Result<(), Error> {
        outbox::retire(&self.pool, destination, &self.operator()?).await
    }

    /// The caller as the audit log names them, if they are an operator.
    pub(super) fn operator(&self) -> Result<Actor, Error> {
        self.require(Role::Operator).map(|()| self.actor())
    }

    /// Whether a search matches would give away what the caller may not see.
    pub(super) fn check_filter(&self, filter: &DeliveryFilter) -> Result<(), Error> {
        let reads_data = filter.key.is_some() || filter.error.is_some() || filter.payload.is_some();
        if reads_data { self.require_data() } else { Ok(()) }
    }

    /// A key is often somebody's id or address, and an error may quote the payload.
    pub(crate) fn redact(&self, delivery: &mut Delivery) {
        delivery.is_payload_cut &= self.caller.sees_data;
        self.hide(
            delivery.key.iter_mut().chain(&mut delivery.last_error).chain([&mut delivery.payload_preview]),
        );
    }
}
