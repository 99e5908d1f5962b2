//! One destination, and which events it got, will get or turned down.

use super::Service;
use crate::definitions::read_start;
use crate::model::{
    Backfill, BackfillRequest, CapturedTable, DestinationState, EventDetail, EventId, LeftOut, Overview,
    PageRequest, PastEvents, Role, SkippedEvent, Throughput,
};
use crate::outbox::{self, Error};

impl Service {
    /// As the overview has it, or as it is now if that does not know it yet.
    pub(crate) async fn destination(&self, name: &str) -> Result<DestinationState, Error> {
        match find(self.overview().await?, name) {
            Err(_) => self.current_destination(name).await,
            found => found,
        }
    }

    pub(crate) async fn current_destination(&self, name: &str) -> Result<DestinationState, Error> {
        find(self.current_overview().await?, name)
    }

    pub(crate) async fn history(&self, name: &str) -> Result<Vec<Throughput>, Error> {
        self.require_destination(name).await?;
        outbox::history(&self.pool, name).await
    }

    /// What a backfill would find. `from` is a time, or `earliest`, and stands in for the request's own.
    pub(crate) async fn past_events(
        &self,
        name: &str,
        from: &str,
        request: BackfillRequest,
    ) -> Result<PastEvents, Error> {
        self.require(Role::Operator)?;
        let request = starting(from, request)?;
        let DestinationState { types, tenant, .. } = self.current_destination(name).await?;
        outbox::count_past_events(&self.pool, name, (&types, tenant.as_deref()), request).await
    }

    pub(crate) async fn start_backfill(
        &self,
        name: &str,
        from: &str,
        request: BackfillRequest,
    ) -> Result<Backfill, Error> {
        outbox::start_backfill(&self.pool, name, starting(from, request)?, &self.operator()?).await
    }

    pub(crate) async fn left_out_events(&self, name: &str, page: &PageRequest) -> Result<LeftOut, Error> {
        self.require_unlimited()?;
        self.destination(name).await?;
        let mut left_out = outbox::left_out(&self.pool, name, page).await?;
        self.hide(left_out.items.iter_mut().flat_map(|event| &mut event.key));
        Ok(left_out)
    }

    /// The latest five, newest first.
    pub(crate) async fn backfills(&self, name: &str) -> Result<Vec<Backfill>, Error> {
        self.destination(name).await?;
        outbox::backfills(&self.pool, name).await
    }

    pub(crate) async fn captures(&self) -> Result<Vec<CapturedTable>, Error> {
        self.require_unlimited()?;
        outbox::captures(&self.pool).await
    }

    /// Brings the captures' problems up to date, as a server does every few seconds.
    pub(crate) async fn check_captures(&self) -> Result<(), Error> {
        self.require_unlimited()?;
        Ok(outbox::check_captures(&self.pool).await?)
    }

    /// The latest few.
    pub(crate) async fn turned_down(&self, name: &str) -> Result<Vec<SkippedEvent>, Error> {
        self.require_unlimited()?;
        let mut events = outbox::turned_down(&self.pool, name).await?;
        self.hide(events.iter_mut().flat_map(|event| &mut event.key));
        Ok(events)
    }

    pub(crate) async fn event(&self, id: EventId) -> Result<EventDetail, Error> {
        self.require_unlimited()?;
        let mut event = outbox::event(&self.pool, id).await?;
        self.hide(event.headers.values_mut().chain(&mut event.key).chain([&mut event.payload]));
        self.hide(event.destinations.iter_mut().flat_map(|fate| &mut fate.filter));
        Ok(event)
    }
}

fn starting(from: &str, request: BackfillRequest) -> Result<BackfillRequest, Error> {
    Ok(BackfillRequest {
        since: read_start("from", from).map_err(|why| Error::Invalid(why + "."))?,
        ..request
    })
}

fn find(overview: Overview, name: &str) -> Result<DestinationState, Error> {
    overview
        .destinations
        .into_iter()
        .find(|state| state.name == name)
        .ok_or_else(|| Error::no_destination(name))
}
