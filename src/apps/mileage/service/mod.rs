//! The operations that the routes, the pages and the command share.

mod demo;
mod ledger;
mod members;
mod owed;
mod policies;

use super::NAME;
use super::app::MileageApp;
// What the operations take and give besides the model's types.
pub(super) use super::ledger::{
    Expired, Forecast, History, Imported, LedgerError, Operation, Posted, Refusal, Span, draft_faults,
};
pub(super) use super::members::SignupError;
use crate::service::{Error, Service};

impl Service {
    fn mileage_app(&self) -> Result<&MileageApp, Error> {
        self.app(NAME)
    }
}
