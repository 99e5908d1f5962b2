//! A member's entries, played again. They alone say what the lots must hold and where a reversal's points go.

use std::collections::{BTreeMap, HashMap};

use futures_util::TryStreamExt;
use sqlx::PgConnection;
use sqlx::types::Json;

use super::account::{Account, First, Lot, LotKey};
use crate::apps::mileage::model::EntryKind;
use crate::model::Timestamp;

/// Begins the business key of the adjustment that gives back all that had wrongly expired.
pub(super) const CORRECTION: &str = "expiry-correction:";

#[derive(sqlx::FromRow)]
struct Entry {
    id: i64,
    member_id: String,
    kind: EntryKind,
    points: i64,
    business_key: String,
    expires_at: Option<Timestamp>,
    reverses: Option<i64>,
    created_at: Timestamp,
    /// The first lot that it was recorded to draw on.
    first_lot: Option<Json<Lot>>,
}

/// A lot, or `None` for the points that never expire.
type Source = Option<LotKey>;
/// Points by their source, in the order in which they were taken.
type Taken = Vec<(Source, i64)>;

#[derive(Default)]
pub(super) struct Past {
    /// As it should be, so it still has any points that wrongly expired.
    pub account: Account,
    /// Where each credit went, by its entry.
    credits: HashMap<i64, Source>,
    /// The expiry of each credit that has one, by its business key.
    expiries: HashMap<String, Timestamp>,
    debits: HashMap<i64, Taken>,
    /// What the reversal of a credit took from elsewhere because the credit's own points were spent, by
    /// the credit's source and that reversal's entry.
    stand_ins: HashMap<Source, BTreeMap<i64, Taken>>,
    /// These two are by the credit's business key.
    expired: HashMap<String, i64>,
    wrongly_expired: HashMap<String, i64>,
}

impl Past {
    /// The past of each of these members who has entries.
    pub(super) async fn read(
        connection: &mut PgConnection,
        members: &[&str],
    ) -> sqlx::Result<HashMap<String, Self>> {
        let select = sqlx::query_as::<_, Entry>(
            "SELECT id, member_id, kind, points, business_key, expires_at, reverses, created_at,
                    drawn -> 0 AS first_lot
             FROM mileage.entry WHERE member_id = ANY ($1) ORDER BY member_id, id",
        );
        let (mut entries, mut pasts) = (select.bind(members).fetch(connection), HashMap::<_, Self>::new());
        while let Some(entry) = entries.try_next().await? {
            pasts.entry(entry.member_id.clone()).or_default().play(entry);
        }
        Ok(pasts)
    }

    /// The points that were written off although they were not due to be, and have not been given back.
    pub(super) fn wrongly_expired(&self) -> i64 {
        self.wrongly_expired.values().fold(0, |sum, points| sum.saturating_add(*points))
    }

    /// The points of a credit that the member has lost to expiry.
    pub(super) fn lost(&self, credit: &str) -> i64 {
        self.expired.get(credit).unwrap_or(&0) + self.expired_early(credit)
    }

    /// The lots that get a debit's points when it is reversed. The rest of them never expire.
    ///
    /// Points go back where they came from, unless a later reversal found them missing there and took others.
    /// They then replace those others, as if the debit had never been made.
    pub(super) fn give_back(&mut self, debit: i64) -> Vec<Lot> {
        let taken = self.debits.remove(&debit).unwrap_or_default();
        let mut moving: Vec<_> = taken.into_iter().map(|(source, points)| (source, points, debit)).collect();
        let mut lots = Vec::new();
        while let Some((source, points, taken_by)) = moving.pop() {
            let later = self.stand_ins.get_mut(&source).into_iter().flat_map(|all| all.range_mut(taken_by..));
            let mut stand_ins = later.flat_map(|(id, taken)| taken.iter_mut().rev().map(move |it| (*id, it)));
            match stand_ins.find(|(_, (_, left))| *left > 0) {
                Some((reversal, (other, left))) => {
                    let replaced = points.min(*left);
                    *left -= replaced;
                    moving.extend((points > replaced).then_some((source, points - replaced, taken_by)));
                    moving.push((other.clone(), replaced, reversal));
                }
                None => lots.extend(source.map(|(expires_at, credit)| Lot { credit, expires_at, points })),
            }
        }
        lots
    }

