use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// A stretch of time during which one thing needed a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(sqlx::FromRow, utoipa::ToSchema))]
#[non_exhaustive]
pub struct Incident {
    pub id: i64,
    pub kind: IncidentKind,
    /// Set for the kinds that concern one destination, unless many have the same trouble at once.
    pub destination: Option<String>,
    /// What is wrong, or what was at its worst.
    pub title: String,
    pub detail: String,
    pub opened_at: DateTime<Utc>,
    /// Since when nothing has been wrong. It is resolved once that has lasted.
    pub calm_since: Option<DateTime<Utc>>,
    pub resolved_at: Option<DateTime<Utc>>,
    /// Its messages to every channel, oldest first.
    #[cfg_attr(feature = "ssr", sqlx(json))]
    pub alerts: Vec<Alert>,
}

/// The rule that opened an incident.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(
    feature = "ssr",
    derive(sqlx::Type, utoipa::ToSchema),
    sqlx(type_name = "text", rename_all = "snake_case")
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IncidentKind {
    Failed,
    Backlog,
    DestinationDown,
    Unapplied,
    Unrouted,
    InboxParked,
    #[doc(hidden)]
    HrFailed,
    #[doc(hidden)]
    HrHeld,
    #[doc(hidden)]
    HrOverdue,
    DatabaseDown,
    Differences,
    CheckFailed,
    InboxStalled,
    CaptureBroken,
}

/// The page to look at for one of an application's kinds of incident.
#[cfg(any(feature = "ssr", feature = "hydrate"))]
#[derive(Clone, Copy, Debug)]
pub(crate) struct IncidentPage {
    pub kind: IncidentKind,
    pub label: &'static str,
    pub path: &'static str,
}

impl IncidentKind {
    /// The label and address of each console page to look at. The first one lists the rows.
    #[cfg(any(feature = "ssr", feature = "hydrate"))]
    pub(crate) fn links(
        self,
        destination: Option<&str>,
        of_apps: &[IncidentPage],
    ) -> Vec<(&'static str, String)> {
        // A destination's name holds nothing that an address would have to escape.
        let name = destination.unwrap_or_default();
        let rows = |status| ("See the deliveries", format!("/deliveries?status={status}&destination={name}"));
        match self {
            Self::Failed => vec![rows("FAILED"), ("Find the cause", format!("/failures?destination={name}"))],
            Self::Backlog | Self::DestinationDown => {
                vec![
                    rows("PENDING"),
                    destination.map_or(("Check the destinations", "/destinations".into()), |name| {
                        ("Check the destination", format!("/destinations/{name}"))
                    }),
                ]
            }
            Self::Unapplied => {
                vec![("See the deliveries", format!("/deliveries?destination={name}&receipt=overdue"))]
            }
            Self::Unrouted => vec![("See the events", "/unrouted".into())],
            Self::InboxParked => vec![("See the records", "/inbox".into())],
            Self::InboxStalled => vec![("See the inbox", "/inbox".into())],
            Self::Differences | Self::CheckFailed => vec![("See the checks", "/reconciliation".into())],
            Self::CaptureBroken => vec![("See the captured tables", "/destinations#captures".into())],
            Self::DatabaseDown => vec![("Open the console", "/".into())],
            _ => {
                let page = of_apps.iter().find(|page| page.kind == self).map(|page| (page.label, page.path));
                let (label, path) = page.unwrap_or(("See the incidents", "/incidents"));
                vec![(label, path.into())]
            }
        }
    }
}

/// One message about an incident, to one channel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Alert {
    pub id: i64,
    pub channel: String,
    pub kind: AlertKind,
    pub state: AlertState,
    pub attempts: i32,
    /// Why the latest attempt did not send it.
    pub last_error: Option<String>,
    pub created_at: DateTime<Utc>,
    pub sent_at: Option<DateTime<Utc>>,
}

/// What a message says about its incident.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(
    feature = "ssr",
    derive(sqlx::Type, utoipa::ToSchema),
    sqlx(type_name = "text", rename_all = "snake_case")
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AlertKind {
    Opening,
    Reminder,
    Recovery,
}

/// How far a message has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AlertState {
    Waiting,
    Sent,
    /// Its channel had still not taken it three days after the incident was resolved.
    Dropped,
}

/// A configured way to reach people.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(sqlx::FromRow, utoipa::ToSchema))]
#[non_exhaustive]
pub struct AlertChannel {
    pub name: String,
    /// `slack`, `email` or `webhook`.
    pub kind: String,
    /// How many messages it has yet to take.
    pub waiting: i64,
    pub last_sent_at: Option<DateTime<Utc>>,
    /// Set if the latest attempt failed, or left a recipient out.
    pub last_error: Option<String>,
}

/// What became of a test alert on one channel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct AlertTest {
    pub channel: String,
    /// Whether the channel accepted it.
    pub sent: bool,
    /// Why it did not, or which of its recipients were refused.
    pub error: Option<String>,
}
