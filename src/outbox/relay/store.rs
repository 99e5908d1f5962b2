use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use sqlx::{AssertSqlSafe, PgPool, PgTransaction};
use tokio::sync::Semaphore;
use uuid::Uuid;

use super::bell::Bell;
use super::sieve::Filters;
use super::warm::Warm;
use crate::outbox::{Destination, lane};

/// No statement runs this long, so work that does is waiting on a dead connection.
pub(super) const SILENCE_LIMIT: Duration = Duration::from_secs(60);

/// A poll or a renewal waits for no lock, so one that takes this long is probably on a dead connection. The try
/// after it gets all the time that a statement may take.
pub(super) const READ_LIMIT: Duration = Duration::from_secs(8);

pub(super) const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(500);

/// A frozen relay has to lose its locks before its lease ends, or nobody could take over.
pub(super) fn idle_limit(lease: Duration) -> Duration {
    lease.mul_f64(0.8)
}

/// A lane's number, and the token under which this worker leased it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, sqlx::FromRow)]
pub(super) struct Fence {
    pub lane: i16,
    pub token: i64,
}

/// What all the workers of one relay have in common.
pub(super) struct Shared {
    /// Lets one suspect at a time be attempted, so that a death has one culprit.
    pub solo: Arc<Semaphore>,
    /// Keeps slow handlers from holding every connection, which would stop the sinks and the leases.
    pub handlers: Semaphore,
    pub workers: AtomicUsize,
    pub is_utf8: bool,
    pub filters: Option<Arc<dyn Filters>>,
}

impl Shared {
    pub async fn new(pool: &PgPool, filters: Option<Arc<dyn Filters>>) -> sqlx::Result<Self> {
        let connections = pool.options().get_max_connections() as usize;
        Ok(Self {
            solo: Arc::new(Semaphore::new(1)),
            handlers: Semaphore::new((connections * 3 / 4).max(1)),
            workers: AtomicUsize::default(),
            filters,
            is_utf8: sqlx::query_scalar("SELECT getdatabaseencoding() = 'UTF8'").fetch_one(pool).await?,
        })
    }

    pub fn workers(&self) -> usize {
        self.workers.load(Ordering::Relaxed)
    }

    /// A database that is not UTF8 refuses most characters, and with them the whole batch of reports.
    pub fn storable<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let escape = |c: char| if c.is_ascii() { c.to_string() } else { c.escape_unicode().to_string() };
        if self.is_utf8 { text.into() } else { text.chars().map(escape).collect() }
    }
}

/// One worker's way to the database. Its statements are in the modules beside this one.
#[derive(Clone)]
pub(super) struct Store {
    pub pool: PgPool,
    pub warm: Arc<Warm>,
    pub worker_id: Uuid,
    pub relay: String,
    pub lease: Duration,
    pub destination_id: i32,
    pub destination: Destination,
    pub shared: Arc<Shared>,
    pub bell: Arc<Bell>,
}

impl Store {
    pub fn idle_limit(&self) -> Duration {
        idle_limit(self.lease)
    }

    /// The statement that begins a transaction of this worker, with its plans pinned.
    pub fn opening(&self) -> AssertSqlSafe<String> {
        lane::opening("READ COMMITTED", self.idle_limit(), lane::PIN_PLANS)
    }

    /// Begins a transaction and locks lanes in it. Gives those that are still this worker's.
    pub async fn begin_locked(
        &self,
        fences: impl IntoIterator<Item = Fence>,
    ) -> sqlx::Result<(PgTransaction<'static>, BTreeSet<Fence>)> {
        let fences = fences.into_iter().collect();
        let mut tx = lane::begin(&self.pool, self.idle_limit()).await?;
        let locked = self.lock(&mut tx, &fences).await?;
        Ok((tx, locked))
    }

    pub async fn lock(
        &self,
        tx: &mut PgTransaction<'_>,
        fences: &BTreeSet<Fence>,
    ) -> sqlx::Result<BTreeSet<Fence>> {
        let (lanes, tokens): (Vec<i16>, Vec<i64>) =
            fences.iter().map(|fence| (fence.lane, fence.token)).unzip();
        let locked: Vec<Fence> = sqlx::query_as(
            "SELECT lane, token FROM outbox.lane
             WHERE destination_id = $1 AND worker_id = $2 AND (lane, token) IN (SELECT * FROM unnest($3, $4))
             ORDER BY lane
             FOR NO KEY UPDATE",
        )
        .bind(self.destination_id)
        .bind(self.worker_id)
        .bind(lanes)
        .bind(tokens)
        .fetch_all(&mut **tx)
        .await?;
        Ok(locked.into_iter().collect())
    }
}
