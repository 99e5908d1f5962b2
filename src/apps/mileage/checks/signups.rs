//! Each signup has exactly the credit that it is due, or a delivery that is open or was discarded.

use futures_util::TryStreamExt;
use sqlx::{PgPool, PgTransaction};

use crate::apps::mileage::ledger::{self, Operation, Posting};
use crate::apps::mileage::members;
use crate::apps::mileage::model::MemberId;
use crate::format::count;
use crate::outbox::Error;
use crate::reconcile::{Check, Finding, Findings, begin_scan};

const MISCREDITED: &str = include_str!("signups.sql");

pub(super) struct Signups;

#[derive(sqlx::FromRow)]
struct Miscredited {
    id: MemberId,
    /// `None` if the ledger has no entry for the signup.
    credited: Option<i64>,
    due: i64,
    is_open: bool,
}

impl Check for Signups {
    fn name(&self) -> &str {
        "signups"
    }

    fn claim(&self) -> &str {
        "Each signup has the credit that it is due"
    }

    async fn find(&self, pool: &PgPool, findings: &mut Findings) -> Result<(), Error> {
        let mut tx = begin_scan(pool).await?;
        findings
            .examined(sqlx::query_scalar("SELECT count(*) FROM members.member").fetch_one(&mut *tx).await?);
        let mut rows =
            sqlx::query_as::<_, Miscredited>(MISCREDITED).bind(None::<i64>).persistent(false).fetch(&mut *tx);
        while let Some(member) = rows.try_next().await? {
            match member.is_in_flight() {
                true => findings.in_flight(1),
                false => findings.add(member.finding()),
            }
        }
        drop(rows);
        Ok(tx.commit().await?)
    }

    async fn repair(&self, tx: &mut PgTransaction<'_>, id: &str) -> Result<Option<Finding>, Error> {
        let Ok(id) = id.parse::<MemberId>() else { return Ok(None) };
        let found: Option<Miscredited> =
            sqlx::query_as(MISCREDITED).bind(id).persistent(false).fetch_optional(&mut **tx).await?;
        let Some(member) = found.filter(|member| !member.is_in_flight()) else { return Ok(None) };
        match member.credited {
            None => members::announce_again(tx, id).await?,
            // The signup's business key is taken, so no event could credit it again.
            Some(credited) => {
                let posting = Posting {
                    member: &id.to_string(),
                    business_key: &format!("signup-correction:{id}:{}", uuid::Uuid::now_v7()),
                    operation: Operation::Adjust {
                        points: member.due.saturating_sub(credited),
                        expires_at: None,
                    },
                    reason: Some("The signup's credit was not the one that was due."),
                    actor: "reconciliation",
                };
                ledger::post(tx, &posting).await?;
            }
        }
        Ok(Some(member.finding()))
    }
}

impl Miscredited {
    fn is_in_flight(&self) -> bool {
        self.credited.is_none() && self.is_open
    }

    fn finding(&self) -> Finding {
        let points = |amount| count(amount, "point", "points");
        let due = points(self.due);
        let (problem, repair) = match self.credited {
            None => (
                format!("This member is due {due} for signing up, and no delivery will bring them."),
                format!("Enqueue the signup's event again, which credits {due}."),
            ),
            Some(credited) => (
                format!("This member was credited {} for signing up, and is due {due}.", points(credited)),
                format!("Add an adjustment of {}.", points(self.due.saturating_sub(credited))),
            ),
        };
        Finding::new(self.id.to_string(), problem, repair)
    }
}
