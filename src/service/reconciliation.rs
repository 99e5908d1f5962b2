use super::Service;
use crate::model::{CheckState, Difference, DifferenceId, Page, PageRequest, Reconciliation, RepairPreview};
use crate::outbox::{self, Error};
use crate::reconcile;

impl Service {
    /// Runs the checks now.
    pub(crate) async fn reconcile(&self) -> Result<Reconciliation, Error> {
        let by = self.operator()?;
        let mut tx = self.pool.begin().await?;
        outbox::audit(&mut tx, &by, "reconciliation.run", "all checks").await?;
        tx.commit().await?;
        let mut found = self.reconciler().run().await?;
        self.hide(found.differences.iter_mut().flat_map(texts));
        self.hide(found.checks.iter_mut().flat_map(|check| &mut check.error));
        Ok(found)
    }

    pub(crate) async fn checks(&self) -> Result<Vec<CheckState>, Error> {
        let mut checks = reconcile::checks(&self.pool).await?;
        self.hide(checks.iter_mut().flat_map(|check| &mut check.error));
        Ok(checks)
    }

    pub(crate) async fn differences(
        &self,
        check: Option<&str>,
        page: &PageRequest,
    ) -> Result<Page<Difference>, Error> {
        let mut page = reconcile::differences(&self.pool, check, page).await?;
        self.hide(page.items.iter_mut().flat_map(texts));
        Ok(page)
    }

    pub(crate) async fn repair(&self, id: DifferenceId) -> Result<Difference, Error> {
        let mut difference = self.reconciler().repair(id, &self.operator()?).await?;
        self.hide(texts(&mut difference));
        Ok(difference)
    }

    pub(crate) async fn preview_repairs(&self, check: Option<&str>) -> Result<RepairPreview, Error> {
        reconcile::preview_repairs(&self.pool, check).await
    }

    /// Has open differences repaired in the background, and gives their number.
    pub(crate) async fn request_repairs(
        &self,
        check: Option<&str>,
        up_to: DifferenceId,
    ) -> Result<u64, Error> {
        reconcile::request_repairs(&self.pool, check, up_to, &self.operator()?).await
    }
}

/// A subject is often somebody's id, and a check may write anything in the rest.
fn texts(difference: &mut Difference) -> impl Iterator<Item = &mut String> {
    let Difference { subject, problem, repair, error, .. } = difference;
    [subject, problem, repair].into_iter().chain(error)
}
