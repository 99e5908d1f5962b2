//! The fault run. It knows Sendoff only as a user does, and never imports the `sendoff` crate.

mod books;
mod changes;
mod check;
mod database;
mod event;
mod faults;
mod ledger;
mod network;
mod operator;
mod producers;
mod receivers;
mod relay;
mod report;
mod schedule;
mod settings;
mod support;
mod world;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::future::join_all;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use self::books::Draft;
use self::changes::{Admin, Done};
use self::check::Evidence;
use self::event::Destination;
use self::operator::{Counts, Stats};
use self::producers::Producers;
pub use self::report::Report;
use self::schedule::{Fault, Kind, RELAYS, Round};
pub use self::settings::Settings;
use self::world::World;

/// How long anything may stand still before the run stops waiting for it.
const PATIENCE: Duration = Duration::from_secs(120);
/// The API's counts may be a second old, and are never as old as this.
const COUNTS_AGE: Duration = Duration::from_millis(1500);

pub async fn run(settings: &Settings) -> Result<Report> {
    let began_at = Instant::now();
    eprintln!("Starting with seed {}. The logs are in {}.", settings.seed, settings.logs.display());
    let world = World::start(settings).await?;
    let operator = world.operator.clone();
    let _retrying = AbortOnDropHandle::new(tokio::spawn(async move { operator.keep_retrying().await }));
    let admin = Admin::new(settings, world.operator.clone(), world.changing_url.as_deref()).await?;
    let stop_changing = CancellationToken::new();
    let changing = AbortOnDropHandle::new(tokio::spawn(admin.work_until(stop_changing.clone())));
    let (producers, producing) = Producers::start(settings, &world.producers_url, schedule::span(settings));
    let (faults, recoveries, resumptions, troubles) = Default::default();
    let lease = settings.lease();
    let mut run = Run { world, producers, lease, began_at, faults, recoveries, resumptions, troubles };

    for round in schedule::plan(settings) {
        if let Err(trouble) = run.play(&round).await {
            run.say(&format!("giving up: {trouble:#}"));
            run.troubles.push(format!("{trouble:#}"));
            run.producers.give_up();
            break;
        }
    }
    run.say("the faults are over");
    let amid_faults = run.producers.confirmed_events();
    run.producers.finish();
    producing.join_all().await.into_iter().collect::<Result<()>>()?;
    Producers::are_gone(&run.world.address).await;
    stop_changing.cancel();
    let done = changing.await?.unwrap_or_else(|trouble| {
        run.troubles.push(format!("{trouble:#}"));
        Done::default()
    });
    if let Err(trouble) = run.drain(settings).await {
        run.troubles.push(format!("{trouble:#}"));
    }
    run.world.network.read_to_the_end().await?;
    run.judge(settings, amid_faults, done).await
}

struct Run {
    world: World,
    producers: Arc<Producers>,
    lease: Duration,
    began_at: Instant,
    faults: BTreeMap<Kind, usize>,
    recoveries: Vec<Duration>,
    resumptions: Vec<Duration>,
    troubles: Vec<String>,
}

impl Run {
    fn say(&self, what: &str) {
        let (secs, events) = (self.began_at.elapsed().as_secs_f64(), self.producers.confirmed_events());
        eprintln!("{secs:6.1} s {events:>8} events  {what}");
    }

    async fn play(&mut self, round: &Round) -> Result<()> {
        self.world.network.receivers.begin_refusing();
        let suffer = async |fault: &Fault| {
            sleep(fault.after).await;
            let announce =
                |victim: &str| self.say(&format!("{}: {victim}, {:.1?}", fault.kind.name(), fault.lasts));
            self.suffer(fault, announce).await.map(|()| fault.kind)
        };
        for kind in join_all(round.storm.iter().map(suffer)).await {
            *self.faults.entry(kind?).or_default() += 1;
        }
        let (recovery, last) = self.probe(&self.producers.destinations).await?;
        self.say(&format!("delivery caught up {recovery:.1?} after the storm, last to {last}"));
        self.recoveries.push(recovery);
        let backlog = self.call_roll().await?;

        // The relay stays dead until the others have taken over.
        let (kind, index) = (Kind::Kill, round.timed_victim);
        self.say(&format!("{}: relay {index}, timed, with pending {backlog}", kind.name()));
        let mut victim = self.world.relays[index].lock().await;
        victim.kill();
        *self.faults.entry(kind).or_default() += 1;
        let resumption = self.probe(&self.producers.destinations).await;
        victim.start().await;
        let (resumption, last) = resumption?;
        self.say(&format!("delivery resumed {resumption:.1?} after that, last to {last}"));
        self.resumptions.push(resumption);
        Ok(())
    }

