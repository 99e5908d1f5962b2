//! The relay: a loop that [`watch`]es the log, and a [`worker`] for each destination, over the lanes that it leases.

mod attempt;
mod bell;
mod breaker;
mod chores;
mod decision;
mod detour;
mod keeper;
mod launch;
mod lease;
mod load;
mod pace;
mod poll;
mod settle;
mod settler;
mod shelve;
mod store;
mod sweep;
mod ticket;
mod warm;
mod watch;
mod window;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use sqlx::PgPool;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::error::describe;
use super::{Destination, Error, destination};
use bell::Bell;
use store::{Shared, Store};
use worker::Worker;

/// Delivers committed events. Any number may run against one database, and they share the work.
///
/// It also carries out replays and purges old deliveries. All its work shares the pool, of whatever size from two
/// up, and handlers' transactions take three quarters of it at most. It has no use for more than two connections
/// for each destination, times a handler's concurrency, and six more.
#[must_use]
pub struct Relay {
    pool: PgPool,
    name: String,
    lease: Duration,
    destinations: Vec<Destination>,
}

impl Relay {
    pub fn new(pool: PgPool) -> Self {
        let name = format!("relay-{:08x}", rand::random::<u32>());
        Self { pool, name, lease: Duration::from_secs(10), destinations: Vec::new() }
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

    /// Declares the destinations, and starts delivering in the background. From then on the relay rides
    /// out database outages by itself.
    pub async fn start(self) -> Result<RunningRelay, Error> {
        if !(Duration::from_secs(1)..=Duration::from_secs(3600)).contains(&self.lease) {
            return Err(Error::Invalid("The lease must be between 1 second and 1 hour.".to_owned()));
        }
        let (pool, lease) = (self.pool.clone(), self.lease);
        let (shared, stores) = self.declare().await?;
        // This comes before the workers, which would overtake what it finds.
        if let Err(error) = sweep::sweep(&pool).await {
            tracing::warn!(error = describe(&error), "cannot look for deliveries that were passed over");
        }
        destination::warn_of_unserved(&pool).await?;

        let (stop, mut workers) = (CancellationToken::new(), JoinSet::new());
        let all = stores.clone();
        let loops = async move {
            let keeper = keeper::run(&pool, lease, &all);
            tokio::join!(
                watch::run(&shared.warm, &all),
                keeper,
                chores::run(&pool),
                shared.warm.give_back_for_ever()
            )
        };
        workers.spawn(stop.clone().run_until_cancelled_owned(loops).map(drop));
        for store in stores {
            let span = tracing::info_span!("relay", destination = store.destination.name);
            workers.spawn(Worker::new(store).run(stop.clone()).instrument(span));
        }
        Ok(RunningRelay { stop, workers })
    }

    /// Records the destinations together with their workers, so that no other relay's start can come in between
    /// and take away a type that these want.
    async fn declare(self) -> Result<(Arc<Shared>, Vec<Arc<Store>>), Error> {
        // A handler's transaction locks its lanes, so each one at a time needs lanes of its own.
        let workers =
            |destination: &Destination| if destination.is_handler() { destination.concurrency } else { 1 };
        let shared = Arc::new(Shared::new(&self.pool, self.destinations.iter().map(workers).sum()).await?);
        let (mut tx, ids) =
            destination::record(&self.pool, &self.destinations, &format!("relay:{}", self.name)).await?;
        let mut stores = Vec::new();
        for (destination, destination_id) in self.destinations.iter().zip(ids) {
            for _ in 0..workers(destination) {
                let store = Store {
                    pool: self.pool.clone(),
                    worker_id: uuid::Uuid::now_v7(),
                    relay: self.name.clone(),
                    lease: self.lease,
                    destination_id,
                    destination: destination.clone(),
                    shared: shared.clone(),
                    bell: Bell::default(),
                };
                store.show_up(&mut tx).await?;
                stores.push(Arc::new(store));
            }
        }
        tx.commit().await?;
        Ok((shared, stores))
    }
}

/// A started [`Relay`]. Dropping it stops the relay as a crash would: nothing is lost, but its work waits
/// for the lease to run out.
#[must_use = "dropping this stops the relay"]
pub struct RunningRelay {
    stop: CancellationToken,
    workers: JoinSet<()>,
}

impl RunningRelay {
    /// Starts nothing new, lets the attempts in flight finish, records them, and hands the lanes back.
    pub async fn shutdown(self) {
        self.stop.cancel();
        self.workers.join_all().await;
    }
}
