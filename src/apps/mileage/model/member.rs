use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

crate::model::id! {
    /// Names a member who signed up.
    MemberId(i64)
}

/// What a person types to sign up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub struct Signup {
    pub email: String,
    pub name: String,
}

/// What is wrong with a [`Signup`], as a sentence for each field.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub struct FieldErrors {
    pub email: Option<String>,
    pub name: Option<String>,
}

/// A member, with the points credited so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct Member {
    pub id: MemberId,
    pub email: String,
    pub name: String,
    pub signed_up_at: DateTime<Utc>,
    /// `None` until the first credit arrives, and while the ledger cannot be read.
    #[cfg_attr(feature = "engine", sqlx(skip))]
    pub balance: Option<i64>,
}

impl MemberId {
    /// The member of ours whom a ledger account could belong to. `042` is another system's id, and not 42.
    pub fn of_account(account: &str) -> Option<Self> {
        account.parse().ok().filter(|id: &Self| id.to_string() == account)
    }
}
