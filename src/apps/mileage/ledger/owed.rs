//! The credits that are still to come, in business terms.

use std::collections::HashSet;

use sqlx::PgPool;

use super::claim::{self, Due, Rules};
use super::{DESTINATION, snapshot};
use crate::apps::mileage::model::Owed;
use crate::model::{EventId, Timestamp};

/// The most deliveries, and bytes of their payloads, that one reading looks at.
const MAX_EVENTS: usize = 5000;
const MAX_BYTES: i64 = 4 << 20;

/// Works out what the PENDING and FAILED deliveries would credit, by the rules that the handler follows.
pub(crate) async fn owed(pool: &PgPool) -> sqlx::Result<Owed> {
    let mut tx = snapshot(pool).await?;
    let rules = Rules::load(&mut tx).await?;
    let events: Vec<(EventId, String, Timestamp, Option<String>)> =
        sqlx::query_as(include_str!("sql/open_events.sql"))
            .bind(DESTINATION)
            .bind(MAX_EVENTS as i64 + 1)
            .bind(MAX_BYTES)
            .fetch_all(&mut *tx)
            .await?;

    let (mut claims, mut is_exact) = (Vec::new(), events.len() <= MAX_EVENTS);
    for (id, event_type, at, payload) in events.into_iter().take(MAX_EVENTS) {
        match payload.map(|payload| rules.due(id, &event_type, at, &payload)) {
            Some(Ok(Due::Credit(claim))) => claims.push(claim),
            Some(Ok(Due::Nothing(_))) => {}
            Some(Err(_)) | None => is_exact = false,
        }
    }
    let known = claim::look_up(&mut tx, &claims).await?;
    tx.commit().await?;

    // Of events that share a key only one is paid, and which depends on the order of their delivery.
    let mut unpaid: Vec<_> = claims
        .iter()
        .zip(known)
        .filter(|(_, known)| !known.has_key && !known.has_event)
        .map(|(claim, _)| claim)
        .collect();
    unpaid.sort_unstable_by_key(|claim| (&claim.business_key, claim.points));
    unpaid.dedup_by(|repeat, first| {
        let is_repeat = repeat.business_key == first.business_key;
        is_exact &= !is_repeat || (repeat.points, &repeat.member) == (first.points, &first.member);
        is_repeat
    });
    let members: HashSet<_> =
        unpaid.iter().filter(|claim| claim.points > 0).map(|claim| &claim.member).collect();
    let points = unpaid.iter().map(|claim| i128::from(claim.points)).sum();
    Ok(Owed { members: members.len() as i64, points, is_exact })
}
