//! What was last found out about the database.
//!
//! A process has one database. This is global because an error is put into words far from the pool that it
//! came from, and by itself a timeout does not tell its cause.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::Stall;

/// Longer than a request waits for a connection, so that what was seen during that wait explains it.
const CROWDING_MEMORY: Duration = Duration::from_secs(3);

static BOARD: Mutex<Board> = Mutex::new(Board { lasting: None, crowding: None });

struct Board {
    lasting: Option<Lasting>,
    crowding: Option<(Stall, Instant)>,
}

/// A stall that has not ended.
#[derive(Clone, Copy)]
pub(crate) struct Lasting {
    pub stall: Stall,
    /// When the database last became unusable, for this cause or another.
    pub since: Instant,
}

pub(crate) fn lasting() -> Option<Lasting> {
    board().lasting
}

/// Records what a look at the database found, and says whether that is news.
pub(crate) fn post(stall: Option<Stall>, began_at: Instant) -> bool {
    let mut board = board();
    let before = board.lasting;
    board.lasting =
        stall.map(|stall| Lasting { stall, since: before.map_or(began_at, |before| before.since) });
    before.map(|before| before.stall) != stall
}

/// Records why a pool has no connection to spare, though the database answers. It is no stall until
/// somebody has waited in vain.
pub(crate) fn note_crowding(cause: Stall) {
    board().crowding = Some((cause, Instant::now()));
}

pub(super) fn crowding() -> Option<Stall> {
    board().crowding.filter(|(_, at)| at.elapsed() < CROWDING_MEMORY).map(|(cause, _)| cause)
}

fn board() -> MutexGuard<'static, Board> {
    BOARD.lock().unwrap_or_else(PoisonError::into_inner)
}
