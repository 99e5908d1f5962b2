//! Concurrent transactions that enqueue, and then commit, roll back, linger or hang up.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::FutureExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use sqlx::{Connection, Executor, PgConnection};
use tokio::task::JoinSet;
use tokio::time::{sleep, sleep_until};

use super::books::{self, Draft};
use super::database::Address;
use super::event::{Committed, Destination};
use super::settings::Settings;
use super::support::eventually;

const QUICK_PRODUCERS: u64 = 6;
const SLOW_PRODUCERS: u64 = 2;
const PAUSE: Duration = Duration::from_millis(50);

/// What the producer was told of a transaction's end.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Answer {
    Committed,
    RolledBack,
    Lost,
}

/// How many transactions ended in each way.
pub struct Transactions {
    pub confirmed: usize,
    pub long: u64,
    pub rolled_back: usize,
    pub unanswered: usize,
    pub unanswered_and_committed: usize,
}

pub struct Producers {
    url: String,
    pub destinations: Vec<Destination>,
    keys_per_destination: f64,
    longest_wait: Duration,
    goal: AtomicU64,
    events_per_sec: f64,
    next_turn: Mutex<Instant>,
    are_faults_over: AtomicBool,
    last_number: AtomicI64,
    confirmed_events: AtomicU64,
    long_transactions: AtomicU64,
    /// By each transaction's first number.
    answers: Mutex<HashMap<i64, Answer>>,
}

impl Producers {
    /// Spreads the events over `span`.
    pub fn start(settings: &Settings, url: &str, span: Duration) -> (Arc<Self>, JoinSet<Result<()>>) {
        let producers = Arc::new(Self {
            url: format!("{url}&application_name=producer"),
            destinations: settings.destinations.clone(),
            keys_per_destination: (settings.events / 100).clamp(20, 2500) as f64,
            longest_wait: settings.lease().mul_f64(1.5),
            goal: AtomicU64::new(settings.events),
            events_per_sec: settings.events as f64 / span.as_secs_f64(),
            next_turn: Mutex::new(Instant::now()),
            are_faults_over: AtomicBool::new(false),
            last_number: AtomicI64::new(0),
            confirmed_events: AtomicU64::new(0),
            long_transactions: AtomicU64::new(0),
            answers: Mutex::default(),
        });
        let mut seeds = StdRng::seed_from_u64(settings.seed);
        let start = |index| producers.clone().produce(index, StdRng::seed_from_u64(seeds.random()));
        let tasks = (0..QUICK_PRODUCERS + SLOW_PRODUCERS).map(start).collect();
        (producers, tasks)
    }

    pub fn confirmed_events(&self) -> u64 {
        self.confirmed_events.load(Ordering::Relaxed)
    }

    /// Lets the producers commit what is left of the goal at full speed, and stop.
    pub fn finish(&self) {
        self.are_faults_over.store(true, Ordering::Relaxed);
    }

    /// Drops what is left of the goal, so that a run which has failed gives its report soon.
    pub fn give_up(&self) {
        self.goal.store(0, Ordering::Relaxed);
    }

    /// Waits until no transaction can still commit, not even one whose producer has hung up.
    pub async fn are_gone(database: &Address) {
        eventually("the producers' sessions have ended", async || {
            let sessions = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'producer'";
            let Ok(mut db) = database.connect().await else { return false };
            matches!(sqlx::query_scalar(sessions).fetch_one(&mut db).await, Ok(0_i64))
        })
        .await;
    }

    async fn produce(self: Arc<Self>, index: u64, mut random: StdRng) -> Result<()> {
        let mut connection = None;
        loop {
            // A slow producer has keys of its own, or all the others would queue for its rows.
            let is_slow = index >= QUICK_PRODUCERS;
            let drafts = self.draft(if is_slow { index } else { 0 }, &mut random);
            let has_met_goal = self.confirmed_events() >= self.goal.load(Ordering::Relaxed);
            match (self.are_faults_over.load(Ordering::Relaxed), has_met_goal) {
                (true, true) => return Ok(()),
                (true, false) => {}
                // The faults have outlasted the events. A trickle keeps something at stake.
                (false, true) => sleep(PAUSE * 10).await,
                (false, false) => sleep_until(self.take_turn(drafts.len()).into()).await,
            }
            match self.transact(connection.take(), &drafts, is_slow, &mut random).await {
                Ok(kept) => connection = kept,
                Err(error) if is_outage(&error) => sleep(PAUSE * 4).await,
                // Nothing that a relay does may fail a producer.
                Err(error) => return Err(anyhow::anyhow!(error).context("a producer's transaction failed")),
            }
        }
    }

    /// Keeps the rate. Time lost to a fault is not made up, since that would flood the relays as they recover.
    fn take_turn(&self, events: usize) -> Instant {
        let mut next = self.next_turn.lock().unwrap();
        let turn = Instant::now().max(*next);
        *next = turn + Duration::from_secs_f64(events as f64 / self.events_per_sec);
        turn
    }

