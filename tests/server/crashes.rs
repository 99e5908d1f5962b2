use std::time::Duration;

use nix::sys::signal::Signal;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::load::Load;
use crate::support::{Database, Sendoff, eventually};

const CONFIG: &str = "apps = ['mileage']\nlease = '2s'";
const ENTRIES: &str = "SELECT count(*) FROM mileage.entry";

#[tokio::test]
async fn killed_at_random_moments_it_credits_each_signup_once() {
    let database = Database::empty().await;
    let sendoff = Sendoff::on(&database).config(CONFIG);
    let (mut load, mut random) = (Load::default(), StdRng::seed_from_u64(7));
    for round in 0..8 {
        let server = sendoff.serve(&[]).await;
        load.aim_at(&server);
        load.wait_for_more(1).await;
        // Some rounds end before the dead relay's lease does, and the others while the new one is crediting.
        if round % 3 != 1 {
            let before = database.count(ENTRIES).await;
            eventually("credits flow", async || database.count(ENTRIES).await > before).await;
        }
        tokio::time::sleep(Duration::from_millis(random.random_range(0..200))).await;
        server.signal(Signal::SIGKILL);
    }
    let server = sendoff.serve(&[]).await;
    load.finish(&server, &database.pool).await;
}

#[tokio::test]
async fn relay_frozen_past_its_lease_is_replaced_and_credits_nothing_twice() {
    let database = Database::empty().await;
    let sendoff = Sendoff::on(&database).config(CONFIG);
    let frozen = sendoff.serve(&[]).await;

    // The lock holds the first relay inside its handler, so that it is frozen with a batch in hand.
    let lock = database.pool.begin_with("BEGIN; LOCK mileage.entry").await.unwrap();
    let member = frozen.sign_up("ada@example.com").await;
    let waiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'";
    eventually("the handler waits", async || database.count(waiting).await > 0).await;
    frozen.signal(Signal::SIGSTOP);
    lock.rollback().await.unwrap();

    let (other, mut load) = (sendoff.serve(&[]).await, Load::default());
    load.aim_at(&other);
    eventually("the other relay takes over", async || other.balance(member).await == 1000).await;
    frozen.signal(Signal::SIGCONT);
    load.wait_for_more(100).await;

    // The woken one must be able to carry on alone.
    load.aim_at(&frozen);
    other.stop().await;
    load.wait_for_more(50).await;
    load.finish(&frozen, &database.pool).await;
}
