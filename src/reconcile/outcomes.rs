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
    let (oldest, count) = (events.first()?, events.len());
    let (problem, subject) = match count {
        1 => (format!("Event {oldest} is stored, but in no list."), "it".to_owned()),
        _ => (
            format!("{count} events are stored, but in no list. The oldest is {oldest}."),
            format!("these {count}"),
        ),
    };
    let repair = format!("Route {subject} again. Newer events of the same keys may already have been sent.");
    Some(Finding::new("events", problem, repair))
}
