use super::Service;
use crate::model::{DeliveryId, Receipt, ReceiptTally, Role, Timestamp};
use crate::outbox::{self, Error};

impl Service {
    /// The receipts themselves say who reported them, so this adds nothing to the audit log.
    pub(crate) async fn record_receipts(
        &self,
        destination: &str,
        receipts: &[Receipt],
    ) -> Result<ReceiptTally, Error> {
        self.require_reporter()?;
        self.require_destination(destination).await.map_err(|error| match error {
            Error::NotFound(_) => self.require_unlimited().err().unwrap_or(error),
            error => error,
        })?;
        outbox::record_receipts(&self.pool, destination, receipts, &self.actor()).await
    }

    pub(crate) fn require_reporter(&self) -> Result<(), Error> {
        if self.caller.role == Role::Consumer || self.caller.role >= Role::Operator {
            return Ok(());
        }
        Err(Error::Forbidden("This needs the consumer or the operator role.".to_owned()))
    }

    pub(crate) async fn give_up_receipt(&self, id: DeliveryId, reason: &str) -> Result<(), Error> {
        outbox::give_up_receipt(&self.pool, id, &self.operator()?.because(reason)).await
    }

    pub(crate) async fn give_up_overdue_receipts(
        &self,
        destination: &str,
        as_of: Option<Timestamp>,
        reason: &str,
    ) -> Result<u64, Error> {
        outbox::give_up_receipts_as_of(&self.pool, destination, as_of, &self.operator()?.because(reason))
            .await
    }
}
