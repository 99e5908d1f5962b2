use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Outcome, Position, ReceiptStatus};

/// One entry of a delivery's timeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Moment {
    /// `None` for what has not happened, or happened at a time that is not known.
    pub at: Option<DateTime<Utc>>,
    #[serde(flatten)]
    pub step: Step,
    /// For an attempt or a body: the version of the destination's definition.
    #[serde(default, rename = "definition_version", skip_serializing_if = "Option::is_none")]
    pub version: Option<i32>,
}

impl Moment {
    #[cfg_attr(not(feature = "engine"), allow(dead_code))]
    pub(crate) fn new(at: Option<DateTime<Utc>>, step: Step) -> Self {
        Self { at, step, version: None }
    }
}

/// What happened on the way from the commit to the effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[serde(tag = "step", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Step {
    /// The producer committed the event. The time is that of its enqueue.
    Committed,
    /// A person had the event sent again, which made this delivery.
    Resent,
    /// An attempt ended, or a person asked for a new run.
    Attempt {
        outcome: Outcome,
        relay: Option<String>,
        duration_ms: Option<f32>,
        error: Option<String>,
    },
    /// A person corrected its payload, and gave it a new run.
    Amended {
        by: String,
        reason: String,
    },
    /// What the attempts after this sent, where that is not the event's payload.
    Body {
        text: String,
    },
    /// The broker stored it here.
    Stored(Position),
    Discarded {
        reason: String,
    },
    Receipt {
        status: ReceiptStatus,
        /// When the grace time ends, or ended.
        due_at: Option<DateTime<Utc>>,
        /// By the consumer's clock.
        applied_at: Option<DateTime<Utc>>,
        /// Who reported it, or stopped waiting for it.
        by: Option<String>,
        reason: Option<String>,
    },
    /// The mileage that it earned.
    #[doc(hidden)]
    LedgerEntry {
        id: i64,
        member_id: String,
        points: i64,
        balance: i64,
        policy: Option<String>,
    },
    /// It earned no mileage.
    #[doc(hidden)]
    NoEntry {
        reason: String,
    },
    /// What the directory holds now for the event's employee.
    #[doc(hidden)]
    DirectoryUser {
        employee_no: String,
        /// The version that the event carries.
        event_version: i64,
        /// The directory's version. `None` if it has no such user.
        version: Option<i64>,
        is_removed: bool,
    },
    /// The effect could not be looked up just now.
    EffectUnknown {
        reason: String,
    },
}