    async fn transact(
        &self,
        connection: Option<PgConnection>,
        drafts: &[Draft],
        is_slow: bool,
        random: &mut StdRng,
    ) -> sqlx::Result<Option<PgConnection>> {
        let mut db = match connection {
            Some(connection) => connection,
            None => PgConnection::connect(&self.url).await?,
        };
        self.note(drafts, Answer::RolledBack);
        db.execute("BEGIN").await?;
        if random.random_bool(0.5) {
            books::enqueue(&mut db, drafts).await?;
            books::change(&mut db, drafts).await?;
        } else {
            books::change(&mut db, drafts).await?;
            books::enqueue(&mut db, drafts).await?;
        }
        books::write_captured(&mut db, drafts).await?;
        if is_slow {
            // This routes the events now, so they commit long after others with later positions.
            if random.random_bool(0.5) {
                db.execute("SET CONSTRAINTS ALL IMMEDIATE").await?;
            }
            self.long_transactions.fetch_add(1, Ordering::Relaxed);
            sleep(self.longest_wait.mul_f64(random.random())).await;
        }
        if random.random_bool(0.1) {
            db.execute("ROLLBACK").await?;
        } else if random.random_bool(0.01) {
            // It sends the COMMIT, and hangs up without waiting for the answer.
            self.note(drafts, Answer::Lost);
            db.execute("COMMIT").now_or_never();
            return Ok(None);
        } else {
            self.commit(&mut db, drafts).await?;
        }
        Ok(Some(db))
    }

    async fn commit(&self, db: &mut PgConnection, drafts: &[Draft]) -> sqlx::Result<()> {
        self.note(drafts, Answer::Lost);
        db.execute("COMMIT").await?;
        self.note(drafts, Answer::Committed);
        self.confirmed_events.fetch_add(drafts.len() as u64, Ordering::Relaxed);
        Ok(())
    }

    fn note(&self, drafts: &[Draft], answer: Answer) {
        self.answers.lock().unwrap().insert(drafts[0].number, answer);
    }

    fn next_number(&self) -> i64 {
        self.last_number.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// A few events on each of a few keys. Low keys are hot, and one run of events in twenty has no key.
    fn draft(&self, key_set: u64, random: &mut StdRng) -> Vec<Draft> {
        let mut drafts = Vec::new();
        for _ in 0..random.random_range(1..=10) {
            let destination = *self.destinations.choose_weighted(random, |it| it.weight()).unwrap();
            let thing = (random.random::<f64>().powi(2) * self.keys_per_destination) as u32;
            let key = random.random_bool(0.95).then(|| format!("{}-{key_set}-{thing}", destination.name()));
            for _ in 0..random.random_range(1..=5) {
                drafts.push(Draft { number: self.next_number(), destination, key: key.clone() });
            }
        }
        drafts
    }

    /// Events on new keys, enough of them to fall in each of a destination's 16 lanes.
    pub fn draft_probes(&self, destinations: &[Destination]) -> Vec<Draft> {
        let probe = |destination| {
            let number = self.next_number();
            Draft { number, destination, key: Some(format!("probe-{number}")) }
        };
        destinations
            .iter()
            .filter(|it| it.is_timed())
            .flat_map(|&destination| [destination; 150])
            .map(probe)
            .collect()
    }

    pub async fn commit_probes(&self, db: &mut PgConnection, probes: &[Draft]) -> sqlx::Result<()> {
        db.execute("BEGIN").await?;
        books::enqueue(db, probes).await?;
        self.commit(db, probes).await
    }

    /// Leaves probes in a prepared transaction named `chaos`, which somebody must commit.
    pub async fn prepare_probes(&self, db: &mut PgConnection) -> sqlx::Result<()> {
        let probes = self.draft_probes(&self.destinations);
        db.execute("BEGIN").await?;
        books::enqueue(db, &probes).await?;
        db.execute("PREPARE TRANSACTION 'chaos'").await?;
        self.note(&probes, Answer::Committed);
        self.confirmed_events.fetch_add(probes.len() as u64, Ordering::Relaxed);
        Ok(())
    }

    /// Checks the producers' tables against the answers that they got, so that neither is taken on trust.
    pub fn audit(&self, committed: &[Committed]) -> Result<Transactions> {
        let numbers: HashSet<i64> = committed.iter().map(|event| event.number).collect();
        let answers = self.answers.lock().unwrap();
        let count = |answer, is_kept| {
            answers.iter().filter(|(first, it)| **it == answer && numbers.contains(first) == is_kept).count()
        };
        let (vanished, revived) = (count(Answer::Committed, false), count(Answer::RolledBack, true));
        ensure!(vanished + revived == 0, "PostgreSQL lost {vanished} commits, and kept {revived} rollbacks");
        Ok(Transactions {
            confirmed: count(Answer::Committed, true),
            long: self.long_transactions.load(Ordering::Relaxed),
            rolled_back: count(Answer::RolledBack, false),
            unanswered: count(Answer::Lost, true) + count(Answer::Lost, false),
            unanswered_and_committed: count(Answer::Lost, true),
        })
    }
}

/// Whether the connection broke, or the server is going down or coming up.
fn is_outage(error: &sqlx::Error) -> bool {
    let code = error.as_database_error().and_then(|error| error.code());
    matches!(error, sqlx::Error::Io(_)) || code.is_some_and(|code| code.starts_with("57P"))
}
