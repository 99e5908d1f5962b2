//! Reads the ledger.

use std::collections::HashMap;

use sqlx::{PgPool, PgTransaction};

use super::snapshot;
use crate::apps::mileage::model::{LedgerEntry, MemberId, Mileage, MileageTotals};
use crate::model::{EventId, Page, PageRequest};
use crate::outbox::{Error, Keyset};

macro_rules! entries {
    ($rest:literal) => {
        sqlx::query_as(concat!(include_str!("sql/entries.sql"), $rest))
    };
}

pub(super) enum Lookup<'a> {
    Id(i64),
    Key(&'a str),
    Event(EventId),
}

pub(super) async fn find(tx: &mut PgTransaction<'_>, by: Lookup<'_>) -> sqlx::Result<Option<LedgerEntry>> {
    let query = match by {
        Lookup::Id(id) => entries!("WHERE id = $1").bind(id),
        Lookup::Key(key) => entries!("WHERE business_key = $1").bind(key),
        Lookup::Event(id) => entries!("WHERE event_id = $1").bind(id),
    };
    query.fetch_optional(&mut **tx).await
}

pub(crate) async fn entry(pool: &PgPool, id: i64) -> Result<LedgerEntry, Error> {
    let mut tx = snapshot(pool).await?;
    let entry = find(&mut tx, Lookup::Id(id)).await?;
    tx.commit().await?;
    entry.ok_or_else(|| Error::NotFound(format!("There is no ledger entry {id}.")))
}

pub(crate) async fn has_account(pool: &PgPool, member: &str) -> sqlx::Result<bool> {
    let mut tx = snapshot(pool).await?;
    let exists = sqlx::query_scalar("SELECT EXISTS (SELECT FROM mileage.account WHERE member_id = $1)");
    let exists = exists.bind(member).fetch_one(&mut *tx).await?;
    tx.commit().await?;
    Ok(exists)
}

/// The balance of each of these members who has an account.
pub(crate) async fn balances(pool: &PgPool, members: &[MemberId]) -> sqlx::Result<HashMap<MemberId, i64>> {
    let mut tx = snapshot(pool).await?;
    let rows: Vec<(MemberId, i64)> =
        sqlx::query_as("SELECT member_id::bigint, balance FROM mileage.account WHERE member_id = ANY ($1)")
            .bind(members.iter().map(MemberId::to_string).collect::<Vec<_>>())
            .fetch_all(&mut *tx)
            .await?;
    tx.commit().await?;
    Ok(rows.into_iter().collect())
}

/// A member's balance and a page of their entries, if they have an account.
pub(crate) async fn statement(
    pool: &PgPool,
    member: &str,
    page: &PageRequest,
) -> Result<Option<Mileage>, Error> {
    let keyset = Keyset::new(page)?;
    let mut tx = snapshot(pool).await?;
    let balance = sqlx::query_scalar("SELECT balance FROM mileage.account WHERE member_id = $1");
    let Some(balance) = balance.bind(member).fetch_optional(&mut *tx).await? else { return Ok(None) };
    let rows = entries!(
        "WHERE (member_id, id) < ($1, $2) AND member_id >= $1 ORDER BY member_id DESC, id DESC LIMIT $3"
    );
    let rows = rows.bind(member).bind(keyset.before).bind(keyset.limit + 1).fetch_all(&mut *tx).await?;
    let expiring = sqlx::query_as(
        "SELECT sum(points)::bigint AS points, min(expires_at) AS at FROM mileage.lot WHERE member_id = $1
         GROUP BY (expires_at AT TIME ZONE 'UTC')::date ORDER BY at LIMIT 5",
    );
    let expiring = expiring.bind(member).fetch_all(&mut *tx).await?;
    tx.commit().await?;
    let Page { items: entries, next_cursor } = keyset.page(rows, |entry: &LedgerEntry| entry.id);
    Ok(Some(Mileage { balance, expiring, entries, next_cursor }))
}

/// Every member's entries, newest first.
pub(crate) async fn journal(pool: &PgPool, page: &PageRequest) -> Result<Page<LedgerEntry>, Error> {
    let keyset = Keyset::new(page)?;
    let mut tx = snapshot(pool).await?;
    let rows = entries!("WHERE id < $1 ORDER BY id DESC LIMIT $2").bind(keyset.before).bind(keyset.limit + 1);
    let rows = rows.fetch_all(&mut *tx).await?;
    tx.commit().await?;
    Ok(keyset.page(rows, |entry: &LedgerEntry| entry.id))
}

/// Sums a few rows, however long the ledger is.
pub(crate) async fn totals(pool: &PgPool) -> sqlx::Result<MileageTotals> {
    let mut tx = snapshot(pool).await?;
    // The driver has no type for a whole number wider than 64 bits.
    let sums: (String, String, String) =
        sqlx::query_as("SELECT sum(issued)::text, sum(spent)::text, sum(expired)::text FROM mileage.total")
            .fetch_one(&mut *tx)
            .await?;
    tx.commit().await?;
    let parse = |sum: String| sum.parse::<i128>().map_err(|error| sqlx::Error::Decode(error.into()));
    let (issued, spent, expired) = (parse(sums.0)?, parse(sums.1)?, parse(sums.2)?);
    Ok(MileageTotals { issued, spent, expired, outstanding: issued - spent - expired })
}
