//! Each member's expiring points are those that their entries leave, and no others have expired.

use sqlx::{PgPool, PgTransaction};

use crate::apps::mileage::ledger::{self, WrongLots};
use crate::format::points;
use crate::outbox::Error;
use crate::reconcile::{Check, Finding, Findings, begin_scan};

const BATCH_MEMBERS: usize = 500;

pub(super) struct Lots;

impl Check for Lots {
    fn name(&self) -> &str {
        "lots"
    }

    fn claim(&self) -> &str {
        "Only the points that should expire do"
    }

    async fn find(&self, pool: &PgPool, findings: &mut Findings) -> Result<(), Error> {
        let mut tx = begin_scan(pool).await?;
        let members = sqlx::query_scalar(
            "SELECT member_id FROM mileage.entry WHERE expires_at IS NOT NULL
             UNION SELECT member_id FROM mileage.lot ORDER BY member_id",
        );
        let members: Vec<String> = members.persistent(false).fetch_all(&mut *tx).await?;
        findings.examined(members.len() as i64);
        sqlx::query("SET LOCAL enable_seqscan = off").execute(&mut *tx).await?;
        for batch in members.chunks(BATCH_MEMBERS) {
            let batch: Vec<&str> = batch.iter().map(String::as_str).collect();
            for wrong in ledger::wrong_lots(&mut tx, &batch).await? {
                findings.add(finding(wrong));
            }
        }
        Ok(tx.commit().await?)
    }

    async fn repair(&self, tx: &mut PgTransaction<'_>, member: &str) -> Result<Option<Finding>, Error> {
        Ok(ledger::restore_lots(tx, member).await?.map(finding))
    }
}

fn finding(WrongLots { member, held_and_due, wrongly_expired }: WrongLots) -> Finding {
    let (mut problems, mut repairs) = (Vec::new(), Vec::new());
    if wrongly_expired > 0 {
        problems.push(format!("{} expired that should not have.", points(wrongly_expired)));
        repairs.push(format!("Give back {} with an adjustment.", points(wrongly_expired)));
    }
    if let Some((held, due)) = held_and_due {
        problems.push(match held == due {
            true => {
                "Points are set to expire at other times, or from other credits, than the entries say.".into()
            }
            false => {
                format!("The lots hold {} to expire, and the entries leave {}.", points(held), points(due))
            }
        });
        repairs.push("Set the lots to what the entries leave.".to_owned());
    }
    Finding::new(member, problems.join(" "), repairs.join(" "))
}
