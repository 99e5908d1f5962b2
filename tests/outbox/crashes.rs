//! Relays in processes of their own, which die or freeze. Each test runs itself again as the relay.

use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use nix::sys::signal::{Signal, kill, raise};
use nix::unistd::Pid;
use sendoff::model::Status;
use sendoff::outbox::{Destination, Event, Failure, Handler, Relay, Sink};
use sqlx::{PgPool, PgTransaction};
use tokio::sync::Semaphore;

use super::fixture::{Fixture, Kind, QUICK, assert_in_key_order};
use crate::support::eventually;

const RELAY_OF: &str = "SENDOFF_TEST_RELAY_OF";
const DOOM: &str = "SENDOFF_TEST_DOOM";

/// Writes each label to `effect`, and sends its own process a signal on meeting the doomed one.
struct Doomed {
    pool: PgPool,
    label: String,
    signal: Signal,
}

impl Doomed {
    async fn apply(&self, db: impl sqlx::PgExecutor<'_>, events: &[Event]) -> Result<(), Failure> {
        let labels = events.iter().map(Event::parse).collect::<Result<Vec<String>, _>>()?;
        sqlx::query("INSERT INTO effect (label) SELECT unnest($1)").bind(&labels).execute(db).await?;
        if labels.contains(&self.label) {
            raise(self.signal).unwrap();
        }
        Ok(())
    }
}

impl Handler for Doomed {
    async fn handle(&self, tx: &mut PgTransaction<'_>, events: &[Event]) -> Result<(), Failure> {
        self.apply(&mut **tx, events).await
    }
}

impl Sink for Doomed {
    async fn send(&self, event: &Event) -> Result<(), Failure> {
        self.apply(&self.pool, std::slice::from_ref(event)).await
    }
}

/// In the child, relays until the parent closes standard input. In the parent, does nothing.
async fn become_relay_if_child(kind: Kind, signal: Signal) {
    let (Ok(url), Ok(label)) = (std::env::var(RELAY_OF), std::env::var(DOOM)) else { return };
    let pool = PgPool::connect(&url).await.unwrap();
    let doomed = Doomed { pool: pool.clone(), label, signal };
    let destination = match kind {
        Kind::Handler => Destination::handler("target", ["*"], doomed).timeout(Duration::from_secs(2)),
        Kind::Sink => Destination::sink("target", ["*"], doomed),
    };
    let relay =
        Relay::new(pool).name("child").lease(Duration::from_secs(1)).destination(destination.retry(QUICK));
    let relay = relay.start().await.unwrap();
    tokio::task::spawn_blocking(|| std::io::stdin().lines().next()).await.unwrap();
    relay.shutdown().await;
    std::process::exit(0);
}

struct RelayProcess(Child);

impl RelayProcess {
    fn start(test: &str, f: &Fixture, doom: &str) -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", test]).env(RELAY_OF, &f.db.url).env(DOOM, doom);
        Self(command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap())
    }

    fn is_dead(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }
}

