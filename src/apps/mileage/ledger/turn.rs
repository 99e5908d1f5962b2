//! Writers wait their turn here, holding no connection. If they waited for the ledger's locks in the
//! database, a few of them would have the whole pool, and signups would fail.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::OnceLock;
use std::time::Duration;

use sqlx::PgPool;
use tokio::sync::{Mutex, MutexGuard, Semaphore, SemaphorePermit};

use crate::outbox::Error;

const WAIT_LIMIT: Duration = Duration::from_secs(20);
const QUEUES: usize = 1024;

/// A member's writers queue first among themselves, so that one busy account takes one connection.
static MEMBERS: [Mutex<()>; QUEUES] = [const { Mutex::const_new(()) }; QUEUES];
/// A third of the pool for requests, of which a process has one.
static CONNECTIONS: OnceLock<Semaphore> = OnceLock::new();

/// Keep it for as long as the transaction.
pub(crate) struct Turn {
    _member: MutexGuard<'static, ()>,
    _connection: SemaphorePermit<'static>,
}

/// `member` is `None` for work on many accounts, or on policies.
pub(crate) async fn turn(pool: &PgPool, member: Option<&str>) -> Result<Turn, Error> {
    let share = || Semaphore::new((pool.options().get_max_connections() as usize / 3).max(1));
    let queue = BuildHasherDefault::<DefaultHasher>::new().hash_one(member) as usize % QUEUES;
    let wait = async {
        let _member = MEMBERS[queue].lock().await;
        Some(Turn { _member, _connection: CONNECTIONS.get_or_init(share).acquire().await.ok()? })
    };
    tokio::time::timeout(WAIT_LIMIT, wait).await.ok().flatten().ok_or_else(busy)
}

pub(super) fn busy() -> Error {
    Error::TimedOut("The ledger is busy, so this was not done. Try again.".to_owned())
}
