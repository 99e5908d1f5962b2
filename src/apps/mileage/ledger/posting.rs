//! Spends, adjustments and reversals.

use chrono::{Datelike, SubsecRound};
use sqlx::PgTransaction;

use super::account::{First, Refusal};
use super::book::{Book, NewEntry};
use super::lots;
use super::past::Past;
use super::statement::{Lookup, find};
use crate::apps::mileage::model::{EntryKind, LedgerEntry};
use crate::model::Timestamp;
use crate::outbox::Error;

const LOCK_TIMED_OUT: &str = "55P03";

#[derive(Clone, Copy)]
pub(crate) enum Operation {
    Spend {
        points: i64,
    },
    /// Adds points, or takes them away if they are below zero.
    Adjust {
        points: i64,
        expires_at: Option<Timestamp>,
    },
    Reverse {
        entry: i64,
    },
}

pub(crate) struct Posting<'a> {
    pub member: &'a str,
    /// Posting the same again under this key changes nothing.
    pub business_key: &'a str,
    pub operation: Operation,
    pub reason: Option<&'a str>,
    pub actor: &'a str,
}

pub(crate) struct Posted {
    pub entry: LedgerEntry,
    /// Whether the entry was there already.
    pub is_repeat: bool,
    /// The member's balance now. It is below the entry's where a reversal gave back points that had lapsed.
    pub balance: i64,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum LedgerError {
    #[error("This idempotency key was already used for another amount, member or operation.")]
    KeyReused,
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Outbox(#[from] Error),
}

impl From<sqlx::Error> for LedgerError {
    fn from(error: sqlx::Error) -> Self {
        if error.as_database_error().is_some_and(|error| error.code().as_deref() == Some(LOCK_TIMED_OUT)) {
            return Self::Outbox(super::turn::busy());
        }
        // Two members' locks do not keep their requests from racing for one key.
        match error.as_database_error().and_then(|error| error.constraint()) {
            Some("entry_business_key_is_unique") => Self::KeyReused,
            _ => Self::Outbox(error.into()),
        }
    }
}

impl From<LedgerError> for Error {
    fn from(error: LedgerError) -> Self {
        match error {
            LedgerError::Outbox(error) => error,
            refusal => Self::Conflict(refusal.to_string()),
        }
    }
}

/// Appends one entry, after those of any points that have expired. `tx` must be READ COMMITTED.
pub(crate) async fn post(tx: &mut PgTransaction<'_>, posting: &Posting<'_>) -> Result<Posted, LedgerError> {
    let &Posting { member, business_key, operation, reason, actor } = posting;
    let mut book = Book::open(tx, [(member, 0)]).await?;
    if let Some(entry) = find(tx, Lookup::Key(business_key)).await? {
        let is_same = entry.member_id == member && operation.made(&entry);
        let repeat = Posted { entry, is_repeat: true, balance: book.balance(member) };
        return if is_same { Ok(repeat) } else { Err(LedgerError::KeyReused) };
    }
    let (reason, actor) = (reason.map(str::to_owned), Some(actor.to_owned()));
    let entry = NewEntry { reason, actor, ..NewEntry::new(member, business_key) };
    operation.check(book.now)?;
    book.hold(member, lots::read_covering(tx, member, operation.most_taken(), book.now).await?);
    book.expire(member);
    let soonest = First::ExpiringAfter(book.now);
    match operation {
        Operation::Spend { points } => {
            book.debit(NewEntry { kind: EntryKind::Spend, points: -points, ..entry }, soonest)?;
        }
        Operation::Adjust { points, expires_at } => {
            let expires_at = expires_at.map(|at| at.trunc_subsecs(6));
            let entry = NewEntry { kind: EntryKind::Adjustment, points, expires_at, ..entry };
            if points > 0 { book.credit(entry)? } else { book.debit(entry, soonest)? }
        }
        Operation::Reverse { entry: original } => reverse(tx, &mut book, original, entry).await?,
    }
    let balance = book.balance(member);
    book.close(tx).await?;
    let entry = find(tx, Lookup::Key(business_key)).await?.ok_or(sqlx::Error::RowNotFound)?;
    Ok(Posted { entry, is_repeat: false, balance })
}

impl Operation {
    /// How many points' worth of lots it needs to see. A reversal may touch any lot.
    fn most_taken(self) -> u64 {
        match self {
            Self::Spend { points } => points.unsigned_abs(),
            Self::Adjust { points, .. } => points.min(0).unsigned_abs(),
            Self::Reverse { .. } => u64::MAX,
        }
    }

    fn made(self, entry: &LedgerEntry) -> bool {
        match self {
            Self::Spend { points } => {
                entry.kind == EntryKind::Spend && points.checked_neg() == Some(entry.points)
            }
            Self::Adjust { points, expires_at } => {
                (entry.kind, entry.points, entry.expires_at)
                    == (EntryKind::Adjustment, points, expires_at.map(|at| at.trunc_subsecs(6)))
            }
            Self::Reverse { entry: original } => entry.reverses == Some(original),
        }
    }

    fn check(self, now: Timestamp) -> Result<(), Error> {
        let fault = match self {
            Self::Spend { points: ..=0 } => "A spend must be of 1 point or more.",
            Self::Adjust { points: 0, .. } => "An adjustment of 0 points would change nothing.",
            Self::Adjust { points: ..0, expires_at: Some(_) } => {
                "Only points that are added can have an expiry."
            }
            Self::Adjust { expires_at: Some(at), .. } if at <= now || at.year() > 9999 => {
                "The expiry must lie in the future, and before the year 10000."
            }
            _ => return Ok(()),
        };
        Err(Error::Invalid(fault.to_owned()))
    }
}

/// A debit's points return to where they would be without it. A credit's points are taken back, except
/// those that have expired, which the member has lost once already.
async fn reverse(
    tx: &mut PgTransaction<'_>,
    book: &mut Book,
    id: i64,
    entry: NewEntry,
) -> Result<(), LedgerError> {
    let member = entry.member.clone();
    let original = find(tx, Lookup::Id(id)).await?.filter(|original| original.member_id == member);
    let original = original.ok_or_else(|| Error::NotFound(format!("The member has no entry {id}.")))?;
    let refuse = |why: &str| Err(Error::Conflict(format!("Entry {id} {why}.")).into());
    if matches!(original.kind, EntryKind::Expiry | EntryKind::Reversal) {
        return refuse("is an expiry or a reversal, which only an adjustment can make up for");
    }
    if let Some(reversal) = original.reversed_by {
        return refuse(&format!("was already reversed by entry {reversal}"));
    }

    let entry = NewEntry { kind: EntryKind::Reversal, reverses: Some(id), ..entry };
    let mut past = Past::read(tx, &[&member]).await?.remove(&member).unwrap_or_default();
    if original.points < 0 {
        book.refund(NewEntry { points: -original.points, ..entry }, past.give_back(id))?;
        book.expire(&member);
        return Ok(());
    }
    let credit = &original.business_key;
    let points = original.points - past.lost(credit) - book.drawn_from(credit);
    if points <= 0 {
        return refuse("has no points to take back: they have expired, or it gave none");
    }
    let first = original.expires_at.map_or(First::Lasting, |at| First::Lot(at, credit));
    Ok(book.debit(NewEntry { points: -points, ..entry }, first)?)
}
