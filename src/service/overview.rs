use std::time::{Duration, Instant};

use super::Service;
use crate::model::Overview;
use crate::outbox::{self, Error};

const MAX_AGE: Duration = Duration::from_millis(250);
/// Bounds a read from a database that falls silent, which would hold up every viewer.
const READ_LIMIT: Duration = Duration::from_secs(10);

pub(super) struct Reading {
    at: Instant,
    /// `None` if the database could not be reached.
    overview: Option<Overview>,
}

impl Service {
    /// The outbox as it was at most 250 ms ago. All viewers share one read.
    pub(crate) async fn overview(&self) -> Result<Overview, Error> {
        self.overview_within(MAX_AGE).await
    }

    /// The outbox with everything that committed before this call. Callers who wait together share one read.
    pub(crate) async fn current_overview(&self) -> Result<Overview, Error> {
        self.overview_within(Duration::ZERO).await
    }

    async fn overview_within(&self, max_age: Duration) -> Result<Overview, Error> {
        let asked_at = Instant::now();
        let mut latest = self.latest_reading.lock().await;
        let reading = match &mut *latest {
            Some(reading) if reading.at + max_age > asked_at => reading,
            stale => stale.insert(self.read().await?),
        };
        let mut overview = reading.overview.clone().ok_or(Error::Database(sqlx::Error::PoolTimedOut))?;
        self.hide(
            overview
                .destinations
                .iter_mut()
                .flat_map(|state| &mut state.outage)
                .map(|outage| &mut outage.error),
        );
        Ok(overview)
    }

    async fn read(&self) -> Result<Reading, Error> {
        let began_at = Instant::now();
        match tokio::time::timeout(READ_LIMIT, outbox::overview(&self.pool)).await {
            Ok(Ok(overview)) => Ok(Reading { at: began_at, overview: Some(overview) }),
            Ok(Err(error)) if !error.is_unavailable() => Err(error),
            // An outage is dated by its end, so that those who queued meanwhile do not each wait in turn.
            _ => Ok(Reading { at: Instant::now(), overview: None }),
        }
    }
}
