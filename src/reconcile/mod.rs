//! Proof that events had their effect: checks that compare what is with what should be, and repair it.
//!
//! A [`Reconciler`] runs each [`Check`] and keeps what it finds in the database. The console lists that,
//! alerts on it and offers the repairs, whichever process has the check.

mod browse;
mod check;
mod counters;
mod outcomes;
mod repair;
mod run;
mod schedule;

use std::sync::Arc;

use sqlx::PgPool;

pub use self::browse::{checks, differences};
use self::check::AnyCheck;
#[cfg_attr(not(feature = "ssr"), allow(unused_imports))]
pub(crate) use self::check::begin_scan;
pub use self::check::{Check, Finding, Findings};
pub use self::repair::{preview_repairs, request_repairs};

/// The checks that this process has.
#[derive(Clone)]
#[must_use]
pub struct Reconciler {
    pool: PgPool,
    checks: Vec<Arc<dyn AnyCheck>>,
    /// Runs queue here, so that those which wait hold no connection.
    turn: Arc<tokio::sync::Mutex<()>>,
}

impl Reconciler {
    /// Starts with two checks. `counters`: the status counters equal the rows. `outcomes`: no stored event is lost.
    pub fn new(pool: PgPool) -> Self {
        Self { pool, checks: Vec::new(), turn: Arc::default() }
            .check(counters::Counters)
            .check(outcomes::Outcomes)
    }

    /// Adds a check, in place of any with its name. Add it after those whose repairs its own depend on.
    pub fn check(mut self, check: impl Check) -> Self {
        self.checks.retain(|other| other.label().0 != check.name());
        self.checks.push(Arc::new(check));
        self
    }

    fn find_check(&self, name: &str) -> Option<&dyn AnyCheck> {
        self.checks.iter().map(|check| &**check).find(|check| check.label().0 == name)
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        self.checks.iter().map(|check| check.label().0).collect()
    }
}
