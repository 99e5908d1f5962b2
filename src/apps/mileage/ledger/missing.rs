//! Credits that events are due, and that no delivery will bring.

use std::collections::HashSet;

use futures_util::TryStreamExt;
use sqlx::PgTransaction;

use super::LedgerError;
use super::book::Book;
use super::claim::{self, Claim, Due, Rules};
use crate::model::{EventId, Timestamp};

type Uncredited = (EventId, String, Timestamp, String);

pub(crate) struct MissingCredit {
    pub event: EventId,
    pub points: i64,
}

/// Reports each one. Of events that share a business key, only one is due anything.
pub(crate) async fn missing_credits(
    tx: &mut PgTransaction<'_>,
    mut report: impl FnMut(MissingCredit),
) -> sqlx::Result<()> {
    let (rules, mut keys) = (Rules::load(tx).await?, HashSet::new());
    let declare =
        concat!("DECLARE uncredited CURSOR FOR ", include_str!("sql/uncredited.sql"), "ORDER BY event.id");
    sqlx::query(declare).persistent(false).execute(&mut **tx).await?;
    loop {
        let (mut claims, mut is_done) = (Vec::new(), true);
        let mut events = sqlx::query_as("FETCH 2000 FROM uncredited").persistent(false).fetch(&mut **tx);
        while let Some(event) = events.try_next().await? {
            claims.extend(claim_of(&rules, event));
            is_done = false;
        }
        drop(events);
        if is_done {
            return Ok(());
        }
        let known = claim::look_up(tx, &claims).await?;
        for (claim, known) in claims.into_iter().zip(known) {
            if !known.has_key && keys.insert(claim.business_key) {
                report(MissingCredit { event: claim.event_id, points: claim.points });
            }
        }
    }
}

/// Makes the entry that an event's delivery would have, if that is still missing.
///
/// Enqueuing the event again would send it to every other destination too.
pub(crate) async fn pay_missing(
    tx: &mut PgTransaction<'_>,
    event: EventId,
) -> Result<Option<MissingCredit>, LedgerError> {
    let rules = Rules::load(tx).await?;
    let select = sqlx::query_as(concat!(include_str!("sql/uncredited.sql"), "AND event.id = $1")).bind(event);
    let found = select.persistent(false).fetch_optional(&mut **tx).await?;
    let Some(claim) = found.and_then(|event| claim_of(&rules, event)) else { return Ok(None) };
    let mut book = Book::open(tx, [(claim.member.as_str(), 0)]).await?;
    let known = claim::look_up(tx, std::slice::from_ref(&claim)).await?;
    if known.iter().any(|known| known.has_key || known.has_event) {
        return Ok(None);
    }
    book.credit(claim.entry())?;
    book.close(tx).await?;
    Ok(Some(MissingCredit { event, points: claim.points }))
}

fn claim_of(rules: &Rules, (id, event_type, at, payload): Uncredited) -> Option<Claim> {
    match rules.due(id, &event_type, at, &payload) {
        Ok(Due::Credit(claim)) if claim.points > 0 => Some(claim),
        _ => None,
    }
}
