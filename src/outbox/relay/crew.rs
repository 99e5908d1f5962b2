//! A relay's workers, who may come, change and go while it runs.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use sqlx::PgPool;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;
use uuid::Uuid;

use super::bell::{Bell, locked};
use super::sieve::Filters;
use super::store::{Shared, Store};
use super::warm::Warm;
use super::worker::Worker;
use crate::outbox::log::Topic;
use crate::outbox::{Destination, Error, destination, guard};

pub(crate) struct Crew {
    pub(super) name: String,
    pub(super) lease: Duration,
    pub(super) shared: Arc<Shared>,
    /// For the relay's own loops, and the destinations that it started with.
    pub(super) home: Arc<Warm>,
    /// For the destinations that came later, and the backfills. It may be the same.
    pub(super) annex: Arc<Warm>,
    pub(super) stop: CancellationToken,
    pub(super) tasks: Mutex<JoinSet<()>>,
    /// By the id of their destination.
    teams: Mutex<HashMap<i32, Team>>,
    topics: [Bell; 2],
}

/// The workers of one destination.
struct Team {
    name: String,
    #[cfg_attr(not(feature = "ssr"), allow(dead_code))]
    handlers: Option<usize>,
    workers: Vec<(Uuid, Arc<Bell>)>,
    stop: CancellationToken,
}

/// Destinations that have been recorded, each with the workers that are new to it.
pub(super) struct Enlisted(Vec<(i32, Destination, Vec<Store>)>);

impl Crew {
    pub(super) async fn new(
        name: String,
        lease: Duration,
        pool: PgPool,
        annex: Option<PgPool>,
        filters: Option<Arc<dyn Filters>>,
    ) -> sqlx::Result<Self> {
        let shared = Arc::new(Shared::new(&pool, filters).await?);
        let home = Arc::new(Warm::new(pool));
        Ok(Self {
            name,
            lease,
            shared,
            annex: annex.map_or_else(|| home.clone(), |pool| Arc::new(Warm::new(pool))),
            home,
            stop: CancellationToken::new(),
            tasks: Mutex::default(),
            teams: Mutex::default(),
            topics: Default::default(),
        })
    }

    /// Records the destinations together with their workers, so that no other relay's start can come in between
    /// and take away a type that these want.
    pub(super) async fn enlist(
        &self,
        destinations: Vec<Destination>,
        warm: &Arc<Warm>,
    ) -> Result<Enlisted, Error> {
        destination::check(&destinations)?;
        let actor = format!("relay:{}", self.name);
        let mut tx = destination::begin(&self.home.pool, &actor).await?;
        // A declaration keeps what running workers want, and so these must want the new types first.
        for destination in &destinations {
            let workers = self.workers_of(&destination.name);
            if !workers.is_empty() {
                let (types, grace_secs) = destination.claims();
                let claim = "UPDATE outbox.worker SET types = $2, receipt_grace = make_interval(secs => $3) WHERE id = ANY ($1)";
                sqlx::query(claim).bind(workers).bind(types).bind(grace_secs).execute(&mut *tx).await?;
            }
        }
        let mut enlisted = Vec::new();
        for mut destination in destinations {
            let id = match destination.stored_id {
                Some(id) => id,
                None => destination::record(&mut tx, &mut destination, &actor).await?,
            };
            let stores = self.new_workers(id, &destination, warm);
            for store in &stores {
                store.show_up(&mut tx).await?;
            }
            enlisted.push((id, destination, stores));
        }
        tx.commit().await?;
        Ok(Enlisted(enlisted))
    }

    fn workers_of(&self, name: &str) -> Vec<Uuid> {
        let teams = locked(&self.teams);
        teams
            .values()
            .filter(|team| team.name == name)
            .flat_map(|team| &team.workers)
            .map(|(id, _)| *id)
            .collect()
    }

