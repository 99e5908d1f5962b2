use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use sqlx::PgPool;

use super::names;
use super::switch::{Switch, Trouble};
use crate::apps::members::{self, Applicant};
use crate::model::{Generation, MemberId};
use crate::outbox::Error;

const MAX_COUNT: u32 = 10_000;
const SIGNUPS_PER_TRANSACTION: u32 = 200;
const MIX_COUNT: u32 = 40;
const MIX_PAUSE: Duration = Duration::from_millis(70);

/// Signs up made-up members in the background, one run at a time.
#[derive(Clone)]
pub(super) struct Generator {
    pool: PgPool,
    progress: Arc<Mutex<Option<Generation>>>,
}

impl Generator {
    pub(super) fn new(pool: PgPool) -> Self {
        Self { pool, progress: Arc::default() }
    }

    pub(super) fn progress(&self) -> Option<Generation> {
        self.lock().clone()
    }

    pub(super) fn start_burst(&self, total: u32) -> Result<(), Error> {
        if !(1..=MAX_COUNT).contains(&total) {
            return Err(Error::Invalid(format!("The count must be from 1 to {MAX_COUNT}, not {total}.")));
        }
        self.start(total, self.clone().burst(total))
    }

    pub(super) fn start_mix(&self, switch: Arc<Switch>) -> Result<(), Error> {
        self.start(MIX_COUNT, self.clone().mix(switch))
    }

    fn start(
        &self,
        total: u32,
        run: impl Future<Output = Result<(), Error>> + Send + 'static,
    ) -> Result<(), Error> {
        let mut progress = self.lock();
        if progress.as_ref().is_some_and(|run| run.done < run.total && run.error.is_none()) {
            return Err(Error::Invalid("Demo users are still being signed up. Wait for them.".to_owned()));
        }
        *progress = Some(Generation { done: 0, total, error: None });
        let this = self.clone();
        tokio::spawn(async move {
            if let Err(error) = run.await {
                tracing::warn!(%error, "demo signups stopped");
                let reason = match error.is_unavailable() {
                    true => "The database cannot be reached.",
                    false => "The database refused a signup. The server's log has the reason.",
                };
                this.update(|run| run.error = Some(reason.to_owned()));
            }
        });
        Ok(())
    }

    async fn burst(self, total: u32) -> Result<(), Error> {
        let mut done = 0;
        while done < total {
            done += self.sign_up(SIGNUPS_PER_TRANSACTION.min(total - done), |_| ()).await?;
        }
        Ok(())
    }

    async fn mix(self, switch: Arc<Switch>) -> Result<(), Error> {
        let mut done = 0;
        while done < MIX_COUNT {
            let trouble = match done {
                2 | 7 | 15 | 18 | 26 => Some(Trouble::UntilManualRetry),
                _ if done % 5 == 4 => Some(Trouble::FirstAttempt),
                _ => None,
            };
            let plan = |member| {
                if let Some(trouble) = trouble {
                    switch.plan(members::event_key(member), trouble);
                }
            };
            done += self.sign_up(1, plan).await?;
            tokio::time::sleep(MIX_PAUSE).await;
        }
        Ok(())
    }

    /// Returns how many were signed up, which is fewer than `count` when a made-up address was taken.
    async fn sign_up(&self, count: u32, before_commit: impl Fn(MemberId)) -> Result<u32, Error> {
        let applicants: Result<Vec<_>, _> =
            (0..count).map(|_| Applicant::new(&names::made_up_signup())).collect();
        let applicants = applicants.map_err(|errors| Error::Invalid(format!("{errors:?}")))?;
        let mut tx = self.pool.begin().await?;
        let admitted = members::admit(&mut tx, &applicants).await?;
        admitted.iter().copied().for_each(before_commit);
        tx.commit().await?;
        let count = admitted.len() as u32;
        self.update(|run| run.done += count);
        Ok(count)
    }

    fn update(&self, change: impl FnOnce(&mut Generation)) {
        if let Some(run) = self.lock().as_mut() {
            change(run);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Option<Generation>> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
