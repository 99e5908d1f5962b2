mod ranks;

use std::num::ParseIntError;

pub(super) use self::ranks::Ranking;
use crate::model::{Page, PageRequest};
use crate::outbox::Error;

/// A checked request for a page of a list whose ids fall. Select `id < before`, and `limit + 1` rows.
pub(crate) struct Keyset {
    pub before: i64,
    pub limit: i64,
}

impl Keyset {
    pub(crate) fn new(request: &PageRequest) -> Result<Self, Error> {
        Ok(Self { before: cursor(request)?.unwrap_or(i64::MAX), limit: page_limit(request)? })
    }

    pub(super) fn is_first(&self) -> bool {
        self.before == i64::MAX
    }

    /// Makes the page out of the selected rows. The extra one only tells that another page follows.
    pub(crate) fn page<T>(&self, rows: Vec<T>, id: impl Fn(&T) -> i64) -> Page<T> {
        page(rows, self.limit, |row| id(row).to_string())
    }
}

fn cursor(request: &PageRequest) -> Result<Option<i64>, Error> {
    let cursor = request.cursor.as_deref().filter(|cursor| !cursor.is_empty()).map(str::parse).transpose();
    cursor.map_err(bad_cursor)
}

fn bad_cursor(_: ParseIntError) -> Error {
    Error::Invalid("cursor must be the next_cursor of an earlier page.".to_owned())
}

fn page_limit(request: &PageRequest) -> Result<i64, Error> {
    match request.limit.unwrap_or(50) {
        limit @ 1..=PageRequest::MAX_LIMIT => Ok(limit.into()),
        _ => Err(Error::Invalid(format!("limit must be between 1 and {}.", PageRequest::MAX_LIMIT))),
    }
}

/// Cuts `limit + 1` selected rows down to a page.
fn page<T>(mut items: Vec<T>, limit: i64, cursor: impl Fn(&T) -> String) -> Page<T> {
    let has_more = items.len() as i64 > limit;
    items.truncate(limit as usize);
    let next_cursor = items.last().filter(|_| has_more).map(cursor);
    Page { items, next_cursor }
}
