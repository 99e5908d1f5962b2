//! What a worker does when the database fails it, or has moved on without it.

use std::time::{Duration, Instant};

use tokio::task::JoinError;

use super::Worker;
use super::cadence::Cadence;
use crate::outbox::clean_error;
use crate::outbox::error::{describe, is_connection_error, unless_silent};
use crate::outbox::relay::breaker::Outage;
use crate::outbox::relay::launch::Launcher;
use crate::outbox::relay::settler::Settler;
use crate::outbox::relay::shelve::Shelving;
use crate::outbox::relay::store::{READ_LIMIT, SILENCE_LIMIT};
use crate::outbox::relay::sweep;
use crate::outbox::relay::window::Window;

/// How long the database may refuse this worker's statements before people are shown that.
const REFUSAL_LIMIT: Duration = Duration::from_secs(2);

impl Worker {
    pub(super) fn read_limit(&self) -> Duration {
        if self.is_failing { SILENCE_LIMIT } else { READ_LIMIT }
    }

    /// A task that panicked has taken its tickets with it, and the window would wait for them for ever.
    pub(super) fn start_over(&mut self, error: JoinError) -> sqlx::Error {
        (self.launcher, self.settler) = (Launcher::new(self.store.clone()), Settler::new(self.store.clone()));
        self.window = Window::new(&self.store.destination);
        sqlx::Error::Io(error.into())
    }

    /// Drops what is queued, which may be stale by the time that the database answers. Attempts in flight go on,
    /// and reports are kept, since dropping either would repeat sends.
    pub(super) async fn note_failure(&mut self, error: &sqlx::Error) {
        if !std::mem::replace(&mut self.is_failing, true) {
            tracing::warn!(error = describe(error), "the database failed; trying again");
        }
        self.launcher.abandon_launch(&mut self.window);
        self.window.forget_queued(|_| true);
        self.draining = None;
        (self.shelving, self.cadence) = (Shelving::default(), Cadence::new(Instant::now()));
        if !is_connection_error(error) {
            unless_silent(SILENCE_LIMIT, self.answer_refusal(error)).await.ok();
        }
    }

    /// The database answers, so nothing else would tell people that this destination stands still.
    async fn answer_refusal(&mut self, error: &sqlx::Error) -> sqlx::Result<()> {
        let (now, refusal) = (Instant::now(), error.as_database_error());
        let (first, _) = *self.refusals.insert((self.refusals.map_or(now, |(first, _)| first), now));
        if now - first >= REFUSAL_LIMIT {
            let error = clean_error(&format!("The database refuses its relay's work: {}", describe(error)));
            self.store.report_outage(Some(&Outage { error, age: now - first, delivery: None })).await?;
        }
        if refusal.is_some_and(|refusal| refusal.constraint() == Some("finished_delivery_pkey")) {
            sweep::renumber(&self.store.pool).await?;
        }
        Ok(())
    }

    /// Starts nothing new until it can renew, settle and poll again.
    pub(super) async fn recover(&mut self) -> sqlx::Result<()> {
        self.land_all()?;
        self.renew().await?;
        if !self.are_lanes_locked() {
            self.settler.start(&self.window);
            self.finish_settle().await?;
        }
        self.poll().await?;
        self.is_failing = false;
        tracing::info!("the database answers again");
        Ok(())
    }

    /// A new definition reaches it within moments. A file that nobody reloads does not, and people must be told.
    pub(super) async fn note_tenant(&mut self, is_other: bool, now: Instant) -> sqlx::Result<()> {
        if !is_other {
            self.launcher.breaker.has_news |= self.other_tenant_since.take().is_some();
            return Ok(());
        }
        let age = now - *self.other_tenant_since.get_or_insert(now);
        if age < REFUSAL_LIMIT || self.shown_outage.is_some() {
            return Ok(());
        }
        let error = format!(
            "{} has another tenant for it, and sends nothing until its config file is reloaded.",
            self.store.relay
        );
        self.store.report_outage(Some(&Outage { error, age, delivery: None })).await
    }

    /// Takes back what [`Self::answer_refusal`] has shown, once the refusals have stopped.
    pub(super) fn forget_old_refusals(&mut self) {
        if self.refusals.take_if(|(_, last)| last.elapsed() > REFUSAL_LIMIT * 2).is_some() {
            self.launcher.breaker.has_news = true;
        }
    }
}
