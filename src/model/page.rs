use serde::{Deserialize, Serialize};

/// One page of a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass this as `cursor` for the next page. It is `None` on the last one.
    pub next_cursor: Option<String>,
}

/// One page of a list that the router feeds.
#[cfg(feature = "ssr")]
#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = Page)]
pub(crate) struct RoutedPage<T> {
    pub items: Vec<T>,
    /// Pass this as `cursor` for the next page. It is `None` on the last one.
    pub next_cursor: Option<String>,
    /// Some committed events are still to be routed, and the list may lack them.
    #[serde(default)]
    pub has_routing_backlog: bool,
}

/// Which page of a list to read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema, utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct PageRequest {
    /// The most rows to give: 50 unless set, and [`Self::MAX_LIMIT`] at most.
    pub limit: Option<u32>,
    /// The `next_cursor` of the page before.
    pub cursor: Option<String>,
}

impl PageRequest {
    pub const MAX_LIMIT: u32 = 1000;

    /// The first page, of `limit` rows.
    pub fn first(limit: u32) -> Self {
        Self { limit: Some(limit), cursor: None }
    }
}
