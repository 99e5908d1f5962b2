//! The lanes count their SUCCESS and DISCARDED deliveries. PENDING and FAILED are counted from the rows.

use sqlx::{PgConnection, PgPool, PgTransaction};

use super::check::begin_scan;
use super::{Check, Finding, Findings};
use crate::outbox::Error;

pub(super) struct Counters;

/// By how much each lane of a destination counts more than it has rows. Correct work changes both alike,
/// so this stays true while deliveries go on.
#[derive(sqlx::FromRow)]
struct Drift {
    id: i32,
    name: String,
    rows: i64,
    succeeded: Vec<i64>,
    discarded: Vec<i64>,
}

impl Check for Counters {
    fn name(&self) -> &str {
        "counters"
    }

    fn claim(&self) -> &str {
        "The status counters equal the rows"
    }

    async fn find(&self, pool: &PgPool, findings: &mut Findings) -> Result<(), Error> {
        let mut tx = begin_scan(pool).await?;
        for drift in drifts(&mut tx, None).await? {
            findings.examined(drift.rows);
            drift.finding().into_iter().for_each(|finding| findings.add(finding));
        }
        Ok(tx.commit().await?)
    }

    async fn repair(&self, tx: &mut PgTransaction<'_>, name: &str) -> Result<Option<Finding>, Error> {
        let Some(drift) = drifts(tx, Some(name)).await?.pop() else { return Ok(None) };
        sqlx::query(
            "SELECT FROM outbox.lane WHERE destination_id = $1 AND lane >= 0 ORDER BY lane FOR NO KEY UPDATE",
        )
        .bind(drift.id)
        .execute(&mut **tx)
        .await?;
        sqlx::query(
            "UPDATE outbox.lane
             SET succeeded = succeeded - ($2::bigint[])[lane + 1], discarded = discarded - ($3::bigint[])[lane + 1]
             WHERE destination_id = $1 AND lane >= 0",
        )
        .bind(drift.id)
        .bind(&drift.succeeded)
        .bind(&drift.discarded)
        .execute(&mut **tx)
        .await?;
        Ok(drift.finding())
    }
}

async fn drifts(connection: &mut PgConnection, name: Option<&str>) -> sqlx::Result<Vec<Drift>> {
    sqlx::query_as(include_str!("sql/drift.sql")).bind(name).persistent(false).fetch_all(connection).await
}

impl Drift {
    fn finding(&self) -> Option<Finding> {
        let wrong = [("SUCCESS", &self.succeeded), ("DISCARDED", &self.discarded)]
            .into_iter()
            .filter(|(_, lanes)| lanes.iter().any(|&drift| drift != 0))
            .map(|(status, lanes)| (status, lanes.iter().map(|&drift| i128::from(drift)).sum::<i128>()));
        let (problems, repairs): (Vec<_>, Vec<_>) = wrong
            .map(|(status, by)| match by {
                0 => (format!("{status} is miscounted between its lanes."), format!("Recount {status}.")),
                1.. => {
                    (format!("{status} counts {by} more than its rows."), format!("Lower {status} by {by}."))
                }
                _ => (
                    format!("{status} counts {} fewer than its rows.", -by),
                    format!("Raise {status} by {}.", -by),
                ),
            })
            .unzip();
        (!problems.is_empty()).then(|| Finding::new(&self.name, problems.join(" "), repairs.join(" ")))
    }
}
