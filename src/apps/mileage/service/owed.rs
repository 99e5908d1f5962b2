use std::time::Duration;

use crate::apps::mileage::ledger;
use crate::apps::mileage::model::Owed;
use crate::outbox::Error;
use crate::service::Service;

const MAX_AGE: Duration = Duration::from_millis(600);
const READ_LIMIT: Duration = Duration::from_secs(2);

impl Service {
    /// The credits still to come, or `None` while the ledger cannot be read. All viewers share one read.
    pub(crate) async fn owed(&self) -> Result<Option<Owed>, Error> {
        let app = self.mileage_app()?;
        let destinations = self.overview().await?.destinations;
        if !destinations.iter().any(|to| to.name == ledger::DESTINATION && to.pending + to.failed > 0) {
            return Ok(Some(Owed { members: 0, points: 0, is_exact: true }));
        }
        let read = async {
            let Ok(owed) = tokio::time::timeout(READ_LIMIT, ledger::owed(&self.pool)).await else {
                return Ok(None);
            };
            Ok(owed.inspect_err(|error| tracing::warn!(%error, "cannot read what is owed")).ok())
        };
        self.shared(&app.owed, MAX_AGE, read).await
    }
}