    fn new_workers(&self, destination_id: i32, destination: &Destination, warm: &Arc<Warm>) -> Vec<Store> {
        let has_team = locked(&self.teams).contains_key(&destination_id);
        let count = if has_team { 0 } else { destination.handlers().unwrap_or(1) };
        let store = |_| Store {
            pool: warm.pool.clone(),
            warm: warm.clone(),
            worker_id: Uuid::now_v7(),
            relay: self.name.clone(),
            lease: self.lease,
            destination_id,
            destination: destination.clone(),
            shared: self.shared.clone(),
            bell: Arc::new(Bell::new(destination)),
        };
        (0..count).map(store).collect()
    }

    pub(super) fn put_to_work(&self, Enlisted(enlisted): Enlisted) {
        let (mut teams, mut tasks) = (locked(&self.teams), locked(&self.tasks));
        while tasks.try_join_next().is_some() {}
        for (id, destination, stores) in enlisted {
            let team = teams.entry(id).or_insert_with(|| Team {
                name: destination.name.clone(),
                handlers: destination.handlers(),
                workers: Vec::new(),
                stop: self.stop.child_token(),
            });
            team.workers.iter().for_each(|(_, bell)| bell.announce(destination.clone()));
            self.shared.workers.fetch_add(stores.len(), Ordering::Relaxed);
            for store in stores {
                team.workers.push((store.worker_id, store.bell.clone()));
                let span = tracing::info_span!("relay", destination = team.name);
                tasks.spawn(
                    guard::exit_on_panic(Worker::new(store.into()).run(team.stop.clone())).instrument(span),
                );
            }
        }
    }

    /// Wakes whoever has work by this news, or everybody for `None`. Says whether there was anybody.
    pub(super) fn ring(&self, news: Option<&[i32]>) -> bool {
        let teams = locked(&self.teams);
        let (topics, teams): (Vec<_>, Vec<_>) = match news {
            Some(ids) => (
                ids.iter().filter_map(|&id| self.bell_of(id)).collect(),
                ids.iter().filter_map(|id| teams.get(id)).collect(),
            ),
            None => (self.topics.iter().collect(), teams.values().collect()),
        };
        let workers = teams.into_iter().flat_map(|team| &team.workers).map(|(_, bell)| &**bell);
        workers.chain(topics).inspect(|bell| bell.ring()).count() > 0
    }

    fn bell_of(&self, topic: i32) -> Option<&Bell> {
        self.topics.get(usize::try_from(Topic::Backfills as i32 - topic).ok()?)
    }

    /// Ends at the next news of `topic`, or at once if there has been some since the last wait. One loop may wait for each.
    pub(crate) async fn hear_of(&self, topic: Topic) {
        self.bell_of(topic as i32).expect("each topic has a bell").wait().await;
    }

    /// Each worker that naps, and when its lease is due.
    pub(super) fn napping(&self) -> Vec<(Uuid, Arc<Bell>, Instant)> {
        let teams = locked(&self.teams);
        let workers = teams.values().flat_map(|team| &team.workers);
        workers.filter_map(|(id, bell)| Some((*id, bell.clone(), (*bell.nap())?))).collect()
    }
}

/// One caller at a time may change the crew.
#[cfg(feature = "ssr")]
impl Crew {
    /// Starts to serve these destinations, or goes on under their new definitions. It is all of them or none.
    pub(crate) async fn serve(&self, destinations: Vec<Destination>) -> Result<(), Error> {
        for destination in &destinations {
            let is_unfit =
                |team: &Team| team.name == destination.name && team.handlers != destination.handlers();
            if locked(&self.teams).values().any(is_unfit) {
                self.dismiss(&destination.name);
            }
        }
        if !destinations.is_empty() {
            self.put_to_work(self.enlist(destinations, &self.annex).await?);
        }
        Ok(())
    }

    /// Has a destination's workers finish what is in flight, and hand their lanes back.
    pub(crate) fn dismiss(&self, name: &str) {
        for (_, team) in locked(&self.teams).extract_if(|_, team| team.name == name) {
            self.shared.workers.fetch_sub(team.workers.len(), Ordering::Relaxed);
            team.stop.cancel();
        }
    }
}