    /// Commits events for every lane of these destinations, and gives how long the last took to arrive, and where.
    async fn probe(&self, destinations: &[Destination]) -> Result<(Duration, &'static str)> {
        let (began_at, probes) = (Instant::now(), self.producers.draft_probes(destinations));
        let numbers = |probes: &[Draft]| Vec::from_iter(probes.iter().map(|probe| probe.number));
        let receivers = &self.world.network.receivers;
        receivers.spare(&numbers(&probes));
        let mut db = self.world.address.connect().await?;
        self.producers.commit_probes(&mut db, &probes).await?;
        let mut last = destinations[0].name();
        for probes in probes.chunk_by(|one, next| one.destination == next.destination) {
            let (destination, numbers) = (probes[0].destination, numbers(probes));
            while !match destination {
                Destination::Mileage => ledger::has_all(&mut db, &numbers).await?,
                _ => receivers.have_all(&numbers),
            } {
                last = destination.name();
                ensure!(
                    began_at.elapsed() < PATIENCE,
                    "new events did not all reach {last} within {PATIENCE:?}"
                );
                sleep(Duration::from_millis(50)).await;
            }
        }
        Ok((began_at.elapsed(), last))
    }

    /// Waits until every relay is back at work. One that hangs for good would otherwise go unseen, since the
    /// others do its share, and its death would cost no time. Gives what is pending, in words.
    async fn call_roll(&self) -> Result<String> {
        let began_at = Instant::now();
        let is_complete = |counts: Vec<Counts>| counts.iter().all(|destination| destination.relays == RELAYS);
        while !self.world.operator.counts().await.is_ok_and(is_complete) {
            ensure!(began_at.elapsed() < PATIENCE, "a relay was not back at work within {PATIENCE:?}");
            sleep(self.lease / 10).await;
        }
        // The last to come back gets its share of the lanes within two renewals.
        sleep(self.lease / 4).await;
        let counts = self.world.operator.counts().await.unwrap_or_default();
        Ok(Vec::from_iter(counts.iter().map(|it| format!("{} {}", it.name, it.pending))).join(", "))
    }

    /// Waits until nothing is left to deliver, or to purge.
    async fn drain(&self, settings: &Settings) -> Result<()> {
        self.count_down("deliveries", |stats| stats.pending + stats.failed).await?;
        self.say("nothing is pending");
        if !settings.no_purge {
            self.world.shorten_retention().await?;
            self.count_down("the purge", |stats| stats.success).await?;
            self.say("all is purged");
        }
        Ok(())
    }

    async fn count_down(&self, what: &str, count: fn(Stats) -> usize) -> Result<()> {
        let (mut fewest, mut moved_at) = (usize::MAX, Instant::now());
        sleep(COUNTS_AGE).await;
        while fewest > 0 {
            let open = self.world.operator.stats().await.map(count);
            if let Some(open) = open.ok().filter(|&open| open < fewest) {
                (fewest, moved_at) = (open, Instant::now());
            }
            ensure!(moved_at.elapsed() < PATIENCE, "{what} stood still for {PATIENCE:?}");
            sleep(COUNTS_AGE).await;
        }
        Ok(())
    }

    async fn judge(mut self, settings: &Settings, amid_faults: u64, mut done: Done) -> Result<Report> {
        let World { address, operator, network, relays, .. } = &self.world;
        for (index, relay) in relays.iter().enumerate() {
            if relay.lock().await.own_deaths() > 0 {
                self.troubles.push(format!("relay {index} died by itself"));
            }
        }
        let mut db = address.connect().await?;
        let mut evidence = Evidence {
            committed: books::committed(&mut db).await?,
            arrivals: network.receivers.arrivals(),
            accounts: ledger::accounts(&mut db).await?,
            resent: done.resent,
            is_purged: !settings.no_purge,
            ..Evidence::default()
        };
        evidence.arrivals.insert(Destination::Captured, books::effects(&mut db).await?);
        done.operations.insert("amendments", operator.amendments.load(Ordering::Relaxed));
        support::eventually("the API gives its counts", async || {
            let answers = tokio::try_join!(operator.counts(), operator.stats());
            answers.map(|answers| (evidence.counts, evidence.stats) = answers).is_ok()
        })
        .await;
        Ok(Report {
            seed: settings.seed,
            lease: self.lease,
            transactions: self.producers.audit(&evidence.committed)?,
            findings: check::check(&evidence),
            took: self.began_at.elapsed(),
            amid_faults,
            faults: self.faults,
            retries: operator.retries.load(Ordering::Relaxed),
            unprovoked_retries: operator.unprovoked_retries.load(Ordering::Relaxed),
            operations: done.operations,
            recoveries: self.recoveries,
            resumptions: self.resumptions,
            troubles: self.troubles,
        })
    }
}
