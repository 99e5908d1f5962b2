//! The mileage ledger, which credits points for events.

mod credit;
mod ledger;

pub(crate) use ledger::{balances, statement};

use crate::outbox::{Destination, Schema};

pub(crate) const DESTINATION: &str = "mileage";

pub(crate) fn schema() -> Schema {
    Schema { name: "mileage", migrator: sqlx::migrate!("migrations/mileage") }
}

pub(crate) fn destination() -> Destination {
    Destination::handler(DESTINATION, [credit::SIGNED_UP], credit::SignupCredit)
}
