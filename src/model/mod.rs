//! Plain types that the server, the REST API and the browser share.

mod access;
mod audit;
#[cfg(any(feature = "ssr", feature = "hydrate"))]
mod backfill;
#[cfg(any(feature = "ssr", feature = "hydrate"))]
mod capture;
#[cfg(any(feature = "ssr", feature = "hydrate"))]
mod concerns;
#[cfg(any(feature = "ssr", feature = "hydrate"))]
mod database;
#[cfg(any(feature = "ssr", feature = "hydrate"))]
mod definition;
mod delivery;
mod demo;
mod destination;
#[cfg(any(feature = "ssr", feature = "hydrate"))]
mod erasure;
#[cfg(any(feature = "ssr", feature = "hydrate"))]
mod event;
mod filter;
mod health;
mod id;
mod inbox;
mod incident;
mod overview;
mod page;
mod position;
mod receipt;
mod reconciliation;
mod replay;
mod time;
#[cfg(any(feature = "ssr", feature = "hydrate"))]
mod time_zone;
mod timeline;
mod triage;

pub use access::{Caller, Grant, Scope, Token, User};
pub use audit::{AuditEntry, Role};
#[cfg(feature = "ssr")]
pub(crate) use backfill::BackfillRequest;
#[cfg(any(feature = "ssr", feature = "hydrate"))]
pub(crate) use concerns::{Concerns, Note};
#[cfg(any(feature = "ssr", feature = "hydrate"))]
pub(crate) use database::{Findings, Leg, Place, Sighting};
pub use delivery::{Amendment, Attempt, Delivery, DeliveryDetail, Outcome, Status, Wait};
pub use demo::{DemoState, Fault, FaultMode, Generation};
pub use destination::{DestinationState, Outage, Source};
#[cfg(any(feature = "ssr", feature = "hydrate"))]
pub(crate) use erasure::ErasurePreview;
#[cfg(feature = "ssr")]
pub(crate) use erasure::ErasureScope;
pub use filter::DeliveryFilter;
pub use health::{DatabaseHealth, OldTransaction, RelayState};
pub(crate) use id::id;
pub use id::{DeliveryId, DifferenceId, EventId, ParkedId, ReplayId};
pub use inbox::{InboxSite, InboxStatus, ParkedRecord, Retried};
#[cfg(any(feature = "ssr", feature = "hydrate"))]
pub(crate) use incident::IncidentPage;
pub use incident::{Alert, AlertChannel, AlertKind, AlertState, AlertTest, Incident, IncidentKind};
pub use overview::{Overview, Stats, Throughput};
#[cfg(feature = "ssr")]
pub(crate) use page::RoutedPage;
pub use page::{Page, PageRequest};
pub use position::Position;
pub use receipt::{Receipt, ReceiptStatus, ReceiptTally};
pub use reconciliation::{CheckState, Difference, DifferenceState, Reconciliation, RepairPreview};
pub use replay::{Replay, ReplayAction, ReplayPreview, ReplayRequest, ReplayState};
#[cfg(feature = "ssr")]
pub(crate) use time::read_clock;
pub(crate) use time::read_time;
#[cfg(any(feature = "ssr", feature = "hydrate"))]
pub(crate) use time_zone::TimeZone;
pub use timeline::{Moment, Step};
pub use triage::{BlockedKey, FailureGroup, UnroutedGroup};
#[cfg(any(feature = "ssr", feature = "hydrate"))]
pub(crate) use {
    backfill::{Backfill, BackfillSubject, LeftOut, PastEvents},
    capture::CapturedTable,
    definition::{JsonChange, Sample, Trial, Version},
    demo::Arrival,
    event::{EventDetail, Fate, SkippedEvent},
};

#[doc(hidden)]
pub use crate::apps::released::*;

/// A moment, as the database's clock gave it.
pub type Timestamp = chrono::DateTime<chrono::Utc>;
