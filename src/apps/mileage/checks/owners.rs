//! No member has points that an event gave to their id before it was theirs.

use futures_util::TryStreamExt;
use sqlx::{PgPool, PgTransaction};

use crate::apps::mileage::ledger::{self, Operation, Posting};
use crate::format;
use crate::outbox::Error;
use crate::reconcile::{Check, Finding, Findings, begin_scan};

const INHERITED: &str = include_str!("owners.sql");

pub(super) struct Owners;

#[derive(sqlx::FromRow)]
struct Inherited {
    id: i64,
    member_id: String,
    points: i64,
}

impl Check for Owners {
    fn name(&self) -> &str {
        "owners"
    }

    fn claim(&self) -> &str {
        "No member has points from before they had their id"
    }

    async fn find(&self, pool: &PgPool, findings: &mut Findings) -> Result<(), Error> {
        let mut tx = begin_scan(pool).await?;
        findings
            .examined(sqlx::query_scalar("SELECT count(*) FROM members.member").fetch_one(&mut *tx).await?);
        let mut rows =
            sqlx::query_as::<_, Inherited>(INHERITED).bind(None::<i64>).persistent(false).fetch(&mut *tx);
        while let Some(credit) = rows.try_next().await? {
            findings.add(credit.finding());
        }
        drop(rows);
        Ok(tx.commit().await?)
    }

    async fn repair(&self, tx: &mut PgTransaction<'_>, entry: &str) -> Result<Option<Finding>, Error> {
        let Ok(entry) = entry.parse::<i64>() else { return Ok(None) };
        let found: Option<Inherited> =
            sqlx::query_as(INHERITED).bind(entry).persistent(false).fetch_optional(&mut **tx).await?;
        let Some(credit) = found else { return Ok(None) };
        let posting = Posting {
            member: &credit.member_id,
            business_key: &format!("owner-correction:{entry}"),
            operation: Operation::Reverse { entry },
            reason: Some("It was credited to this id before the member had it."),
            actor: "reconciliation",
        };
        ledger::post(tx, &posting).await?;
        Ok(Some(credit.finding()))
    }
}

impl Inherited {
    fn finding(&self) -> Finding {
        let (points, member) = (format::points(self.points), &self.member_id);
        let problem = format!("An event gave {points} to the id {member} before member {member} signed up.");
        Finding::new(self.id.to_string(), problem, format!("Reverse the credit of {points}."))
    }
}
