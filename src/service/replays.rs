use super::Service;
use crate::model::{Page, PageRequest, Replay, ReplayId, ReplayPreview, ReplayRequest};
use crate::outbox::{self, Error};

impl Service {
    pub(crate) async fn preview_replay(&self, request: &ReplayRequest) -> Result<ReplayPreview, Error> {
        self.operator().and_then(|_| self.check_filter(&request.filter))?;
        outbox::preview_replay(&self.pool, request).await
    }

    pub(crate) async fn start_replay(&self, request: &ReplayRequest) -> Result<Replay, Error> {
        self.check_filter(&request.filter)?;
        outbox::start_replay(&self.pool, request, &self.operator()?).await
    }

    pub(crate) async fn cancel_replay(&self, id: ReplayId) -> Result<Replay, Error> {
        outbox::cancel_replay(&self.pool, id, &self.operator()?).await
    }

    pub(crate) async fn resume_replay(&self, id: ReplayId) -> Result<Replay, Error> {
        outbox::resume_replay(&self.pool, id, &self.operator()?).await
    }

    pub(crate) async fn replay(&self, id: ReplayId) -> Result<Replay, Error> {
        let mut replay = outbox::replay(&self.pool, id).await?;
        self.hide(&mut replay.reason);
        Ok(replay)
    }

    pub(crate) async fn replays(&self, page: &PageRequest) -> Result<Page<Replay>, Error> {
        let mut page = outbox::replays(&self.pool, page).await?;
        self.hide(page.items.iter_mut().flat_map(|replay| &mut replay.reason));
        Ok(page)
    }
}
