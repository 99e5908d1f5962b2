use serde::{Deserialize, Serialize};

/// What erasing a key takes away and what it leaves, in a sentence each.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub(crate) struct ErasureScope {
    pub erased: Vec<String>,
    pub stays: Vec<String>,
}

/// What erasing a key would do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub(crate) struct ErasurePreview {
    pub key: String,
    /// Its events and parked records that are not erased yet.
    pub events: i64,
    /// Its PENDING and FAILED deliveries. While there are any, the erasure is refused.
    pub unfinished: i64,
    /// Whether the key is that of a person whom an application knows.
    pub is_person: bool,
    /// Other keys that have something to erase, and differ only by letter case, or by spaces or quotes round them.
    pub similar_keys: Vec<String>,
    #[serde(flatten)]
    pub scope: ErasureScope,
}

impl ErasurePreview {
    pub(crate) fn is_empty(&self) -> bool {
        self.events == 0 && !self.is_person
    }
}
