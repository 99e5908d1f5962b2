//! What was last found out about a database.
//!
//! An error is put into words far from the pool that it came from, and by itself a timeout does not tell its cause. So
//! work on a database runs within its [`Board`], and all other work within that of the process's first.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::Stall;

/// Longer than a request waits for a connection, so that what was seen during that wait explains it.
const CROWDING_MEMORY: Duration = Duration::from_secs(3);

static FIRST: LazyLock<Board> = LazyLock::new(Board::default);

tokio::task_local! {
    static CURRENT: Board;
}

#[derive(Clone, Default)]
pub(crate) struct Board(Arc<Mutex<Notes>>);

#[derive(Default)]
struct Notes {
    lasting: Option<Lasting>,
    crowding: Option<(Stall, Instant)>,
    /// Its schemas are not known to be current, so nothing may be read from it.
    is_closed: bool,
}

/// A stall that has not ended.
#[derive(Clone, Copy)]
pub(crate) struct Lasting {
    pub stall: Stall,
    /// When the database last became unusable, for this cause or another.
    pub since: Instant,
}

impl Board {
    pub(crate) fn current() -> Self {
        CURRENT.try_get().unwrap_or_else(|_| FIRST.clone())
    }

    /// Tasks that `work` spawns are not within it.
    pub(crate) fn round<F: Future>(&self, work: F) -> impl Future<Output = F::Output> + use<F> {
        CURRENT.scope(self.clone(), work)
    }

    pub(crate) fn stall(&self) -> Option<Stall> {
        self.notes().lasting.map(|lasting| lasting.stall)
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.notes().is_closed
    }

    /// Records what a look at the database found, and says whether that is news.
    pub(crate) fn post(&self, stall: Option<Stall>, began_at: Instant) -> bool {
        let mut notes = self.notes();
        let before = notes.lasting;
        notes.lasting =
            stall.map(|stall| Lasting { stall, since: before.map_or(began_at, |before| before.since) });
        before.map(|before| before.stall) != stall
    }

    /// Records why work on the database has not begun, or with `None` that it has.
    pub(crate) fn close_for(&self, stall: Option<Stall>) {
        self.post(stall, Instant::now());
        self.notes().is_closed = stall.is_some();
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) fn lasting() -> Option<Lasting> {
    Board::current().notes().lasting
}

/// Records why a pool has no connection to spare, though the database answers. It is no stall until
/// somebody has waited in vain.
pub(crate) fn note_crowding(cause: Stall) {
    Board::current().notes().crowding = Some((cause, Instant::now()));
}

pub(super) fn crowding() -> Option<Stall> {
    let crowding = Board::current().notes().crowding;
    crowding.filter(|(_, at)| at.elapsed() < CROWDING_MEMORY).map(|(cause, _)| cause)
}
