//! The stored lots, which spare a debit from reading the member's whole past.

use std::collections::HashMap;

use sqlx::{PgConnection, PgTransaction};
use uuid::Uuid;

use super::LedgerError;
use super::account::Lots;
use super::book::{Book, NewEntry};
use super::past::{CORRECTION, Past};
use crate::apps::mileage::model::EntryKind;
use crate::model::Timestamp;

/// All lots of these members, or those that expire by a time.
pub(super) async fn read(
    connection: &mut PgConnection,
    members: &[&str],
    due_by: Option<Timestamp>,
) -> sqlx::Result<HashMap<String, Lots>> {
    let select = sqlx::query_as(
        "SELECT member_id, expires_at, credit, points FROM mileage.lot
         WHERE member_id = ANY ($1) AND expires_at <= coalesce($2::timestamptz, 'infinity')",
    );
    let rows: Vec<(String, Timestamp, String, i64)> =
        select.bind(members).bind(due_by).fetch_all(connection).await?;
    let mut lots = HashMap::<_, Lots>::new();
    for (member, expires_at, credit, points) in rows {
        lots.entry(member).or_default().insert((expires_at, credit), points);
    }
    Ok(lots)
}

/// A member's lots that are due at `now`, and enough of the next to cover `points`, or else all of them.
pub(super) async fn read_covering(
    connection: &mut PgConnection,
    member: &str,
    points: u64,
    now: Timestamp,
) -> sqlx::Result<Lots> {
    let mut limit = 8;
    loop {
        // With "=", the planner might walk all members' lots by their expiry instead.
        let select = sqlx::query_as(
            "SELECT expires_at, credit, points FROM mileage.lot WHERE member_id BETWEEN $1 AND $1
             ORDER BY member_id, expires_at, credit LIMIT $2",
        );
        let rows: Vec<(Timestamp, String, i64)> =
            select.bind(member).bind(limit).fetch_all(&mut *connection).await?;
        let spendable: i128 = rows.iter().filter(|row| row.0 > now).map(|row| i128::from(row.2)).sum();
        if (rows.len() as i64) < limit || spendable > points.into() {
            return Ok(rows.into_iter().map(|(at, credit, points)| ((at, credit), points)).collect());
        }
        limit *= 8;
    }
}

/// How a member's lots, and what has expired from them, differ from the entries.
pub(crate) struct WrongLots {
    pub member: String,
    /// The points that the lots hold and that they should, unless each lot is right.
    pub held_and_due: Option<(i128, i128)>,
    pub wrongly_expired: i64,
}

impl WrongLots {
    fn between(member: &str, stored: &Lots, past: &Past) -> Option<Self> {
        let sum = |lots: &Lots| lots.values().copied().map(i128::from).sum();
        let held_and_due = (stored != past.account.lots()).then(|| (sum(stored), sum(past.account.lots())));
        let wrongly_expired = past.wrongly_expired();
        (held_and_due.is_some() || wrongly_expired > 0).then(|| Self {
            member: member.to_owned(),
            held_and_due,
            wrongly_expired,
        })
    }
}

/// Compares these members' lots with their entries. The connection must be in one snapshot.
pub(crate) async fn wrong_lots(
    connection: &mut PgConnection,
    members: &[&str],
) -> sqlx::Result<Vec<WrongLots>> {
    let (mut stored, mut pasts) =
        (read(connection, members, None).await?, Past::read(connection, members).await?);
    let compare = |member: &&str| {
        let (stored, past) = (stored.remove(*member), pasts.remove(*member));
        WrongLots::between(member, &stored.unwrap_or_default(), &past.unwrap_or_default())
    };
    Ok(members.iter().filter_map(compare).collect())
}

/// Makes a member's lots what the entries say, and gives back what wrongly expired. Gives what was wrong.
pub(crate) async fn restore_lots(
    tx: &mut PgTransaction<'_>,
    member: &str,
) -> Result<Option<WrongLots>, LedgerError> {
    let mut book = Book::open(tx, [(member, 0)]).await?;
    let stored = read(tx, &[member], None).await?.remove(member).unwrap_or_default();
    let past = Past::read(tx, &[member]).await?.remove(member).unwrap_or_default();
    let wrong = WrongLots::between(member, &stored, &past);
    book.hold(member, stored);
    if past.wrongly_expired() > 0 {
        book.credit(NewEntry {
            kind: EntryKind::Adjustment,
            points: past.wrongly_expired(),
            reason: Some("These points had expired, and should not have.".to_owned()),
            actor: Some("reconciliation".to_owned()),
            ..NewEntry::new(member, &format!("{CORRECTION}{}", Uuid::now_v7()))
        })?;
    }
    book.set_lots(member, past.account.lots().clone());
    book.close(tx).await?;
    Ok(wrong)
}
