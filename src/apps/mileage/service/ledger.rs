use std::slice::from_mut;

use crate::apps::mileage::ledger::{
    self, Expired, History, Imported, LedgerError, MAX_ID_CHARS, Operation, Posted, Posting, check_name,
};
use crate::apps::mileage::members;
use crate::apps::mileage::model::{Earning, LedgerEntry, MemberId, Mileage, MileageTotals, Unearned};
use crate::format;
use crate::model::{EventId, Page, PageRequest, Role};
use crate::outbox::{self, Error};
use crate::service::Service;

impl Service {
    /// The statement of a member of ours, or of another system's who has an account.
    pub(crate) async fn mileage(&self, member: &str, page: &PageRequest) -> Result<Mileage, Error> {
        self.find_holder(member).await?;
        let mut statement = ledger::statement(&self.pool, member, page).await?.unwrap_or_default();
        self.present(&mut statement.entries).await?;
        Ok(statement)
    }

    /// Every member's entries, newest first.
    pub(crate) async fn journal(&self, page: &PageRequest) -> Result<Page<LedgerEntry>, Error> {
        self.mileage_app()?;
        let mut page = ledger::journal(&self.pool, page).await?;
        self.present(&mut page.items).await?;
        Ok(page)
    }

    pub(crate) async fn ledger_entry(&self, id: i64) -> Result<LedgerEntry, Error> {
        self.mileage_app()?;
        let mut entry = ledger::entry(&self.pool, id).await?;
        self.present(from_mut(&mut entry)).await?;
        Ok(entry)
    }

    pub(crate) async fn mileage_totals(&self) -> Result<MileageTotals, Error> {
        self.mileage_app()?;
        Ok(ledger::totals(&self.pool).await?)
    }

    /// The events that earned nothing, latest first.
    pub(crate) async fn unearned(&self, page: &PageRequest) -> Result<Page<Unearned>, Error> {
        self.mileage_app()?;
        ledger::unearned(&self.pool, page).await
    }

    /// What the ledger made of an event, if it has had it.
    pub(crate) async fn earning(&self, event: EventId) -> Result<Option<Earning>, Error> {
        self.mileage_app()?;
        let mut earning = ledger::effect_of(&self.pool, event).await?;
        if let Some(Earning::Entry(entry)) = &mut earning {
            self.present(from_mut(&mut **entry)).await?;
        }
        Ok(earning)
    }

    /// Spends, adjusts or reverses, once for each idempotency key. Only a spend needs no reason.
    pub(crate) async fn post_entry(
        &self,
        member: &str,
        operation: Operation,
        idempotency_key: &str,
        reason: &str,
    ) -> Result<Posted, LedgerError> {
        self.require(Role::Operator)?;
        let _turn = ledger::turn(&self.pool, Some(member)).await?;
        self.find_holder(member).await?;
        check_name("The idempotency key", idempotency_key, MAX_ID_CHARS).map_err(Error::Invalid)?;
        let reason = Some(reason.trim()).filter(|reason| !reason.is_empty());
        match reason {
            Some(reason) => check_name("The reason", reason, 500).map_err(Error::Invalid)?,
            None if matches!(operation, Operation::Spend { .. }) => {}
            None => {
                return Err(Error::Invalid("Give a reason, which stays with the entry.".to_owned()).into());
            }
        }

        let business_key = &format!("request:{idempotency_key}");
        let mut tx = ledger::begin(&self.pool).await?;
        let posting = Posting { member, business_key, operation, reason, actor: &self.caller.name };
        let mut posted = ledger::post(&mut tx, &posting).await?;
        if let Posted { entry, is_repeat: false, .. } = &posted {
            let action = format!("mileage.{}", entry.kind.as_str());
            let target = format!("entry {}, of {}", entry.id, format::points(entry.points));
            outbox::audit(&mut tx, &self.actor().because(reason.unwrap_or_default()), &action, &target)
                .await?;
        }
        tx.commit().await?;
        self.present(from_mut(&mut posted.entry)).await?;
        Ok(posted)
    }

    pub(crate) async fn reverse_entry(
        &self,
        id: i64,
        idempotency_key: &str,
        reason: &str,
    ) -> Result<Posted, LedgerError> {
        self.require(Role::Operator)?;
        let member = self.ledger_entry(id).await?.member_id;
        self.post_entry(&member, Operation::Reverse { entry: id }, idempotency_key, reason).await
    }

    /// Expires a batch of the points that are due, without waiting for the background work to.
    pub(crate) async fn expire_points(&self) -> Result<Expired, Error> {
        self.require(Role::Operator)?;
        self.mileage_app()?;
        let _turn = ledger::turn(&self.pool, None).await?;
        let mut tx = ledger::begin(&self.pool).await?;
        let expired = ledger::expire_due(&mut tx).await?;
        if expired.points > 0 {
            outbox::audit(&mut tx, &self.actor(), "mileage.expiry", &format::points(expired.points)).await?;
        }
        tx.commit().await?;
        Ok(expired)
    }

    pub(crate) async fn import_history(&self, history: History, is_preview: bool) -> Result<Imported, Error> {
        self.may_govern_mileage()?;
        history.import(&self.pool, is_preview, &self.actor()).await
    }

    /// Refuses an id that neither an account nor a member of ours has.
    async fn find_holder(&self, member: &str) -> Result<(), Error> {
        self.mileage_app()?;
        let own_id = MemberId::of_account(member);
        // Another system's id may be an email address, so asking for one is a search of personal data.
        if own_id.is_none() {
            self.require_data()?;
        }
        let unknown = || Error::NotFound(format!("There is no member {member:?} in the ledger."));
        check_name("", member, MAX_ID_CHARS).map_err(|_| unknown())?;
        if !ledger::has_account(&self.pool, member).await? {
            members::find(&self.pool, own_id.ok_or_else(unknown)?).await?;
        }
        Ok(())
    }

    /// Marks the entries whose id no member has yet, and hides what the caller may not see.
    async fn present(&self, entries: &mut [LedgerEntry]) -> Result<(), Error> {
        let ids: Vec<_> = entries.iter().filter_map(|entry| MemberId::of_account(&entry.member_id)).collect();
        let unassigned = members::unassigned(&self.pool, &ids).await?;
        for entry in entries {
            let own_id = MemberId::of_account(&entry.member_id);
            entry.is_unclaimed = own_id.is_some_and(|id| unassigned.contains(&id));
            let foreign_id = own_id.is_none().then_some(&mut entry.member_id);
            self.hide(foreign_id.into_iter().chain([&mut entry.business_key]).chain(&mut entry.reason));
        }
        Ok(())
    }
}
