//! A look at all of a server's databases, in which none holds up another.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, join_all};
use serde::Serialize;

use super::Service;
use crate::alerts::stall::{Board, Stall};
use crate::model::{Caller, Concerns, Overview, Place, Stats};
use crate::outbox::Error;

const MAX_AGE: Duration = Duration::from_millis(500);
/// A database that takes longer is shown as slow, and nobody waits for it until it has been quick again.
const PATIENCE: Duration = Duration::from_secs(1);
/// A look after a pause has connections to open, and counts as starting for this long. Nobody waits any longer for it.
const FIRST_PATIENCE: Duration = Duration::from_secs(5);
const PAUSE: Duration = Duration::from_secs(30);

/// Which database a [`Service`] is for.
pub(crate) struct Identity {
    pub name: String,
    pub board: Board,
    latest: Mutex<Option<Look>>,
}

impl Identity {
    pub(crate) fn new(name: String, board: Board) -> Self {
        Self { name, board, latest: Mutex::default() }
    }
}

/// A read that all viewers share.
#[derive(Clone)]
struct Look {
    began_at: Instant,
    slow_at: Instant,
    glance: Shared<BoxFuture<'static, Glance>>,
    /// The one before, if that showed a stall.
    stalled: Option<Glance>,
}

/// How a database stands. One that is slow has both.
#[derive(Clone)]
pub(crate) struct Glance {
    pub seen: Option<Arc<(Overview, Concerns)>>,
    pub stall: Option<Stall>,
}

impl From<Stall> for Glance {
    fn from(stall: Stall) -> Self {
        Self { seen: None, stall: Some(stall) }
    }
}

/// One of the server's databases.
#[derive(Serialize, utoipa::ToSchema)]
pub(crate) struct DatabaseState {
    pub name: String,
    /// `up`, `slow`, `starting`, `behind` or `down`.
    pub health: &'static str,
    /// Why it is not `up`.
    pub problem: Option<String>,
    /// These are null while it cannot be read.
    pub stats: Option<Stats>,
    pub oldest_pending_at: Option<DateTime<Utc>>,
    pub differences: Option<i64>,
}

impl Service {
    /// Acts for `caller` in this database, which is one of `all`. The first of those keeps the users.
    pub(crate) fn among(&self, all: &Arc<[Self]>, caller: Caller) -> Self {
        let (access, oidc) = (all[0].access.clone(), all[0].oidc.clone());
        Self { all: Some(all.clone()), access, oidc, ..self.for_caller(caller) }
    }

    /// The same caller in each database that they may use.
    pub(crate) fn each_database(&self) -> Vec<Self> {
        let Some(all) = &self.all else { return vec![self.clone()] };
        let allowed = all.iter().filter(|service| self.caller.scope.has_database(&service.database.name));
        allowed.map(|service| service.among(all, self.caller.clone())).collect()
    }

    /// The names of those databases, unless the server has only one.
    pub(crate) fn database_names(&self) -> Vec<String> {
        let all = self.all.iter().filter(|all| all.len() > 1).flat_map(|all| all.iter());
        all.map(|service| service.database.name.clone())
            .filter(|name| self.caller.scope.has_database(name))
            .collect()
    }

    /// A server's only database goes unnamed.
    pub(crate) fn name_among_many(&self) -> Option<&str> {
        self.all.as_ref().filter(|all| all.len() > 1).map(|_| self.database.name.as_str())
    }

    /// A caller who may not use the database of an address gets the service of another, for the page's frame.
    pub(crate) fn is_the_one_at(&self, place: &Place) -> bool {
        let first = self.all.as_ref().map(|all| &all[0].database.name);
        place.database.as_ref().or(first).is_none_or(|name| *name == self.database.name)
    }

    /// Refuses a database on which work has not begun. Its board has the reason.
    pub(crate) fn require_open(&self) -> Result<(), Error> {
        if self.database.board.is_closed() { Err(Error::Database(sqlx::Error::PoolTimedOut)) } else { Ok(()) }
    }

    /// Each database that the caller may use, by name, as far as they may see it.
    pub(crate) async fn glances(&self) -> Vec<(String, Glance)> {
        join_all(self.each_database().into_iter().map(Self::own_glance)).await
    }

    async fn own_glance(self) -> (String, Glance) {
        let mut glance = self.glance().await;
        if let Some(whole) = glance.seen.as_mut().filter(|_| self.is_limited()) {
            *whole = Arc::new((self.narrowed(whole.0.clone()), Concerns::default()));
        }
        (self.database.name.clone(), glance)
    }

    pub(crate) async fn database_states(&self) -> Vec<DatabaseState> {
        let state = |(name, Glance { seen, stall }): (String, Glance)| {
            let overview = seen.as_deref().map(|(overview, _)| overview);
            DatabaseState {
                name,
                health: match stall {
                    None => "up",
                    Some(Stall::Slow | Stall::PoolBusy) => "slow",
                    Some(Stall::Starting) => "starting",
                    Some(Stall::Behind) => "behind",
                    Some(_) => "down",
                },
                problem: stall.map(|stall| format!("{stall} {}", stall.advice())),
                stats: overview.map(|overview| overview.stats),
                oldest_pending_at: overview.and_then(|overview| overview.oldest_pending_at),
                differences: overview.map(|overview| overview.differences),
            }
        };
        self.glances().await.into_iter().map(state).collect()
    }

    async fn glance(&self) -> Glance {
        if let Some(stall) = self.database.board.stall() {
            return stall.into();
        }
        let Look { began_at, slow_at, glance, stalled } = self.latest_look();
        let unfinished = |_| if Instant::now() < slow_at { Stall::Starting } else { Stall::Slow }.into();
        match stalled {
            Some(stalled) => glance.peek().cloned().unwrap_or(stalled),
            None => {
                tokio::time::timeout_at((began_at + PATIENCE).into(), glance).await.unwrap_or_else(unfinished)
            }
        }
    }

    fn latest_look(&self) -> Look {
        let mut latest = self.database.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let before = match latest.as_ref().map(|look| (look, look.glance.peek())) {
            Some((look, ended)) if ended.is_none() || look.began_at.elapsed() < MAX_AGE => {
                return look.clone();
            }
            Some((look, ended)) => ended.filter(|_| look.began_at.elapsed() < PAUSE),
            None => None,
        };
        let began_at = Instant::now();
        let slow_at = began_at + if before.is_some() { PATIENCE } else { FIRST_PATIENCE };
        let stalled = before.filter(|before| before.stall.is_some()).cloned();
        let service = self.for_caller(Caller::admin("sendoff"));
        let read = async move {
            match tokio::join!(service.overview(), service.concerns()) {
                (Ok(overview), concerns) => Glance {
                    seen: Some(Arc::new((overview, concerns))),
                    stall: (Instant::now() > slow_at).then_some(Stall::Slow),
                },
                (Err(error), _) => Stall::behind(&error).unwrap_or(Stall::Refusing).into(),
            }
        };
        let glance = self.database.board.round(read).boxed().shared();
        tokio::spawn(glance.clone());
        latest.insert(Look { began_at, slow_at, glance, stalled }).clone()
    }
}
