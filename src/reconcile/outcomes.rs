//! Each stored event is on its way, has ended somewhere, or is unrouted. This reports a loss whatever its cause.

use sqlx::{PgPool, PgTransaction};

use super::check::begin_scan;
use super::{Check, Finding, Findings};
use crate::model::EventId;
use crate::outbox::{Error, lost};

pub(super) struct Outcomes;

impl Check for Outcomes {
    fn name(&self) -> &str {
        "outcomes"
    }

    fn claim(&self) -> &str {
        "Every stored event has an outcome"
    }

    async fn find(&self, pool: &PgPool, findings: &mut Findings) -> Result<(), Error> {
        let mut tx = begin_scan(pool).await?;
        findings.examined(sqlx::query_scalar("SELECT count(*) FROM outbox.event").fetch_one(&mut *tx).await?);
        finding(&lost::lost_events(&mut tx).await?).into_iter().for_each(|finding| findings.add(finding));
        Ok(tx.commit().await?)
    }

    async fn repair(&self, tx: &mut PgTransaction<'_>, _: &str) -> Result<Option<Finding>, Error> {
        let events = lost::lost_events(tx).await?;
        lost::recover(tx, &events).await?;
        Ok(finding(&events))
    }
}

/// They are one difference, so that their repair keeps their order.
fn finding(events: &[EventId]) -> Option<Finding> {
    let (problem, subject) = match events {
        [] => return None,
        [only] => (format!("Event {only} is stored, but lacks a delivery."), "it".to_owned()),
        _ => {
            let oldest = Vec::from_iter(events.iter().take(10).map(EventId::to_string)).join(", ");
            (
                format!("{} events are stored, but lack a delivery. The oldest are {oldest}.", events.len()),
                format!("these {}", events.len()),
            )
        }
    };
    let repair = format!("Route {subject} again, even after newer events of the same keys.");
    Some(Finding::new("events", problem, repair))
}
