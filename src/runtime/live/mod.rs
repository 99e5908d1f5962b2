//! Keeps a running server in line with its file, and with the definitions in the database.

mod file;
mod reload;
mod stored;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use sqlx::PgPool;
use tokio::time::{sleep, timeout};

pub(super) use self::file::Watched;
pub(super) use self::reload::{Origin, Reloads};
pub(super) use self::stored::Served;
use crate::definitions::complain;
use crate::demo::Demo;
use crate::outbox::{Crew, Destination, Topic, declare};

const RETRY_WAIT: Duration = Duration::from_secs(1);
/// The console forgets a complaint that is not made again.
const REPEAT_EVERY: Duration = Duration::from_secs(10);
const ROUND_LIMIT: Duration = Duration::from_secs(30);

/// The relay, as one changes it.
pub(super) struct Staff {
    pub name: String,
    pub pool: PgPool,
    /// An instance that is only a console has none, and just records its file's destinations.
    pub crew: Option<Arc<Crew>>,
    pub demo: Option<Demo>,
}

impl Staff {
    async fn serve(&self, destinations: Vec<Destination>) -> Result<()> {
        let Some(crew) = &self.crew else { return Ok(declare(&self.pool, &destinations).await?) };
        let switched = |destination| match &self.demo {
            Some(demo) => demo.attach(destination),
            None => destination,
        };
        Ok(crew.serve(destinations.into_iter().map(switched).collect()).await?)
    }

    fn dismiss(&self, name: &str) {
        self.crew.iter().for_each(|crew| crew.dismiss(name));
        self.demo.iter().for_each(|demo| demo.detach(name));
    }

    async fn hear_of_definitions(&self) {
        match &self.crew {
            Some(crew) => crew.hear_of(Topic::Definitions).await,
            None => std::future::pending().await,
        }
    }
}

pub(super) struct Live {
    staff: Staff,
    file: Watched,
    stored: Served,
    has_complained: bool,
    is_behind: bool,
}

impl Live {
    /// Serves the stored definitions, or goes on trying to once it runs.
    pub(super) async fn start(staff: Staff, file: Watched, stored: Served) -> Self {
        let mut live = Self { staff, file, stored, has_complained: false, is_behind: false };
        live.round().await;
        live
    }

    pub(super) async fn run(mut self, reloads: &mut Reloads) {
        loop {
            tokio::select! {
                Some(reload) = reloads.recv() => self.file.hear(reload),
                () = self.staff.hear_of_definitions() => {}
                () = sleep(RETRY_WAIT), if self.is_behind => {}
                () = sleep(REPEAT_EVERY), if self.has_complained => {}
            }
            self.round().await;
        }
    }

    async fn round(&mut self) {
        let outcome = async { timeout(ROUND_LIMIT, self.catch_up()).await? }.await;
        if let (Err(error), false) = (&outcome, self.is_behind) {
            tracing::warn!(
                error = super::one_line(error),
                "cannot take in changes to destinations; trying again"
            );
        }
        self.is_behind = outcome.is_err();
    }

    /// Trouble with the file must not hold up the stored definitions, nor the other way round.
    async fn catch_up(&mut self) -> Result<()> {
        let mut outcome = self.file.apply(&self.staff).await;
        if self.staff.crew.is_some() {
            outcome = outcome.and(self.stored.apply(&self.staff, &self.file).await);
        }
        let failure = outcome.as_ref().err();
        let failure = failure
            .map(|error| format!("cannot take in changes to destinations: {}", super::one_line(error)));
        let texts: Vec<_> =
            self.file.complaint.iter().chain(&failure).chain(self.stored.complaints()).take(20).collect();
        if self.has_complained || !texts.is_empty() {
            complain(&self.staff.pool, &self.staff.name, &texts).await?;
            self.has_complained = !texts.is_empty();
        }
        outcome
    }
}
