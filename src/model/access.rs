use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{DestinationState, Role};

/// The user, token or command on whose behalf something is done.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct Caller {
    /// As in the audit log: a user's name, `token:NAME`, or `cli:NAME` for a user of the operating system.
    pub name: String,
    pub role: Role,
    /// Whether they may see payloads and personal data.
    pub sees_data: bool,
    #[serde(flatten)]
    #[cfg_attr(feature = "engine", sqlx(flatten))]
    pub scope: Scope,
}

/// The deliveries that a user or a token is limited to. With no field, there is no limit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct Scope {
    /// Only those of this tenant's destinations.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tenant: Option<String>,
    /// Only those of these destinations.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub destinations: Option<Vec<String>>,
    /// Only those of these databases.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub databases: Option<Vec<String>>,
}

impl Scope {
    pub fn has_database(&self, name: &str) -> bool {
        self.databases.as_ref().is_none_or(|names| names.iter().any(|own| own == name))
    }

    /// Whether it leaves out anything inside a database.
    pub fn is_limited(&self) -> bool {
        self.tenant.is_some() || self.destinations.is_some()
    }

    pub fn covers(&self, destination: &DestinationState) -> bool {
        (self.tenant.is_none() || self.tenant == destination.tenant)
            && self.destinations.as_ref().is_none_or(|names| names.contains(&destination.name))
    }
}

#[cfg(any(feature = "ssr", feature = "hydrate"))]
impl Scope {
    /// What both this limit and that of a user's groups cover. No limit holds while its user is an admin.
    pub(crate) fn in_force(&self, role: Role, of_groups: Option<&Self>) -> Self {
        let other = match (role, of_groups) {
            (Role::Admin, _) => return Self::default(),
            (_, None) => return self.clone(),
            (_, Some(other)) => other,
        };
        let shared = |own: &Option<Vec<String>>, other: &Option<Vec<String>>| match (own, other) {
            (Some(own), Some(other)) => {
                Some(own.iter().filter(|name| other.contains(name)).cloned().collect())
            }
            _ => own.clone().or(other.clone()),
        };
        let destinations = match (&self.tenant, &other.tenant) {
            // No destination has two tenants.
            (Some(own), Some(other)) if own != other => Some(Vec::new()),
            _ => shared(&self.destinations, &other.destinations),
        };
        let tenant = self.tenant.clone().or(other.tenant.clone());
        Self { tenant, destinations, databases: shared(&self.databases, &other.databases) }
    }

    /// Whether it covers nothing.
    #[cfg(feature = "ssr")]
    pub(crate) fn is_empty(&self) -> bool {
        self.destinations.iter().chain(&self.databases).any(Vec::is_empty)
    }
}

/// Nothing, or the limit after a space.
impl std::fmt::Display for Scope {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.tenant.iter().try_for_each(|tenant| write!(f, " for the tenant {tenant}"))?;
        self.destinations.iter().try_for_each(|names| write!(f, " for {}", names.join(", ")))?;
        self.databases.iter().try_for_each(|names| write!(f, " in {}", names.join(", ")))
    }
}

/// What a user or a token is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
pub struct Grant {
    pub role: Role,
    /// Lets a viewer see payloads and personal data. Operators and admins always do.
    #[serde(default)]
    pub sees_data: bool,
}

impl Grant {
    pub const ADMIN: Self = Self { role: Role::Admin, sees_data: true };

    /// Whether the role or the allowance shows payloads and personal data.
    pub fn shows_data(self) -> bool {
        (self.sees_data && self.role == Role::Viewer) || self.role > Role::Viewer
    }
}

impl std::fmt::Display for Grant {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.role {
            Role::Viewer if self.sees_data => f.write_str("viewer with data"),
            role => f.write_str(role.as_str()),
        }
    }
}

/// A person who logs in to the console.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct User {
    pub id: i64,
    pub name: String,
    #[serde(flatten)]
    #[cfg_attr(feature = "engine", sqlx(flatten))]
    pub grant: Grant,
    #[serde(flatten)]
    #[cfg_attr(feature = "engine", sqlx(flatten))]
    pub scope: Scope,
    /// The limit that their groups gave at their last single sign-on. It holds together with their own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "engine", sqlx(json(nullable)))]
    pub group_limit: Option<Scope>,
    pub created_at: DateTime<Utc>,
    pub last_login_at: Option<DateTime<Utc>>,
}

#[cfg(any(feature = "ssr", feature = "hydrate"))]
impl User {
    /// Begins the name of each user who logs in through a provider.
    pub(crate) const SINGLE_SIGN_ON: &str = "sso:";

    /// The limit that they act under.
    pub(crate) fn limit(&self) -> Scope {
        self.scope.in_force(self.grant.role, self.group_limit.as_ref())
    }
}

/// A program's key to the API, without its secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct Token {
    pub id: i64,
    pub name: String,
    #[serde(flatten)]
    #[cfg_attr(feature = "engine", sqlx(flatten))]
    pub grant: Grant,
    #[serde(flatten)]
    #[cfg_attr(feature = "engine", sqlx(flatten))]
    pub scope: Scope,
    pub created_by: String,
    pub created_at: DateTime<Utc>,
    /// To the minute.
    pub last_used_at: Option<DateTime<Utc>>,
    /// It is refused from then on.
    #[serde(default)]
    pub expires_at: Option<DateTime<Utc>>,
}

#[cfg(any(feature = "ssr", feature = "hydrate"))]
impl Token {
    /// Why an admin may want to revoke it.
    pub(crate) fn lapse(&self, now: DateTime<Utc>) -> Option<String> {
        let idle_days = (now - self.last_used_at.unwrap_or(self.created_at)).num_days();
        match self.expires_at {
            Some(at) if at <= now => Some("Expired".to_owned()),
            _ => (idle_days >= 90).then(|| format!("Unused for {idle_days} days")),
        }
    }
}
