//! Paging through a ranking, which has no ids and takes a whole table to work out.
//!
//! Working it out again for each page would make a walk through all pages quadratic. The first page reads
//! only itself. The second reads the rest, which this process keeps for the pages that follow. A cursor is the
//! rank to go on from and the name of the walk, so any other process can take it up too.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::{bad_cursor, page_limit};
use crate::model::{Page, PageRequest};
use crate::outbox::Error;

const READ_AHEAD_ROWS: i64 = 100_000;
const MAX_WALKS: usize = 4;
/// What was read ahead is too old for a walk that has paused this long.
const MAX_PAUSE: Duration = Duration::from_secs(60);

/// The walks through one ranking that are under way, the longest paused first.
pub(in crate::outbox::inspect) struct Ranking<T>(Mutex<VecDeque<Walk<T>>>);

struct Walk<T> {
    name: u64,
    filter: Option<String>,
    /// The rank of the first of `rows`.
    rank: i64,
    rows: VecDeque<T>,
    /// Whether `rows` reach the end of the ranking.
    is_whole: bool,
    paused_at: Instant,
}

impl<T> Ranking<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(VecDeque::new()))
    }

    /// `read` is given how many rows to skip, and how many to select.
    pub async fn page<F: Future<Output = Result<Vec<T>, Error>>>(
        &self,
        filter: Option<&str>,
        request: &PageRequest,
        read: impl FnOnce(i64, i64) -> F,
    ) -> Result<Page<T>, Error> {
        let ((rank, name), limit) = (cursor(request)?, page_limit(request)?);
        let mut walk = match self.take(name, filter).filter(|walk| walk.holds(rank, limit)) {
            Some(walk) => walk,
            None => {
                let wanted = if name.is_some() { READ_AHEAD_ROWS } else { limit } + 1;
                let rows = read(rank, wanted).await?;
                Walk {
                    name: name.unwrap_or_else(rand::random),
                    filter: filter.map(str::to_owned),
                    rank,
                    is_whole: (rows.len() as i64) < wanted,
                    rows: rows.into(),
                    paused_at: Instant::now(),
                }
            }
        };
        // Another process may have given the pages in between.
        walk.advance(rank - walk.rank);
        let items = walk.advance(limit);
        let next_cursor = (!walk.rows.is_empty()).then(|| format!("{}.{:x}", walk.rank, walk.name));
        if name.is_some() && next_cursor.is_some() {
            self.keep(walk);
        }
        Ok(Page { items, next_cursor })
    }

    fn take(&self, name: Option<u64>, filter: Option<&str>) -> Option<Walk<T>> {
        let mut walks = self.walks();
        walks.retain(|walk| walk.paused_at.elapsed() < MAX_PAUSE);
        let index =
            walks.iter().position(|walk| Some(walk.name) == name && walk.filter.as_deref() == filter)?;
        walks.remove(index)
    }

    fn keep(&self, walk: Walk<T>) {
        let mut walks = self.walks();
        if walks.len() == MAX_WALKS {
            walks.pop_front();
        }
        walks.push_back(Walk { paused_at: Instant::now(), ..walk });
    }

    fn walks(&self) -> MutexGuard<'_, VecDeque<Walk<T>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Walk<T> {
    /// Whether it has this page, and knows whether another follows.
    fn holds(&self, rank: i64, limit: i64) -> bool {
        rank >= self.rank && (self.is_whole || rank + limit < self.rank + self.rows.len() as i64)
    }

    fn advance(&mut self, count: i64) -> Vec<T> {
        self.rank += count;
        self.rows.drain(..self.rows.len().min(count as usize)).collect()
    }
}

/// A rank without a name reads that page alone, as it is now.
fn cursor(request: &PageRequest) -> Result<(i64, Option<u64>), Error> {
    let cursor = request.cursor.as_deref().filter(|cursor| !cursor.is_empty()).unwrap_or("0");
    let (rank, name) = cursor.split_once('.').map_or((cursor, None), |(rank, name)| (rank, Some(name)));
    let rank: i64 = rank.parse().map_err(bad_cursor)?;
    let name = name.map(|name| u64::from_str_radix(name, 16)).transpose().map_err(bad_cursor)?;
    Ok((rank.clamp(0, i32::MAX.into()), name))
}
