use std::sync::Arc;
use std::time::Duration;

use sqlx::PgPool;

use super::names;
use crate::apps::mileage::members::{self, Applicant};
use crate::apps::mileage::model::MemberId;
use crate::demo::{Progress, Switch, Trouble};
use crate::outbox::Error;

const MAX_COUNT: u32 = 10_000;
const SIGNUPS_PER_TRANSACTION: u32 = 200;
const MIX_COUNT: u32 = 40;
const MIX_PAUSE: Duration = Duration::from_millis(70);

/// Signs up made-up members in the background, one run at a time.
#[derive(Clone)]
pub(crate) struct Generator {
    pub pool: PgPool,
    pub progress: Progress,
}

impl Generator {
    pub(crate) fn start_burst(&self, total: u32) -> Result<(), Error> {
        if !(1..=MAX_COUNT).contains(&total) {
            return Err(Error::Invalid(format!("The count must be from 1 to {MAX_COUNT}, not {total}.")));
        }
        self.start(total, self.clone().burst(total))
    }

    /// Most are credited at once, some after a retry, and five stay FAILED until a person retries them.
    pub(crate) fn start_mix(&self, switch: Arc<Switch>) -> Result<(), Error> {
        self.start(MIX_COUNT, self.clone().mix(switch))
    }

    fn start(
        &self,
        total: u32,
        run: impl Future<Output = Result<(), Error>> + Send + 'static,
    ) -> Result<(), Error> {
        let busy = || Error::Invalid("Demo users are still being signed up. Wait for them.".to_owned());
        self.progress.start(total, run).then_some(()).ok_or_else(busy)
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
        self.progress.advance(count);
        Ok(count)
    }
}
