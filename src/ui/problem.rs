use leptos::server_fn::codec::JsonEncoding;
use leptos::server_fn::error::{FromServerFnError, ServerFnErrorErr};
use serde::{Deserialize, Serialize};

/// Why a page has no data or an action did not happen, in words that are safe to show to anyone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Problem {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("Your session has ended. Log in again.")]
    LoggedOut,
    /// A search hit its time limit.
    #[error("{0}")]
    TooBroad(String),
    #[error("The database is not answering.")]
    DatabaseDown,
    /// The database answers, and cannot be used for this reason.
    #[error("{0}")]
    DatabaseStalled(String),
    #[error("Sendoff is not answering.")]
    ServerDown,
    #[error("Something went wrong. The server's log has the details.")]
    Internal,
}

impl Problem {
    /// Whether asking again later may help.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::DatabaseDown | Self::DatabaseStalled(_) | Self::ServerDown | Self::Internal)
    }
}

impl FromServerFnError for Problem {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(error: ServerFnErrorErr) -> Self {
        match error {
            ServerFnErrorErr::Request(_) => Self::ServerDown,
            ServerFnErrorErr::Args(why) | ServerFnErrorErr::MissingArg(why) => Self::Invalid(why),
            _ => Self::Internal,
        }
    }
}
