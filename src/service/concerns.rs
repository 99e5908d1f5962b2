//! What needs a person besides the deliveries.

use std::time::Duration;

use futures_util::future::join_all;

use super::Service;
use crate::model::Concerns;

const MAX_AGE: Duration = Duration::from_secs(1);
/// The overview must not wait long for a service that hangs, or for a table that is locked.
const READ_LIMIT: Duration = Duration::from_millis(500);

impl Service {
    /// Leaves out what cannot be read just now. All viewers share one read.
    pub(crate) async fn concerns(&self) -> Concerns {
        if self.is_limited() {
            return Concerns::default();
        }
        let read = async { Ok(self.inboxes_within(READ_LIMIT).await.into_iter().flatten().collect()) };
        let notes = join_all(self.apps.iter().map(|app| app.notes(self)));
        let (inboxes, notes) = tokio::join!(self.shared(&self.readings.inboxes, MAX_AGE, read), notes);
        let inboxes = inboxes.unwrap_or_default();
        Concerns {
            parked: inboxes.iter().filter_map(|inbox| inbox.parked).sum(),
            is_inbox_stalled: inboxes.iter().any(|inbox| !inbox.stalls.is_empty()),
            notes: notes.concat(),
        }
    }
}
