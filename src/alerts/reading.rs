//! The facts that the rules go by. They hold counts, times, names and Sendoff's own words, so no alert can
//! hold more.

use sqlx::PgPool;

use crate::model::{IncidentKind, Timestamp};

#[derive(Default, sqlx::FromRow)]
pub(super) struct Reading {
    /// The database's time when the reading began.
    pub now: Timestamp,
    pub unrouted: i64,
    pub open_incidents: i64,
    pub differences: i64,
    pub failed_checks: i64,
    /// The captured tables that miss changes, each with the cause and how to mend it.
    pub broken_captures: Vec<String>,
    #[sqlx(skip)]
    pub destinations: Vec<DestinationReading>,
    #[sqlx(skip)]
    pub apps: AppsReading,
}

#[derive(Default, sqlx::FromRow)]
pub(super) struct DestinationReading {
    pub name: String,
    pub paused: bool,
    pub has_relay: bool,
    /// When a relay last served it, or else when it was declared. `None` once it is retired.
    pub served_at: Option<Timestamp>,
    pub outage_since: Option<Timestamp>,
    /// Deliveries that keep finding it unavailable, and since when the oldest of them has waited.
    pub stuck: i64,
    pub stuck_since: Option<Timestamp>,
    pub pending: i64,
    pub failed: i64,
    /// PENDING deliveries that were FAILED until a person retried them.
    pub retried: i64,
    /// SUCCESS deliveries whose receipt is overdue.
    pub unapplied: i64,
    /// Since when the oldest has waited, leaving out those that are blocked.
    pub oldest_at: Option<Timestamp>,
}

/// What the inboxes and the applications report. What is `None` or missing is unknown, which leaves an incident as
/// it is: another instance may run an application that this one does not.
#[derive(Clone, Default)]
pub(crate) struct AppsReading {
    pub parked: Option<i64>,
    /// What keeps consumers from reading, in a sentence each.
    pub stalls: Option<Vec<String>>,
    pub conditions: Vec<Condition>,
}

/// How an application stands with one of its own kinds of incident.
#[derive(Clone)]
pub(crate) struct Condition {
    pub kind: IncidentKind,
    pub title: &'static str,
    /// The title once it is over.
    pub past_title: &'static str,
    /// While it is wrong: a count of what is concerned, or 0, and the detail.
    pub wrong: Option<(i64, String)>,
}

pub(super) async fn take(pool: &PgPool, apps: AppsReading) -> sqlx::Result<Reading> {
    let mut tx =
        pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off").await?;
    let reading: Reading = sqlx::query_as(
        "SELECT now(), count AS unrouted,
                (SELECT count(*) FROM outbox.incident WHERE resolved_at IS NULL) AS open_incidents,
                (SELECT coalesce(sum(differences), 0)::bigint FROM outbox.reconciliation_check) AS differences,
                (SELECT count(error) FROM outbox.reconciliation_check) AS failed_checks,
                ARRAY(TABLE outbox.broken_capture) AS broken_captures
         FROM outbox.unrouted_count",
    )
    .fetch_one(&mut *tx)
    .await?;
    let destinations = sqlx::query_as(include_str!("sql/destinations.sql")).fetch_all(&mut *tx).await?;
    tx.commit().await?;
    Ok(Reading { destinations, apps, ..reading })
}