impl Drop for RelayProcess {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

super::fixture::for_both_kinds! {
    an_event_that_kills_its_relay_ends_failed_and_the_rest_flow,
    nothing_is_lost_when_relays_are_killed_again_and_again,
    a_frozen_relay_is_replaced_and_changes_nothing_when_it_thaws,
}

fn this_test() -> String {
    std::thread::current().name().unwrap().to_owned()
}

/// What arrived, with a sink's repeats left out. A handler must have none.
async fn first_arrivals(f: &Fixture, kind: Kind) -> Vec<String> {
    let (mut arrived, mut seen) = (f.arrived().await, std::collections::HashSet::new());
    arrived.retain(|label| kind == Kind::Handler || seen.insert(label.clone()));
    arrived
}

async fn an_event_that_kills_its_relay_ends_failed_and_the_rest_flow(kind: Kind) {
    become_relay_if_child(kind, Signal::SIGKILL).await;
    let f = Fixture::new(kind).await;
    f.flood(300, "n::text").await;
    let mut relay = RelayProcess::start(&this_test(), &f, "150:150");
    eventually("only the poison is left, FAILED", async || {
        if relay.is_dead() {
            relay = RelayProcess::start(&this_test(), &f, "150:150");
        }
        let stats = f.stats().await;
        (stats.success, stats.failed) == (299, 1)
    })
    .await;

    let failed = f.list(Some(Status::Failed)).await.remove(0);
    assert_eq!((failed.key.unwrap().as_str(), failed.retry_count), ("150", 3));
    assert_eq!(
        failed.last_error.unwrap(),
        "The relay's process died while it was attempting this event alone."
    );
    assert!(f.list(Some(Status::Success)).await.iter().all(|neighbour| neighbour.retry_count == 0));
}

async fn nothing_is_lost_when_relays_are_killed_again_and_again(kind: Kind) {
    become_relay_if_child(kind, Signal::SIGKILL).await;
    let f = Fixture::new(kind).await;
    f.flood(3000, "(n % 100)::text").await;
    for doom in ["0:300", "0:1500", "0:2900"] {
        let mut relay = RelayProcess::start(&this_test(), &f, doom);
        eventually("the relay has died", async || relay.is_dead() || f.stats().await.pending == 0).await;
    }
    let _relay = RelayProcess::start(&this_test(), &f, "none");
    f.reaches(0, 3000, 0).await;

    let arrived = first_arrivals(&f, kind).await;
    assert_eq!(arrived.len(), 3000);
    assert_in_key_order(&arrived);
    assert!(f.db.count("SELECT min(token) FROM outbox.lane").await >= 3);
}

async fn a_frozen_relay_is_replaced_and_changes_nothing_when_it_thaws(kind: Kind) {
    become_relay_if_child(kind, Signal::SIGSTOP).await;
    let f = Fixture::new(kind).await;
    f.flood(500, "(n % 20)::text").await;
    let mut frozen = RelayProcess::start(&this_test(), &f, "0:200");
    let expired = "SELECT count(*) FROM outbox.worker WHERE leased_until < now()";
    eventually("its lease has run out", async || f.db.count(expired).await == 1).await;

    let _successor = RelayProcess::start(&this_test(), &f, "none");
    f.reaches(0, 500, 0).await;
    let finished = f.list(None).await;

    let pid = Pid::from_raw(frozen.0.id() as i32);
    writeln!(frozen.0.stdin.as_mut().unwrap()).unwrap();
    eventually("it has thawed and shut down", async || {
        kill(pid, Signal::SIGCONT).unwrap();
        frozen.is_dead()
    })
    .await;
    assert_eq!(f.list(None).await, finished);
    f.reaches(0, 500, 0).await;
    let arrived = first_arrivals(&f, kind).await;
    assert_eq!(arrived.len(), 500);
    assert_in_key_order(&arrived);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn other_keys_flow_while_those_in_flight_at_two_deaths_wait_to_be_attempted_alone() {
    let f = Fixture::new(Kind::Sink).await;
    f.script_async(
        async |label| if label.starts_with("suspect") { std::future::pending().await } else { Ok(()) },
    );
    f.flood(20, "'suspect' || n").await;
    let start = async || {
        let destination = f.destination().timeout(Duration::from_secs(600));
        Relay::new(f.pool.clone())
            .lease(Duration::from_secs(1))
            .destination(destination)
            .start()
            .await
            .unwrap()
    };
    for death in 1..=2 {
        let relay = start().await;
        eventually("all are in flight", async || f.offered().len() >= 20 * death).await;
        drop(relay);
    }

    let _relay = start().await;
    for round in 1..=2 {
        f.flood(6000, "'suspect' || n % 20 + 1").await;
        f.flood(1000, &format!("'healthy{round}-' || n % 100")).await;
        f.reaches(20 + 6000 * round, 1000 * round, 0).await;
    }
    assert_eq!(f.offered().iter().filter(|label| label.starts_with("suspect")).count(), 41);
    assert_in_key_order(&f.arrived().await);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_takeover_marks_one_window_of_a_backlog() {
    let f = Fixture::new(Kind::Sink).await;
    f.flood(10_000, "'k' || n").await;
    f.db.execute(
        "INSERT INTO outbox.worker (id, destination_id, relay, seen_at, leased_until) SELECT gen_random_uuid(), id, 'dead', now(), now()
         FROM outbox.destination;
         UPDATE outbox.lane SET worker_id = (SELECT id FROM outbox.worker);
         DO $$ BEGIN WHILE (outbox.route()).has_more LOOP END LOOP; END $$",
    )
    .await;
    let _relay = f.relay().await;
    f.reaches(0, 10_000, 0).await;
    assert_eq!(f.db.count("SELECT count(*) FROM outbox.finished_delivery").await, 2500);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_relay_that_wins_its_lanes_back_sends_nothing_from_its_old_window() {
    let f = Fixture::new(Kind::Sink).await;
    let gate = Arc::new(Semaphore::new(0));
    let waiting = gate.clone();
    f.script_async(move |_| waiting.clone().acquire_owned().map(|_| Ok(())));
    f.flood(50, "'k' || n").await;
    let _relay = f.relay_for(f.destination().concurrency(1)).await;
    eventually("one is in flight", async || f.offered().len() == 1).await;

    // This is what another relay leaves behind that has taken the lanes, sent everything and stopped.
    f.db.execute(
        "UPDATE outbox.lane SET worker_id = NULL, token = token + 1; DELETE FROM outbox.ready_batch",
    )
    .await;
    let free = "SELECT count(*) FROM outbox.lane WHERE worker_id IS NULL";
    eventually("it has the lanes again", async || f.db.count(free).await == 0).await;
    f.enqueue(&["new"]).await;
    gate.add_permits(1);
    f.reaches(0, 1, 0).await;
    assert_eq!(f.offered()[1..], ["new"]);
}
