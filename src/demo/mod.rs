//! What `--demo` adds: a fault switch for each destination, and runs of made-up events.

mod run;
mod switch;

use std::sync::Arc;
use std::time::Duration;

use sqlx::PgPool;

pub(crate) use self::run::Progress;
pub(crate) use self::switch::{Switch, Trouble};
use crate::model::{DemoState, Fault, FaultMode};
use crate::outbox::{Destination, Error};

/// With this first delay the three retries take about four seconds.
pub(crate) const FIRST_RETRY_DELAY: Duration = Duration::from_millis(200);
/// This also keeps the probes close together, so that the end of an outage shows soon.
pub(crate) const MAX_RETRY_DELAY: Duration = Duration::from_secs(3);

#[derive(Clone, Default)]
pub(crate) struct Demo {
    /// The first that was attached is the one to try first. The others follow by name.
    switches: Vec<(String, Arc<Switch>)>,
    pub progress: Progress,
}

impl Demo {
    /// Puts a fault switch in front of `destination`.
    pub(crate) fn attach(&mut self, pool: &PgPool, destination: Destination) -> Destination {
        let switch = Arc::new(Switch::new(pool.clone(), destination.name(), destination.time_limit()));
        self.switches.push((destination.name().to_owned(), switch.clone()));
        self.switches[1..].sort_by(|one, other| one.0.cmp(&other.0));
        destination.intercept(switch)
    }

    pub(crate) fn state(&self) -> DemoState {
        let faults = self
            .switches
            .iter()
            .map(|(name, switch)| Fault { destination: name.clone(), mode: switch.mode() });
        DemoState { faults: faults.collect(), generation: self.progress.latest() }
    }

    pub(crate) fn set_fault(&self, destination: &str, mode: FaultMode) -> Result<(), Error> {
        self.switch(destination)?.set_mode(mode);
        tracing::info!(destination, ?mode, "demo fault switched");
        Ok(())
    }

    pub(crate) fn switch(&self, destination: &str) -> Result<Arc<Switch>, Error> {
        let found =
            self.switches.iter().find(|(name, _)| name == destination).map(|(_, switch)| switch.clone());
        found.ok_or_else(|| Error::NotFound(format!("This server has no destination named {destination:?}.")))
    }
}
