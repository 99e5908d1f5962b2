//! Repairs. Each does exactly what a person was shown, and commits with its row in the audit log.

use sqlx::{Acquire, PgPool, PgTransaction};

use super::check::AnyCheck;
use super::{Finding, Reconciler};
use crate::model::{Difference, DifferenceId, DifferenceState, RepairPreview};
use crate::outbox::{Actor, Error, audit, clean_error, refuse_nul};

pub(super) const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL idle_in_transaction_session_timeout = '1min'; SET LOCAL work_mem = '32MB'; SET LOCAL jit = off";

/// Counts the open differences of one check, or of all, that have a repair.
pub async fn preview_repairs(pool: &PgPool, check: Option<&str>) -> Result<RepairPreview, Error> {
    refuse_nul([check])?;
    let count = sqlx::query_as(
        "SELECT count(*), max(id) AS up_to FROM outbox.difference
         WHERE state = 'open' AND check_name = coalesce($1, check_name) AND repair <> $2",
    );
    Ok(count.bind(check).bind(Difference::NO_REPAIR).fetch_one(pool).await?)
}

/// Has the open differences of one check, or of all, repaired in the background, as far as the id `up_to`.
/// Gives their number.
pub async fn request_repairs(
    pool: &PgPool,
    check: Option<&str>,
    up_to: DifferenceId,
    by: &Actor,
) -> Result<u64, Error> {
    refuse_nul([check])?;
    let mut tx = pool.begin_with(BEGIN).await?;
    sqlx::query("SELECT FROM outbox.reconciliation_check ORDER BY name FOR NO KEY UPDATE")
        .execute(&mut *tx)
        .await?;
    let request = sqlx::query(
        "UPDATE outbox.difference SET state = 'requested', requested_by = $3, error = NULL
         WHERE state = 'open' AND check_name = coalesce($1, check_name) AND id <= $2 AND repair <> $4",
    );
    let count = request.bind(check).bind(up_to).bind(by.name()).bind(Difference::NO_REPAIR);
    let count = count.execute(&mut *tx).await?.rows_affected();
    audit(&mut tx, by, "difference.request_repairs", &format!("{count} differences up to {up_to}")).await?;
    tx.commit().await?;
    Ok(count)
}

impl Reconciler {
    /// Repairs a difference, or requests that of the process which has its check, and gives it as it is then.
    ///
    /// It is an [`Error::Conflict`] if the repair fails, if it is needed no more, or if it would now be
    /// another than the one listed. Nothing is changed then, but for the list.
    pub async fn repair(&self, id: DifferenceId, by: &Actor) -> Result<Difference, Error> {
        let mut tx = self.pool.begin_with(BEGIN).await?;
        let difference = lock(&mut tx, id).await?;
        let refusal = match self.find_check(&difference.check) {
            _ if difference.state == DifferenceState::Repaired => Some("It is already repaired.".to_owned()),
            Some(check) => carry_out(&mut tx, check, &difference, by).await?,
            None => {
                set_state(&mut tx, id, DifferenceState::Requested, by, None).await?;
                audit(&mut tx, by, "difference.request_repairs", &target(&difference)).await?;
                None
            }
        };
        let answer = match refusal {
            Some(refusal) => Err(Error::Conflict(refusal)),
            None => Ok(lock(&mut tx, id).await?),
        };
        tx.commit().await?;
        answer
    }

    /// Makes the repairs that were requested of this process's checks, until none is left. They go in the
    /// order in which the checks were added.
    pub async fn make_requested_repairs(&self) -> Result<(), Error> {
        loop {
            let next: Vec<(DifferenceId, String)> = sqlx::query_as(
                "SELECT id, requested_by FROM outbox.difference
                 WHERE state = 'requested' AND check_name = ANY ($1)
                 ORDER BY array_position($1, check_name), id LIMIT 100",
            )
            .bind(self.names())
            .fetch_all(&self.pool)
            .await?;
            if next.is_empty() {
                return Ok(());
            }
            for (id, by) in next {
                match self.repair(id, &Actor::new(by)).await {
                    Ok(_) | Err(Error::Conflict(_) | Error::NotFound(_)) => {}
                    Err(error) => return Err(error),
                }
            }
        }
    }
}

