use sqlx::PgTransaction;

use crate::apps::mileage::ledger::{self, Forecast, Start};
use crate::apps::mileage::model::{Policy, PolicyDraft};
use crate::model::{Page, PageRequest, Role};
use crate::outbox::{self, Error};
use crate::service::Service;

impl Service {
    /// The latest version of each policy.
    pub(crate) async fn policies(&self, page: &PageRequest) -> Result<Page<Policy>, Error> {
        self.mileage_app()?;
        ledger::policies(&self.pool, page).await
    }

    /// Each policy's version in force and those to come, or else its latest.
    pub(crate) async fn current_versions(&self, page: &PageRequest) -> Result<Page<Policy>, Error> {
        self.mileage_app()?;
        ledger::current_versions(&self.pool, page).await
    }

    pub(crate) async fn policy_versions(&self, id: i64, page: &PageRequest) -> Result<Page<Policy>, Error> {
        self.mileage_app()?;
        ledger::policy_versions(&self.pool, id, page).await
    }

    /// Saves a new policy, or the next version of policy `id`.
    pub(crate) async fn save_policy(&self, id: Option<i64>, draft: &PolicyDraft) -> Result<Policy, Error> {
        self.may_govern_mileage()?;
        let _turn = ledger::turn(&self.pool, None).await?;
        let mut tx = ledger::begin(&self.pool).await?;
        let policy =
            ledger::save_policy(&mut tx, id, draft, Start::NotBeforeTheLast, &self.caller.name).await?;
        self.commit_policy(tx, "policy.save", policy).await
    }

    /// Works out what a draft would pay, from now unless it names a start, and saves it if that is agreed to.
    /// Gives whether it did.
    pub(crate) async fn propose_policy(
        &self,
        id: Option<i64>,
        draft: &PolicyDraft,
        agrees: impl FnOnce(&Forecast) -> bool,
    ) -> Result<(Forecast, bool), Error> {
        self.may_govern_mileage()?;
        let _turn = ledger::turn(&self.pool, None).await?;
        let mut tx = ledger::begin(&self.pool).await?;
        let policy = ledger::save_policy(&mut tx, id, draft, Start::Now, &self.caller.name).await?;
        let forecast = ledger::forecast(&mut tx, policy, draft.in_force_from.is_some()).await?;
        let is_agreed = agrees(&forecast);
        if is_agreed {
            self.commit_policy(tx, "policy.save", forecast.saved.clone()).await?;
        } else {
            tx.rollback().await?;
        }
        Ok((forecast, is_agreed))
    }

    pub(crate) async fn end_policy(&self, id: i64) -> Result<Policy, Error> {
        self.may_govern_mileage()?;
        let _turn = ledger::turn(&self.pool, None).await?;
        let mut tx = ledger::begin(&self.pool).await?;
        let policy = ledger::end_policy(&mut tx, id, &self.caller.name).await?;
        self.commit_policy(tx, "policy.end", policy).await
    }

    /// Policies and imports decide the points of all members at once.
    pub(crate) fn may_govern_mileage(&self) -> Result<(), Error> {
        self.require(Role::Admin)?;
        self.mileage_app().map(drop)
    }

    async fn commit_policy(
        &self,
        mut tx: PgTransaction<'_>,
        action: &str,
        policy: Policy,
    ) -> Result<Policy, Error> {
        let target = format!("policy {}, version {}, for {}", policy.id, policy.version, policy.event_type);
        outbox::audit(&mut tx, &self.actor(), action, &target).await?;
        tx.commit().await?;
        Ok(policy)
    }
}
