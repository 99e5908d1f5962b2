use serde::{Deserialize, Serialize};

/// How the demo makes a destination's real attempts go wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum FaultMode {
    #[default]
    None,
    /// Every attempt fails, so deliveries end FAILED.
    Fail,
    /// Some attempts fail, and automatic retries repair most of them.
    Flaky,
    /// The destination is unavailable, so deliveries stay PENDING.
    Outage,
    /// Attempts succeed, slowly.
    Slow,
}

/// The fault switch of one destination.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub struct Fault {
    pub destination: String,
    pub mode: FaultMode,
}

/// How far a run of made-up events has come.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub struct Generation {
    pub done: u32,
    pub total: u32,
    /// Why the run stopped early.
    pub error: Option<String>,
}

/// The demo's controls.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub struct DemoState {
    /// One for each destination that this process serves.
    pub faults: Vec<Fault>,
    /// The current or latest run.
    pub generation: Option<Generation>,
}

/// A webhook that the demo's own receiver took.
#[cfg(any(feature = "ssr", feature = "hydrate"))]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub(crate) struct Arrival {
    /// How many it has taken, with this one.
    pub number: i64,
    pub at: chrono::DateTime<chrono::Utc>,
    #[serde(rename = "type")]
    pub event_type: String,
    pub is_signed: bool,
    /// Its first 500 bytes.
    pub body: String,
}
