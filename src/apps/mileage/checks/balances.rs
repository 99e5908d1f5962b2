//! Each member's total equals their entries.

use futures_util::TryStreamExt;
use sqlx::{PgPool, PgTransaction};

use crate::apps::mileage::ledger;
use crate::format::number;
use crate::outbox::Error;
use crate::reconcile::{Check, Finding, Findings, begin_scan};

/// `$1` is one member, or NULL for all.
const WRONG_TOTALS: &str = "
    SELECT member_id, balance, coalesce(sum, 0)::bigint AS sum
    FROM (SELECT * FROM mileage.account WHERE $1::text IS NULL OR member_id = $1) AS account
    FULL JOIN (
        SELECT member_id, sum(points) FROM mileage.entry WHERE $1 IS NULL OR member_id = $1 GROUP BY member_id
    ) AS entries USING (member_id)
    WHERE balance IS DISTINCT FROM coalesce(sum, 0)";

pub(super) struct Balances;

#[derive(sqlx::FromRow)]
struct WrongTotal {
    member_id: String,
    /// `None` if the account itself is missing.
    balance: Option<i64>,
    sum: i64,
}

impl Check for Balances {
    fn name(&self) -> &str {
        "balances"
    }

    fn claim(&self) -> &str {
        "Each member's total equals their entries"
    }

    async fn find(&self, pool: &PgPool, findings: &mut Findings) -> Result<(), Error> {
        let mut tx = begin_scan(pool).await?;
        findings
            .examined(sqlx::query_scalar("SELECT count(*) FROM mileage.account").fetch_one(&mut *tx).await?);
        let mut rows = sqlx::query_as::<_, WrongTotal>(WRONG_TOTALS)
            .bind(None::<&str>)
            .persistent(false)
            .fetch(&mut *tx);
        while let Some(wrong) = rows.try_next().await? {
            findings.add(wrong.finding());
        }
        drop(rows);
        Ok(tx.commit().await?)
    }

    async fn repair(&self, tx: &mut PgTransaction<'_>, member: &str) -> Result<Option<Finding>, Error> {
        sqlx::query("SELECT FROM mileage.account WHERE member_id = $1 FOR UPDATE")
            .bind(member)
            .execute(&mut **tx)
            .await?;
        let wrong: Option<WrongTotal> =
            sqlx::query_as(WRONG_TOTALS).bind(member).persistent(false).fetch_optional(&mut **tx).await?;
        if wrong.is_some() {
            ledger::restore_total(tx, member).await?;
        }
        Ok(wrong.map(|wrong| wrong.finding()))
    }
}

impl WrongTotal {
    fn finding(&self) -> Finding {
        let (total, sum) = (self.balance.map_or("missing".to_owned(), number), number(self.sum));
        let problem = format!("The total is {total}, and the entries add up to {sum}.");
        Finding::new(&self.member_id, problem, format!("Set the total to {sum}."))
    }
}
