//! The relay: a loop that [`watch`]es the log, and a [`worker`] for each destination, over the lanes that it leases.

mod attempt;
mod bell;
mod breaker;
mod chores;
mod crew;
mod decision;
mod detour;
mod keeper;
mod launch;
mod lease;
mod load;
mod memory;
mod omission;
mod pace;
mod poll;
mod settle;
mod settler;
mod shelve;
mod sieve;
mod store;
mod sweep;
mod tenant;
mod ticket;
mod warm;
mod watch;
mod window;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use sqlx::PgPool;
use tracing::Instrument;

use self::bell::locked;
pub(crate) use self::crew::Crew;
pub(crate) use self::sieve::Filters;
use super::error::describe;
use super::{Destination, Error, destination, guard};

/// Delivers committed events. Any number may run against one database, and they share the work.
///
/// It also carries out replays and purges old deliveries. All its work shares the pool, of whatever size from two
/// up, and handlers' transactions take three quarters of it at most. It has no use for more than two connections
/// for each destination, times a handler's concurrency, and six more.
///
/// A handler's or a sink's panic fails one attempt. A panic in the relay itself ends the process with status 70.
#[must_use]
pub struct Relay {
    pool: PgPool,
    name: String,
    lease: Duration,
    destinations: Vec<Destination>,
    annex: Option<PgPool>,
    filters: Option<Arc<dyn Filters>>,
}

impl Relay {
    pub fn new(pool: PgPool) -> Self {
        let name = format!("relay-{:08x}", rand::random::<u32>());
        Self {
            pool,
            name,
            lease: Duration::from_secs(10),
            destinations: Vec::new(),
            annex: None,
            filters: None,
        }
    }

    /// Adds a destination to serve.
    pub fn destination(mut self, destination: Destination) -> Self {
        self.destinations.push(destination);
        self
    }

    /// The name that the history of attempts shows. Give each relay its own; the default is a random one.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// How long other relays wait, after this one falls silent, before they take over its work: 10 s by
    /// default, and from 1 s to 1 hour.
    pub fn lease(mut self, lease: Duration) -> Self {
        self.lease = lease;
        self
    }

    /// Lets it apply filters, and gives it a second pool for backfills and for the destinations that come later.
    #[cfg(feature = "ssr")]
    pub(crate) fn live(self, filters: Arc<dyn Filters>, annex: Option<PgPool>) -> Self {
        Self { filters: Some(filters), annex, ..self }
    }

    /// Declares the destinations, and starts delivering in the background. From then on the relay rides
    /// out database outages by itself.
    pub async fn start(self) -> Result<RunningRelay, Error> {
        if !(Duration::from_secs(1)..=Duration::from_secs(3600)).contains(&self.lease) {
            return Err(Error::Invalid("The lease must be between 1 second and 1 hour.".to_owned()));
        }
        let Self { pool, name, lease, destinations, annex, filters } = self;
        let crew = Arc::new(Crew::new(name, lease, pool.clone(), annex, filters).await?);
        let enlisted = crew.enlist(destinations, &crew.home).await?;
        // This comes before the workers, which would overtake what it finds.
        if let Err(error) = sweep::sweep(&pool).await {
            tracing::warn!(error = describe(&error), "cannot look for deliveries that were passed over");
        }
        destination::warn_of_unserved(&pool).await?;

        crew.put_to_work(enlisted);
        let running = RunningRelay { crew: crew.clone() };
        let loops = crew.stop.clone().run_until_cancelled_owned(async move {
            tokio::join!(
                watch::run(&crew),
                keeper::run(&crew),
                chores::run(&pool),
                chores::backfill(&crew),
                crew.home.give_back_for_ever(),
                crew.annex.give_back_for_ever(),
            )
        });
        locked(&running.crew.tasks).spawn(guard::exit_on_panic(loops.map(drop)).in_current_span());
        Ok(running)
    }
}

/// A started [`Relay`]. Dropping it stops the relay as a crash would: nothing is lost, but its work waits
/// for the lease to run out.
#[must_use = "dropping this stops the relay"]
pub struct RunningRelay {
    pub(crate) crew: Arc<Crew>,
}

impl RunningRelay {
    /// Starts nothing new, lets the attempts in flight finish, records them, and hands the lanes back.
    pub async fn shutdown(self) {
        self.crew.stop.cancel();
        let tasks = std::mem::take(&mut *locked(&self.crew.tasks));
        tasks.join_all().await;
    }
}

impl Drop for RunningRelay {
    fn drop(&mut self) {
        locked(&self.crew.tasks).abort_all();
    }
}
