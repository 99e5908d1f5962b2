use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Service;
use super::shared::{Freshness, Reading, Shared};
use crate::model::{Delivery, DeliveryFilter, InboxStatus, Overview, PageRequest, Status};
use crate::outbox::{self, Error};

const MAX_AGE: Duration = Duration::from_millis(250);

/// Counting this many unfinished deliveries takes long enough to notice. The counts are then read again before a
/// viewer needs them, after a rest of this many times what the last read took.
const LARGE_BACKLOG: i64 = 50_000;
const REST_FACTOR: u32 = 50;
const SHORTEST_REST: Duration = Duration::from_millis(600);
const LONGEST_REST: Duration = Duration::from_secs(4);
/// How long a viewer goes on with the old counts while the new ones are read.
const READ_TIME: Duration = Duration::from_secs(1);

const LATEST_ROWS: u32 = 5;

#[derive(Default)]
pub(super) struct Readings {
    overview: Shared<Overview>,
    reading_ahead: Arc<tokio::sync::Mutex<()>>,
    latest: Shared<[Vec<Delivery>; 2]>,
    pub inboxes: Shared<Vec<InboxStatus>>,
    freshness: Freshness,
}

impl Service {
    /// The outbox as it was at most 250 ms ago, or up to 5 s under a large backlog. All viewers share one read.
    pub(crate) async fn overview(&self) -> Result<Overview, Error> {
        match self.readings.overview.latest() {
            Some(Reading { at, took, value: Some(Overview { stats, .. }) })
                if stats.pending + stats.failed >= LARGE_BACKLOG =>
            {
                let rest = (took * REST_FACTOR).clamp(SHORTEST_REST, LONGEST_REST);
                self.read_ahead(at, rest);
                self.overview_within(rest + READ_TIME).await
            }
            _ => self.overview_within(MAX_AGE).await,
        }
    }

    /// The outbox with everything that committed before this call. Callers who wait together share one read.
    pub(crate) async fn current_overview(&self) -> Result<Overview, Error> {
        self.overview_within(Duration::ZERO).await
    }

    /// The newest few FAILED deliveries and the newest few of all, as they were at most 250 ms ago.
    pub(crate) async fn latest_deliveries(&self) -> Result<[Vec<Delivery>; 2], Error> {
        let list = async |status| {
            let filter = DeliveryFilter { status, ..DeliveryFilter::default() };
            outbox::deliveries_within(
                &self.pool,
                &filter,
                &PageRequest::first(LATEST_ROWS),
                &self.caller.scope,
            )
            .await
        };
        let read = async { Ok([list(Some(Status::Failed)).await?.items, list(None).await?.items]) };
        let mut lists = if self.is_limited() {
            read.await
        } else {
            self.shared(&self.readings.latest, MAX_AGE, read).await
        }?;
        lists.iter_mut().flatten().for_each(|delivery| self.redact(delivery));
        Ok(lists)
    }

    /// Makes the next reading a new one, so that a person sees what they have just done.
    pub(crate) fn forget_readings(&self) {
        self.readings.freshness.forget();
    }

    /// The value as it was at most `max_age` ago, and after the latest action in the console.
    pub(crate) async fn shared<T: Clone>(
        &self,
        reading: &Shared<T>,
        max_age: Duration,
        read: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        reading.within(self.readings.freshness.limit(max_age), read).await
    }

    async fn overview_within(&self, max_age: Duration) -> Result<Overview, Error> {
        self.require_open()?;
        let mut overview =
            self.shared(&self.readings.overview, max_age, outbox::overview(&self.pool)).await?;
        self.hide(
            overview
                .destinations
                .iter_mut()
                .flat_map(|state| &mut state.outage)
                .map(|outage| &mut outage.error),
        );
        self.limit_overview(overview).await
    }

    fn read_ahead(&self, last_at: Instant, rest: Duration) {
        let Ok(alone) = self.readings.reading_ahead.clone().try_lock_owned() else { return };
        let service = self.clone();
        tokio::spawn(async move {
            tokio::time::sleep_until((last_at + rest).into()).await;
            // The next viewer meets the same error, and reports it.
            service.overview_within(rest).await.ok();
            drop(alone);
        });
    }
}
