//! The arithmetic of one member's points.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::format;
use crate::model::Timestamp;

/// Why an account cannot take an entry.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("The member has {}, which does not cover {}.", format::points(*.available), format::points(*.needed))]
    TooFewPoints { available: i64, needed: i128 },
    #[error("The balance would pass the limit of {}.", format::points(i64::MAX))]
    Overflow,
}

/// Points from one credit that expires.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Lot {
    /// The credit's business key.
    pub credit: String,
    pub expires_at: Timestamp,
    pub points: i64,
}

/// A lot's expiry and its credit.
pub(super) type LotKey = (Timestamp, String);

/// The points in each lot, soonest expiry first.
pub(super) type Lots = BTreeMap<LotKey, i64>;

/// Which points a debit takes before any others.
#[derive(Clone, Copy)]
pub(super) enum First<'a> {
    /// Those that expire soonest after this time. Any that had expired by then go last.
    ExpiringAfter(Timestamp),
    /// What is left of one lot.
    Lot(Timestamp, &'a str),
    Lasting,
}

/// Whatever of the balance is in no lot never expires.
#[derive(Default)]
pub(super) struct Account {
    pub balance: i64,
    lots: Lots,
    /// The sum of `lots`.
    in_lots: i128,
}

impl Account {
    pub(super) fn new(balance: i64, lots: Lots) -> Self {
        Self { balance, in_lots: lots.values().copied().map(i128::from).sum(), lots }
    }

    pub(super) fn lots(&self) -> &Lots {
        &self.lots
    }

    /// Adds `points`, which include those of `lots`.
    pub(super) fn add(&mut self, points: i64, lots: impl IntoIterator<Item = Lot>) -> Result<(), Refusal> {
        self.balance = self.balance.checked_add(points).ok_or(Refusal::Overflow)?;
        for lot in lots.into_iter().filter(|lot| lot.points > 0) {
            let held = self.lots.entry((lot.expires_at, lot.credit)).or_default();
            *held = held.checked_add(lot.points).ok_or(Refusal::Overflow)?;
            self.in_lots += i128::from(lot.points);
        }
        Ok(())
    }

    /// Takes `points` away, and gives what came out of each lot.
    pub(super) fn take(&mut self, points: u64, first: First<'_>) -> Result<Vec<Lot>, Refusal> {
        let covered = i64::try_from(points).ok().filter(|points| *points <= self.balance);
        let points =
            covered.ok_or(Refusal::TooFewPoints { available: self.balance, needed: points.into() })?;
        let (mut left, mut drawn) = (points, Vec::new());
        let start = match first {
            First::ExpiringAfter(at) => at + chrono::TimeDelta::nanoseconds(1),
            First::Lot(at, credit) => {
                self.draw((at, credit.to_owned()), &mut left, &mut drawn);
                Timestamp::MIN_UTC
            }
            First::Lasting => Timestamp::MAX_UTC,
        };
        self.draw_from(start, &mut left, &mut drawn);
        if left > 0 {
            let lasting = i128::from(self.balance - (points - left)) - self.in_lots;
            left -= lasting.clamp(0, left.into()) as i64;
            self.draw_from(Timestamp::MIN_UTC, &mut left, &mut drawn);
        }
        self.balance -= points;
        Ok(drawn)
    }

    /// Takes away the first lot, if it has expired by `now`.
    pub(super) fn lapse(&mut self, now: Timestamp) -> Option<Lot> {
        let first = self.lots.first_entry().filter(|first| first.key().0 <= now)?;
        let ((expires_at, credit), points) = first.remove_entry();
        self.in_lots -= i128::from(points);
        // Only a debit that was inserted by hand can leave a lot larger than the balance.
        let points = points.min(self.balance);
        self.balance -= points;
        Some(Lot { credit, expires_at, points })
    }

    fn draw_from(&mut self, start: Timestamp, left: &mut i64, drawn: &mut Vec<Lot>) {
        while *left > 0
            && let Some((key, _)) = self.lots.range((start, String::new())..).next()
        {
            self.draw(key.clone(), left, drawn);
        }
    }

    fn draw(&mut self, key: LotKey, left: &mut i64, drawn: &mut Vec<Lot>) {
        let Some(held) = self.lots.remove(&key) else { return };
        let points = held.min(*left);
        if held > points {
            self.lots.insert(key.clone(), held - points);
        }
        *left -= points;
        self.in_lots -= i128::from(points);
        drawn.push(Lot { expires_at: key.0, credit: key.1, points });
    }
}
