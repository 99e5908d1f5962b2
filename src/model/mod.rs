//! Plain types that the server, the REST API and the browser share.

mod audit;
mod delivery;
mod demo;
mod destination;
mod id;
mod member;
mod overview;
mod page;

pub use audit::{AuditEntry, Role};
pub use delivery::{Attempt, Delivery, DeliveryDetail, DeliveryFilter, Outcome, Status, Wait};
pub use demo::{DemoState, Fault, FaultMode, Generation};
pub use destination::{DestinationState, Outage};
pub use id::{DeliveryId, EventId, MemberId};
pub use member::{FieldErrors, LedgerEntry, Member, Mileage, Signup};
pub use overview::{Overview, Stats, Throughput};
pub use page::{Page, PageRequest};

/// A moment, as the database's clock gave it.
pub type Timestamp = chrono::DateTime<chrono::Utc>;
