use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::alerts::stall::Stall;
use crate::model::Generation;
use crate::outbox::Error;

/// How far the latest run of made-up events has come. There is one run at a time.
#[derive(Clone, Default)]
pub(crate) struct Progress(Arc<Mutex<Option<Generation>>>);

impl Progress {
    pub(super) fn latest(&self) -> Option<Generation> {
        self.lock().clone()
    }

    /// Carries out `run` in the background, which must [`advance`](Self::advance) by `total` in all. Gives false, and
    /// starts nothing, while another is under way.
    pub(crate) fn start(
        &self,
        total: u32,
        run: impl Future<Output = Result<(), Error>> + Send + 'static,
    ) -> bool {
        let mut latest = self.lock();
        if latest.as_ref().is_some_and(|run| run.done < run.total && run.error.is_none()) {
            return false;
        }
        *latest = Some(Generation { done: 0, total, error: None });
        let this = self.clone();
        tokio::spawn(async move {
            if let Err(error) = run.await {
                tracing::warn!(%error, "a demo run stopped");
                let refused = "The database refused a change. The server's log has the reason.";
                let reason = Stall::behind(&error).map_or(refused.to_owned(), |stall| stall.to_string());
                this.update(|run| run.error = Some(reason));
            }
        });
        true
    }

    pub(crate) fn advance(&self, count: u32) {
        self.update(|run| run.done += count);
    }

    fn update(&self, change: impl FnOnce(&mut Generation)) {
        if let Some(run) = self.lock().as_mut() {
            change(run);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Option<Generation>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
