use serde::{Deserialize, Serialize};

/// What erasing a key takes away and what it leaves, in a sentence each.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ErasureScope {
    pub erased: Vec<String>,
    pub stays: Vec<String>,
}
