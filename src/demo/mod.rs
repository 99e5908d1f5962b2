//! What `--demo` adds: a fault switch for each destination, runs of made-up events, and a receiver for webhooks.

mod receiver;
mod run;
mod switch;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use sqlx::PgPool;

pub(crate) use self::receiver::Receiver;
pub(crate) use self::run::Progress;
pub(crate) use self::switch::{Switch, Trouble};
use crate::model::{DemoState, Fault, FaultMode};
use crate::outbox::{Destination, Error};

/// With this first delay the three retries take about four seconds.
pub(crate) const FIRST_RETRY_DELAY: Duration = Duration::from_millis(200);
/// This also keeps the probes close together, so that the end of an outage shows soon.
pub(crate) const MAX_RETRY_DELAY: Duration = Duration::from_secs(3);

type Switches = Vec<(String, Arc<Switch>)>;

#[derive(Clone)]
pub(crate) struct Demo {
    pool: PgPool,
    /// The first that was attached is the one to try first. The others follow by name.
    switches: Arc<Mutex<Switches>>,
    pub progress: Progress,
    pub receiver: Arc<Receiver>,
}

impl Demo {
    /// `base_url` is the server's own.
    pub(crate) fn new(pool: PgPool, base_url: &str) -> Self {
        Self {
            pool,
            switches: Arc::default(),
            progress: Progress::default(),
            receiver: Receiver::new(base_url).into(),
        }
    }

    /// Puts a fault switch in front of `destination`: the one that it has had, if any.
    pub(crate) fn attach(&self, destination: Destination) -> Destination {
        let switch = self.switch(destination.name()).unwrap_or_else(|_| {
            let switch =
                Arc::new(Switch::new(self.pool.clone(), destination.name(), destination.time_limit()));
            let mut switches = self.switches();
            switches.push((destination.name().to_owned(), switch.clone()));
            switches[1..].sort_by(|one, other| one.0.cmp(&other.0));
            switch
        });
        destination.intercept(switch)
    }

    pub(crate) fn detach(&self, destination: &str) {
        self.switches().retain(|(name, _)| name != destination);
    }

    fn switches(&self) -> MutexGuard<'_, Switches> {
        self.switches.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn state(&self) -> DemoState {
        let fault =
            |(name, switch): &(String, Arc<Switch>)| Fault { destination: name.clone(), mode: switch.mode() };
        DemoState { faults: self.switches().iter().map(fault).collect(), generation: self.progress.latest() }
    }

    pub(crate) fn set_fault(&self, destination: &str, mode: FaultMode) -> Result<(), Error> {
        self.switch(destination)?.set_mode(mode);
        tracing::info!(destination, ?mode, "demo fault switched");
        Ok(())
    }

    pub(crate) fn switch(&self, destination: &str) -> Result<Arc<Switch>, Error> {
        let found =
            self.switches().iter().find(|(name, _)| name == destination).map(|(_, switch)| switch.clone());
        found.ok_or_else(|| Error::NotFound(format!("This server has no destination named {destination:?}.")))
    }
}