/// Locks the difference's check, and reads the difference as that lock's last holder left it.
async fn lock(tx: &mut PgTransaction<'_>, id: DifferenceId) -> Result<Difference, Error> {
    let lock = sqlx::query(
        "SELECT FROM outbox.reconciliation_check
         WHERE name = (SELECT check_name FROM outbox.difference WHERE id = $1) FOR NO KEY UPDATE",
    );
    lock.bind(id).execute(&mut **tx).await?;
    let read = sqlx::query_as("SELECT * FROM outbox.difference WHERE id = $1").bind(id);
    let gone =
        || Error::NotFound(format!("Difference {id} is not listed. A later run may have replaced it."));
    read.fetch_optional(&mut **tx).await?.ok_or_else(gone)
}

/// Repairs within a savepoint, and brings the list up to date. Gives the reason if nothing was repaired.
async fn carry_out(
    tx: &mut PgTransaction<'_>,
    check: &dyn AnyCheck,
    difference: &Difference,
    by: &Actor,
) -> Result<Option<String>, Error> {
    let Difference { id, subject, repair, .. } = difference;
    let mut attempt = tx.begin().await?;
    let found = check.repair_guarded(&mut attempt, subject).await;
    let found = match found {
        Ok(Some(finding)) if finding.repair == *repair => {
            // Otherwise a deferred constraint would fail the commit, and leave the request standing for ever.
            let checked = sqlx::query("SET CONSTRAINTS ALL IMMEDIATE").execute(&mut *attempt).await;
            checked.map(|_| Some(finding)).map_err(Error::from)
        }
        other => other,
    };
    if matches!(&found, Ok(Some(finding)) if finding.repair == *repair) {
        attempt.commit().await?;
        set_state(tx, *id, DifferenceState::Repaired, by, None).await?;
        uncount(tx, difference).await?;
        let deed: String = clean_error(&format!("{subject}: {repair}")).chars().take(500).collect();
        audit(tx, &by.clone().because(deed), "difference.repair", &target(difference)).await?;
        return Ok(None);
    }
    attempt.rollback().await?;
    Ok(Some(match found {
        Ok(None) => {
            remove(tx, *id).await?;
            uncount(tx, difference).await?;
            "Nothing differs any more, so nothing was changed.".to_owned()
        }
        Ok(Some(finding)) => {
            remove(tx, *id).await?;
            list_again(tx, difference, &finding).await?;
            "It has changed since it was listed, so nothing was done. Look at it again.".to_owned()
        }
        Err(error) => {
            let error = clean_error(&error.to_string());
            set_state(tx, *id, DifferenceState::Open, by, Some(&error)).await?;
            format!("The repair failed: {error}")
        }
    }))
}

fn target(difference: &Difference) -> String {
    format!("difference {} of {}", difference.id, difference.check)
}

async fn set_state(
    tx: &mut PgTransaction<'_>,
    id: DifferenceId,
    state: DifferenceState,
    by: &Actor,
    error: Option<&str>,
) -> sqlx::Result<()> {
    let update = sqlx::query(
        "UPDATE outbox.difference
         SET state = $2, requested_by = $3, error = $4, repaired_at = CASE WHEN $2 = 'repaired' THEN clock_timestamp() END
         WHERE id = $1",
    );
    update.bind(id).bind(state).bind(by.name()).bind(error).execute(&mut **tx).await.map(drop)
}

async fn uncount(tx: &mut PgTransaction<'_>, difference: &Difference) -> sqlx::Result<()> {
    let update = "UPDATE outbox.reconciliation_check SET differences = differences - 1 WHERE name = $1";
    sqlx::query(update).bind(&difference.check).execute(&mut **tx).await.map(drop)
}

async fn remove(tx: &mut PgTransaction<'_>, id: DifferenceId) -> sqlx::Result<()> {
    sqlx::query("DELETE FROM outbox.difference WHERE id = $1").bind(id).execute(&mut **tx).await.map(drop)
}

async fn list_again(tx: &mut PgTransaction<'_>, old: &Difference, now: &Finding) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT INTO outbox.difference (check_name, subject, problem, repair) VALUES ($1, $2, $3, $4)",
    )
    .bind(&old.check)
    .bind(&old.subject)
    .bind(&now.problem)
    .bind(&now.repair)
    .execute(&mut **tx)
    .await
    .map(drop)
}
