use std::time::Duration;

use tokio::time::timeout;

use super::Service;
use crate::alerts::{self, AppsReading, HrReading};
use crate::model::{AlertChannel, AlertTest, HrStatus, ImportStatus, Incident, Page, PageRequest, Role};
use crate::outbox::Error;

const APPS_LIMIT: Duration = Duration::from_secs(2);

impl Service {
    /// Lists incidents, newest first: the open ones, the resolved ones, or both.
    pub(crate) async fn incidents(
        &self,
        is_open: Option<bool>,
        page: &PageRequest,
    ) -> Result<Page<Incident>, Error> {
        alerts::incidents(&self.pool, is_open, page).await
    }

    pub(crate) async fn open_incidents(&self) -> Result<i64, Error> {
        alerts::open_incidents(&self.pool).await
    }

    /// The channels in this instance's configuration.
    pub(crate) async fn alert_channels(&self) -> Result<Vec<AlertChannel>, Error> {
        self.alerts.channel_states(&self.pool).await
    }

    /// Sends a test message to every channel, and gives each one's answer.
    pub(crate) async fn test_alerts(&self) -> Result<Vec<AlertTest>, Error> {
        self.require(Role::Operator)?;
        self.alerts.test(&self.pool, &self.actor()).await
    }

    /// What the alert rules need to know of the applications. What fails or is slow to read counts as unknown.
    pub(crate) async fn apps_reading(&self) -> AppsReading {
        let (parked, hr) =
            tokio::join!(timeout(APPS_LIMIT, self.parked()), timeout(APPS_LIMIT, self.hr_reading()));
        AppsReading { parked: parked.ok().flatten(), hr: hr.ok().flatten() }
    }

    async fn parked(&self) -> Option<i64> {
        self.inboxes().await.ok()?.iter().map(|inbox| inbox.parked).sum()
    }

    async fn hr_reading(&self) -> Option<HrReading> {
        let HrStatus { latest, held, schedule } = self.hr_status().await.ok()?;
        Some(HrReading {
            has_failed: latest.is_some_and(|import| import.status == ImportStatus::Failed),
            held_removals: held.map(|import| import.counts.removed.into()),
            overdue_since: schedule.filter(|schedule| schedule.is_overdue).map(|schedule| schedule.due_at),
        })
    }
}
