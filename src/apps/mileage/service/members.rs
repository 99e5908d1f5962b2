use crate::apps::mileage::ledger;
use crate::apps::mileage::members::{self, SignupError};
use crate::apps::mileage::model::{Member, MemberId, Signup};
use crate::model::{Delivery, DeliveryFilter, Page, PageRequest, Role};
use crate::outbox::{self, Error};
use crate::service::Service;

impl Service {
    pub(crate) async fn sign_up(&self, signup: &Signup) -> Result<MemberId, SignupError> {
        self.require(Role::Operator)?;
        self.mileage_app()?;
        members::sign_up(&self.pool, signup).await
    }

    /// Lists members, newest first, with their balances: all of them, or those whom `text` finds.
    pub(crate) async fn members(&self, text: &str, page: &PageRequest) -> Result<Page<Member>, Error> {
        self.mileage_app()?;
        let mut page = match (text.trim(), MemberId::of_account(text.trim())) {
            ("", _) => members::list(&self.pool, page).await?,
            // Which names and addresses hold a text is personal data. An id is not.
            (_, Some(id)) if !self.caller.sees_data => match members::find(&self.pool, id).await {
                Err(Error::NotFound(_)) => Page { items: Vec::new(), next_cursor: None },
                found => Page { items: vec![found?], next_cursor: None },
            },
            (text, _) => {
                self.require_data()?;
                members::search(&self.pool, text, page).await?
            }
        };
        self.add_balances(&mut page.items).await;
        self.hide(page.items.iter_mut().flat_map(|member| [&mut member.name, &mut member.email]));
        Ok(page)
    }

    pub(crate) async fn member(&self, id: MemberId) -> Result<Member, Error> {
        self.mileage_app()?;
        let mut member = members::find(&self.pool, id).await?;
        self.add_balances(std::slice::from_mut(&mut member)).await;
        self.hide([&mut member.name, &mut member.email]);
        Ok(member)
    }

    /// A member's latest deliveries. Their key is only the member's id, so any viewer may search by it.
    pub(crate) async fn member_deliveries(&self, id: MemberId) -> Result<Vec<Delivery>, Error> {
        let filter = DeliveryFilter { key: Some(members::event_key(id)), ..DeliveryFilter::default() };
        let mut page = outbox::deliveries(&self.pool, &filter, &PageRequest::default()).await?;
        page.items.iter_mut().for_each(|delivery| self.redact(delivery));
        Ok(page.items)
    }

    /// A broken ledger leaves the balances unknown, so that it cannot take the signup page down with it.
    async fn add_balances(&self, members: &mut [Member]) {
        let ids: Vec<_> = members.iter().map(|member| member.id).collect();
        match ledger::balances(&self.pool, &ids).await {
            Ok(balances) => {
                members.iter_mut().for_each(|member| member.balance = balances.get(&member.id).copied())
            }
            Err(error) => tracing::warn!(%error, "cannot read mileage balances"),
        }
    }
}