    fn play(&mut self, entry: Entry) {
        let Entry { id, kind, points, created_at, .. } = entry;
        match (entry.reverses, entry.first_lot) {
            (Some(debit), _) if points >= 0 => {
                let lots = self.give_back(debit);
                self.account.add(points, lots).ok();
            }
            (Some(credit), _) => self.take_back(id, credit, points.saturating_neg()),
            _ if entry.business_key.starts_with(CORRECTION) && points == self.wrongly_expired() => {
                self.wrongly_expired.clear();
            }
            _ if points >= 0 => self.credit(id, entry.business_key, points, entry.expires_at),
            // An imported expiry names no lot, and has no `expires_at`.
            (_, Some(Json(lot))) if kind == EntryKind::Expiry && entry.expires_at.is_some() => {
                self.expire(lot.credit, points.saturating_neg(), created_at);
            }
            (_, first_lot) => {
                // An imported debit with no date may begin with points that had expired by its import.
                let takes_expired =
                    kind == EntryKind::Expiry || first_lot.is_some_and(|lot| lot.expires_at <= created_at);
                let after = if takes_expired { Timestamp::MIN_UTC } else { created_at };
                let taken = self.take(points.saturating_neg(), First::ExpiringAfter(after));
                if kind == EntryKind::Expiry {
                    for (source, points) in taken {
                        let Some((_, credit)) = source else { continue };
                        *self.expired.entry(credit).or_default() += points;
                    }
                } else {
                    self.debits.insert(id, taken);
                }
            }
        }
    }

    fn credit(&mut self, id: i64, credit: String, points: i64, expires_at: Option<Timestamp>) {
        let lot = expires_at.map(|expires_at| Lot { credit: credit.clone(), expires_at, points });
        self.account.add(points, lot).ok();
        self.expiries.extend(expires_at.map(|at| (credit.clone(), at)));
        self.credits.insert(id, expires_at.map(|at| (at, credit)));
    }

    fn take_back(&mut self, reversal: i64, credit: i64, points: i64) {
        let source = self.credits.get(&credit).cloned().flatten();
        let first = source.as_ref().map_or(First::Lasting, |(at, credit)| First::Lot(*at, credit));
        if let First::Lot(_, credit) = first {
            // The reversal spared what had expired too early, so that is no longer owed.
            let early = self.expired_early(credit);
            self.take(early, first);
            self.wrongly_expired.entry(credit.to_owned()).and_modify(|points| *points -= early);
        }
        let mut taken = self.take(points, first);
        taken.retain(|(other, _)| *other != source);
        self.stand_ins.entry(source).or_default().insert(reversal, taken);
    }

    fn expire(&mut self, credit: String, points: i64, at: Timestamp) {
        let due = self.lot(&credit).filter(|(expires_at, _)| *expires_at <= at);
        let rightly = due.map_or(0, |(expires_at, held)| {
            self.take(points.min(held), First::Lot(expires_at, &credit));
            points.min(held)
        });
        *self.expired.entry(credit.clone()).or_default() += rightly;
        let wrongly = self.wrongly_expired.entry(credit).or_default();
        *wrongly = wrongly.saturating_add(points - rightly);
    }

    /// Only entries that were changed by hand can ask for more than there is.
    fn take(&mut self, points: i64, first: First<'_>) -> Taken {
        let points = points.min(self.account.balance);
        let lots = self.account.take(points.unsigned_abs(), first).unwrap_or_default();
        let lasting = points - lots.iter().map(|lot| lot.points).sum::<i64>();
        let lots = lots.into_iter().map(|lot| (Some((lot.expires_at, lot.credit)), lot.points));
        lots.chain([(None, lasting)]).filter(|(_, points)| *points > 0).collect()
    }

    /// A credit's expiry, and what is left of it.
    fn lot(&self, credit: &str) -> Option<(Timestamp, i64)> {
        let at = *self.expiries.get(credit)?;
        Some((at, *self.account.lots().get(&(at, credit.to_owned()))?))
    }

    fn expired_early(&self, credit: &str) -> i64 {
        self.lot(credit).zip(self.wrongly_expired.get(credit)).map_or(0, |((_, held), gone)| held.min(*gone))
    }
}
