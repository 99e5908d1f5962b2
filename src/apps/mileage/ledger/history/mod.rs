//! Imports another system's entries under their business keys, so that no event credits them again.

mod file;
mod time;

use std::collections::HashMap;

use serde::Serialize;
use sqlx::{PgPool, PgTransaction};

use self::file::Line;
use super::account::First;
use super::book::{Book, NewEntry, Which};
use super::{begin, turn};
use crate::apps::mileage::model::{EntryKind, HistoryImport};
use crate::model::Timestamp;
use crate::outbox::{self, Actor, Error};

/// A transaction ends with the first member past this many rows, so that other credits never wait long.
const BATCH_ROWS: usize = 2000;

/// A file that has been read, with each member's rows together and in order.
pub(crate) struct History {
    lines: Vec<Line>,
    /// Each as `column E (Note)`.
    pub ignored_columns: Vec<String>,
}

/// What an import of a mileage history did, or in a preview would do.
#[derive(Serialize, utoipa::ToSchema)]
#[schema(as = HistoryImport)]
pub(crate) struct Imported {
    /// Rows that became entries.
    pub imported: i64,
    /// Rows that the ledger already had.
    pub skipped: i64,
    /// The sum of the imported rows.
    pub points: i128,
    /// The file's columns that were not read, if it has any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignored_columns: Vec<String>,
}

impl History {
    pub(crate) async fn read(bytes: Vec<u8>, encoding: Option<String>) -> Result<Self, Error> {
        let read = tokio::task::spawn_blocking(move || {
            let mut history = file::read(&bytes, encoding.as_deref())?;
            // Of the entries of one day, the credits come first.
            let order = |entry: &NewEntry| (entry.created_at, entry.created_at.is_some() && entry.points < 0);
            history.lines.sort_by(|Line { entry: a, .. }, Line { entry: b, .. }| {
                (&a.member, order(a)).cmp(&(&b.member, order(b)))
            });
            Ok(history)
        });
        read.await.map_err(|error| Error::Invalid(error.to_string()))?.map_err(Error::Invalid)
    }

    /// Tries it whole and, unless this is a preview, then writes it. Each member's rows commit together.
    pub(crate) async fn import(self, pool: &PgPool, is_preview: bool, by: &Actor) -> Result<Imported, Error> {
        let mut tally = pass(pool, &self.lines, by, false).await?;
        if !is_preview && tally.imported > 0 {
            tally = pass(pool, &self.lines, by, true).await?;
        }
        let HistoryImport { imported, skipped, points } = tally;
        Ok(Imported { imported, skipped, points, ignored_columns: self.ignored_columns })
    }
}

async fn pass(pool: &PgPool, mut rest: &[Line], by: &Actor, commits: bool) -> Result<HistoryImport, Error> {
    let mut tally = HistoryImport::default();
    while !rest.is_empty() {
        let last = &rest[BATCH_ROWS.min(rest.len()) - 1].entry.member;
        let batch;
        (batch, rest) = rest.split_at(rest.partition_point(|line| line.entry.member <= *last));

        let _turn = turn(pool, None).await?;
        let (mut tx, before) = (begin(pool).await?, tally.imported);
        let book = enter(&mut tx, batch, by, &mut tally).await?;
        if commits && tally.imported > before {
            book.close(&mut tx).await?;
            outbox::audit(&mut tx, by, "mileage.import", &format!("{} entries", tally.imported - before))
                .await?;
            tx.commit().await?;
        } else {
            tx.rollback().await?;
        }
    }
    Ok(tally)
}

async fn enter(
    tx: &mut PgTransaction<'_>,
    lines: &[Line],
    by: &Actor,
    tally: &mut HistoryImport,
) -> Result<Book, Error> {
    let mut members: Vec<&str> = lines.iter().map(|line| line.entry.member.as_str()).collect();
    members.dedup();
    let mut book = Book::open_with_lots(tx, &members, Which::All).await?;
    let known = known(tx, lines).await?;
    for Line { row, entry } in lines {
        let refuse = |why: &str| Error::Invalid(format!("Row {row}: {why}"));
        match known.get(&entry.business_key) {
            Some((member, points)) if (member, *points) == (&entry.member, entry.points) => {
                tally.skipped += 1;
                continue;
            }
            Some(_) => return Err(refuse("The ledger has its business_key for another member or amount.")),
            None if entry.created_at > Some(book.now) => {
                return Err(refuse("Its created_at lies in the future."));
            }
            None => {}
        }
        tally.imported += 1;
        tally.points += i128::from(entry.points);
        let first = match entry.kind {
            EntryKind::Expiry => Timestamp::MIN_UTC,
            _ => entry.created_at.unwrap_or(Timestamp::MIN_UTC),
        };
        let entry = NewEntry { actor: Some(by.name().to_owned()), ..entry.clone() };
        let entered = if entry.points < 0 {
            book.debit(entry, First::ExpiringAfter(first))
        } else {
            book.credit(entry)
        };
        entered.map_err(|refusal| refuse(&refusal.to_string()))?;
    }
    Ok(book)
}

/// The member and the points of each of these keys that the ledger has.
async fn known(tx: &mut PgTransaction<'_>, lines: &[Line]) -> sqlx::Result<HashMap<String, (String, i64)>> {
    let keys: Vec<&str> = lines.iter().map(|line| line.entry.business_key.as_str()).collect();
    let select = sqlx::query_as(
        "SELECT business_key, member_id, points FROM mileage.entry WHERE business_key = ANY ($1)",
    );
    let rows: Vec<(String, String, i64)> = select.bind(keys).fetch_all(&mut **tx).await?;
    Ok(rows.into_iter().map(|(key, member, points)| (key, (member, points))).collect())
}
