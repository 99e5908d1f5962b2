use std::collections::{HashMap, HashSet};

use sqlx::{AssertSqlSafe, PgTransaction};

use super::book::Book;
use super::claim::{self, Claim, Due, Rules};
use super::{PIN_PLANS, policy, unearned};
use crate::apps::mileage::model::OncePer;
use crate::model::EventId;
use crate::outbox::{Event, Failure, Handler};

/// Credits each event what it is due, once, and notes why the others earn nothing.
pub(super) struct Credit;

impl Handler for Credit {
    async fn handle(&self, tx: &mut PgTransaction<'_>, events: &[Event]) -> Result<(), Failure> {
        let prepare = format!("{PIN_PLANS}; SELECT pg_advisory_xact_lock_shared({})", policy::LOCK);
        sqlx::raw_sql(AssertSqlSafe(prepare)).execute(&mut **tx).await?;
        let rules = Rules::load(tx).await?;

        let (mut claims, mut reasons) = (Vec::with_capacity(events.len()), HashMap::new());
        for event in events {
            match rules.due(event.id, &event.event_type, event.created_at, &event.payload) {
                Ok(Due::Credit(claim)) => claims.push(claim),
                Ok(Due::Nothing(reason)) => drop(reasons.insert(event.id, reason)),
                Err(fault) => return Err(Failure::Reject(fault)),
            }
        }
        if !claims.is_empty() {
            pay(tx, &claims, &mut reasons).await?;
        }
        let notes = events.iter().filter_map(|event| Some((event, reasons.remove(&event.id)?)));
        Ok(unearned::note(tx, notes.collect()).await?)
    }
}

/// Appends an entry for each claim that is new, and gives a reason for each that repeats another event's.
async fn pay(
    tx: &mut PgTransaction<'_>,
    claims: &[Claim],
    reasons: &mut HashMap<EventId, String>,
) -> Result<(), Failure> {
    let mut book = Book::open(tx, claims.iter().map(|claim| (claim.member.as_str(), claim.points))).await?;
    let mut keys = HashSet::with_capacity(claims.len());
    let mut events = HashSet::with_capacity(claims.len());
    for (claim, known) in claims.iter().zip(claim::look_up(tx, claims).await?) {
        if known.has_event || !events.insert(claim.event_id) {
            continue;
        }
        if known.has_key || !keys.insert(&claim.business_key) {
            let reason = match claim.once_per {
                OncePer::Member => "The member has already earned this, and it is paid once per member.",
                OncePer::Event => "The ledger already has a credit for the same reference.",
            };
            reasons.insert(claim.event_id, reason.to_owned());
            continue;
        }
        book.credit(claim.entry()).map_err(|refusal| Failure::Reject(refusal.to_string()))?;
    }
    Ok(book.close(tx).await?)
}
