use serde::{Deserialize, Serialize};

/// What the verdict tells of besides the deliveries.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Concerns {
    /// The parked records of the inboxes that answer.
    pub parked: i64,
    pub is_inbox_stalled: bool,
    pub notes: Vec<Note>,
}

/// What an application adds to the verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Note {
    /// It needs a person. The text is a clause that begins with a small ASCII letter, and has no full stop.
    Trouble { text: String, advice: String },
    /// A sentence on what depends on the deliveries that are PENDING or FAILED.
    Stake(String),
}
