use std::time::Duration;

use super::Reconciler;
use crate::outbox::Error;

const POLL: Duration = Duration::from_secs(1);
const LONGEST_INTERVAL: Duration = Duration::from_hours(366 * 24);

impl Reconciler {
    /// Runs each check `every` so often (a year at most), and makes the repairs that people request, until
    /// the future is dropped. Processes that have the same check share its schedule.
    pub async fn serve(self, every: Duration) {
        let every = every.min(LONGEST_INTERVAL);
        while self.declare(Some(every)).await.inspect_err(complain).is_err() {
            tokio::time::sleep(POLL).await;
        }
        // A long run keeps no repair waiting, nor the reverse.
        tokio::join!(repeat(|| self.run_due(every)), repeat(|| self.make_requested_repairs()));
    }

    /// After a change of checks: forgets those of `before` that it no longer has, and has its own run soon.
    #[cfg(feature = "ssr")]
    pub(crate) async fn take_over_from(&self, before: &Self) {
        let revise = sqlx::query(
            "WITH gone AS (DELETE FROM outbox.reconciliation_check WHERE name = ANY ($2) AND name <> ALL ($1))
             UPDATE outbox.reconciliation_check SET due_at = least(due_at, now()) WHERE name = ANY ($1)",
        );
        let revised = revise.bind(self.names()).bind(before.names()).execute(&self.pool).await;
        revised.map_err(Error::from).inspect_err(complain).ok();
    }

    async fn run_due(&self, every: Duration) -> Result<(), Error> {
        let due: Vec<String> = sqlx::query_scalar(
            "UPDATE outbox.reconciliation_check SET due_at = now() + make_interval(secs => $2)
             WHERE name = ANY (ARRAY(
                 SELECT name FROM outbox.reconciliation_check WHERE name = ANY ($1) AND due_at <= now()
                 FOR NO KEY UPDATE SKIP LOCKED
             ))
             RETURNING name",
        )
        .bind(self.names())
        .bind(every.as_secs_f64())
        .fetch_all(&self.pool)
        .await?;
        for name in due {
            if let Some(check) = self.find_check(&name) {
                self.run_check(check).await?;
            }
        }
        Ok(())
    }
}

async fn repeat<F: Future<Output = Result<(), Error>>>(round: impl Fn() -> F) {
    loop {
        round().await.inspect_err(complain).ok();
        tokio::time::sleep(POLL).await;
    }
}

/// The relay already reports a database that is out of reach.
fn complain(error: &Error) {
    if !error.is_unavailable() {
        tracing::warn!(%error, "cannot reconcile; trying again");
    }
}
