//! Keeping a caller to their tenant or their destinations. What lies outside is told as if it did not exist.

use super::Service;
use crate::model::{DeliveryId, DestinationState, Overview, Stats};
use crate::outbox::{self, Error};

impl Service {
    pub(crate) fn is_limited(&self) -> bool {
        self.caller.scope.is_limited()
    }

    pub(crate) fn require_unlimited(&self) -> Result<(), Error> {
        match self.is_limited() {
            true => {
                Err(Error::Forbidden(format!("You have access only to the deliveries{}.", self.caller.scope)))
            }
            false => Ok(()),
        }
    }

    pub(super) async fn within_scope(&self, ids: &[DeliveryId]) -> Result<Vec<DeliveryId>, Error> {
        if self.is_limited() {
            outbox::ids_within(&self.pool, ids, &self.caller.scope).await
        } else {
            Ok(ids.to_vec())
        }
    }

    pub(super) async fn require_delivery(&self, id: DeliveryId) -> Result<(), Error> {
        self.within_scope(&[id]).await?.pop().map(drop).ok_or_else(|| Error::no_delivery(id))
    }

    pub(super) async fn require_destination(&self, name: &str) -> Result<(), Error> {
        if self.is_limited() { self.destination(name).await.map(drop) } else { Ok(()) }
    }

    pub(super) async fn limit_overview(&self, whole: Overview) -> Result<Overview, Error> {
        if !self.is_limited() {
            return Ok(whole);
        }
        let overview = self.narrowed(whole);
        let names: Vec<_> = overview.destinations.iter().map(|state| state.name.as_str()).collect();
        let throughput = outbox::throughput_of(&self.pool, &names).await?;
        Ok(Overview { throughput, ..overview })
    }

    /// A limited caller's part of an overview, without its chart.
    pub(super) fn narrowed(&self, whole: Overview) -> Overview {
        let mut destinations = whole.destinations;
        destinations.retain(|state| self.caller.scope.covers(state));
        let total = |count: fn(&DestinationState) -> i64| destinations.iter().map(count).sum();
        Overview {
            now: whole.now,
            retention_secs: whole.retention_secs,
            stats: Stats {
                pending: total(|state| state.pending),
                success: total(|state| state.success),
                failed: total(|state| state.failed),
                discarded: total(|state| state.discarded),
                unrouted: 0,
            },
            oldest_pending_at: destinations.iter().filter_map(|state| state.oldest_pending_at).min(),
            differences: 0,
            complaints: Vec::new(),
            broken_captures: Vec::new(),
            has_routing_backlog: whole.has_routing_backlog,
            throughput: Vec::new(),
            destinations,
        }
    }
}
