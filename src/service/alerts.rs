use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::timeout;

use super::Service;
use crate::alerts::{self, Alerts, AppsReading};
use crate::model::{AlertChannel, AlertTest, Incident, Page, PageRequest, Role};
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
        let mut states = self.alerts().channel_states(&self.pool).await?;
        for state in &mut states {
            state.last_error = state.last_error.take().or_else(|| self.left_out(&state.name));
        }
        Ok(states)
    }

    /// Sends a test message to every channel, and gives each one's answer.
    pub(crate) async fn test_alerts(&self) -> Result<Vec<AlertTest>, Error> {
        self.require(Role::Operator)?;
        let mut tests = self.alerts().test(&self.pool, &self.actor()).await?;
        for test in &mut tests {
            test.error = test.error.take().or_else(|| self.left_out(&test.channel));
        }
        Ok(tests)
    }

    fn alerts(&self) -> Arc<Alerts> {
        self.alerts.borrow().clone()
    }

    fn left_out(&self, channel: &str) -> Option<String> {
        self.alerts().channels.iter().find(|other| other.name == channel)?.left_out()
    }

    /// What the alert rules need to know of the inboxes and the applications. What fails or is slow to read counts as
    /// unknown.
    pub(crate) async fn apps_reading(&self) -> AppsReading {
        let conditions = join_all(self.apps.iter().map(|app| timeout(APPS_LIMIT, app.conditions(self))));
        let (sites, conditions) = tokio::join!(self.inboxes_within(APPS_LIMIT), conditions);
        let parked: Option<i64> = sites.iter().map(|site| site.as_ref()?.parked).sum();
        let stalls: Vec<_> = sites.into_iter().flatten().flat_map(|site| site.stalls).collect();
        // A site that does not answer must not hide another's stall.
        let stalls = (parked.is_some() || !stalls.is_empty()).then_some(stalls);
        AppsReading {
            parked,
            stalls,
            conditions: conditions.into_iter().flatten().flatten().flatten().collect(),
        }
    }
}
