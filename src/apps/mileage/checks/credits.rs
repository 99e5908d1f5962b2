//! Each order, or other event that a policy names, has its credit, or a delivery that is open or was discarded.

use sqlx::{PgPool, PgTransaction};

use crate::apps::mileage::ledger::{self, MissingCredit};
use crate::format;
use crate::outbox::Error;
use crate::reconcile::{Check, Finding, Findings, begin_scan};

const CREDITED: &str =
    "SELECT count(*) FROM mileage.entry WHERE event_id IS NOT NULL AND business_key NOT LIKE 'signup:%'";

pub(super) struct Credits;

impl Check for Credits {
    fn name(&self) -> &str {
        "credits"
    }

    fn claim(&self) -> &str {
        "Each event that a policy pays has its credit"
    }

    async fn find(&self, pool: &PgPool, findings: &mut Findings) -> Result<(), Error> {
        let mut tx = begin_scan(pool).await?;
        findings.examined(sqlx::query_scalar(CREDITED).fetch_one(&mut *tx).await?);
        let report = |missing| {
            findings.examined(1);
            findings.add(finding(missing));
        };
        ledger::missing_credits(&mut tx, report).await?;
        Ok(tx.commit().await?)
    }

    async fn repair(&self, tx: &mut PgTransaction<'_>, event: &str) -> Result<Option<Finding>, Error> {
        let Ok(event) = event.parse() else { return Ok(None) };
        Ok(ledger::pay_missing(tx, event).await?.map(finding))
    }
}

fn finding(MissingCredit { event, points }: MissingCredit) -> Finding {
    let points = format::points(points);
    let problem = format!("This event is due {points}, and no delivery will bring them.");
    Finding::new(event.to_string(), problem, format!("Credit {points} to its member."))
}
