//! The ledger's running totals equal its entries.

use sqlx::{PgConnection, PgPool, PgTransaction};

use crate::outbox::Error;
use crate::reconcile::{Check, Finding, Findings, begin_scan};

pub(super) struct Totals;

/// What a total lacks, as text since it may pass 64 bits. Correct work changes totals and entries alike,
/// so this stays true while it goes on.
#[derive(sqlx::FromRow)]
struct Shortfall {
    total: String,
    lacks: String,
    entries: i64,
}

impl Check for Totals {
    fn name(&self) -> &str {
        "totals"
    }

    fn claim(&self) -> &str {
        "Issued, spent and expired equal the entries"
    }

    async fn find(&self, pool: &PgPool, findings: &mut Findings) -> Result<(), Error> {
        let mut tx = begin_scan(pool).await?;
        for shortfall in shortfalls(&mut tx).await? {
            findings.examined(shortfall.entries);
            shortfall.finding().into_iter().for_each(|finding| findings.add(finding));
        }
        Ok(tx.commit().await?)
    }

    async fn repair(&self, tx: &mut PgTransaction<'_>, total: &str) -> Result<Option<Finding>, Error> {
        let all = shortfalls(tx).await?;
        let Some(shortfall) = all.iter().find(|shortfall| shortfall.total == total) else { return Ok(None) };
        let lacks = |name: &str| if name == total { shortfall.lacks.as_str() } else { "0" };
        sqlx::query("INSERT INTO mileage.total (issued, spent, expired) VALUES ($1::numeric, $2::numeric, $3::numeric)")
            .bind(lacks("issued"))
            .bind(lacks("spent"))
            .bind(lacks("expired"))
            .execute(&mut **tx)
            .await?;
        Ok(shortfall.finding())
    }
}

async fn shortfalls(connection: &mut PgConnection) -> sqlx::Result<Vec<Shortfall>> {
    sqlx::query_as(include_str!("totals.sql")).persistent(false).fetch_all(connection).await
}

impl Shortfall {
    fn finding(&self) -> Option<Finding> {
        let (side, verb, by) = match self.lacks.strip_prefix('-') {
            Some(excess) => ("above", "Lower", excess),
            None => ("below", "Raise", self.lacks.as_str()),
        };
        let problem = format!("The total of {} points is {by} {side} its entries.", self.total);
        (by != "0").then(|| Finding::new(&self.total, problem, format!("{verb} it by {by}.")))
    }
}
