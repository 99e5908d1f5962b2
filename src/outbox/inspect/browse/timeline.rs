//! The engine's part of a delivery's timeline: from the commit to the receipt.

use sqlx::PgConnection;

use crate::model::{
    Amendment, Attempt, DeliveryDetail, Moment, Outcome, Position, ReceiptStatus, Step, Timestamp,
};

#[derive(sqlx::FromRow)]
struct Row {
    committed_at: Option<Timestamp>,
    broker_topic: Option<String>,
    broker_partition: Option<i32>,
    broker_offset: Option<i64>,
    status: Option<ReceiptStatus>,
    due_at: Option<Timestamp>,
    closed_at: Option<Timestamp>,
    applied_at: Option<Timestamp>,
    closed_by: Option<String>,
    reason: Option<String>,
}

pub(super) async fn read(conn: &mut PgConnection, detail: &DeliveryDetail) -> sqlx::Result<Vec<Moment>> {
    let DeliveryDetail { delivery, attempts, discard_reason, finished_at, .. } = detail;
    let row = sqlx::query_as(include_str!("timeline.sql")).persistent(false);
    let row: Row =
        row.bind(delivery.id).bind(delivery.event_id).bind(&delivery.destination).fetch_one(conn).await?;

    let mut timeline = Vec::new();
    let mut add = |at, step| timeline.push(Moment::new(at, step));
    let committed_at = row.committed_at.unwrap_or(delivery.created_at);
    add(Some(committed_at), Step::Committed);
    // Every other delivery has its event's time.
    if committed_at != delivery.created_at {
        add(Some(delivery.created_at), Step::Resent);
    }
    let step = |Attempt { outcome, relay, duration_ms, error, .. }| Step::Attempt {
        outcome,
        relay,
        duration_ms,
        error,
    };
    let (late, attempts): (Vec<_>, Vec<_>) = attempts
        .iter()
        .cloned()
        .partition(|attempt| discard_reason.is_some() && attempt.outcome == Outcome::Delivered);
    let mut amendments = detail.amendments.iter().cloned().peekable();
    for attempt in attempts {
        // An amendment is made in the same transaction as its retry, just after it.
        let is_retry = attempt.outcome == Outcome::ManualRetry;
        let next_at = detail.attempts.iter().map(|other| other.at).find(|at| *at > attempt.at);
        let until = if is_retry { next_at.unwrap_or(Timestamp::MAX_UTC) } else { attempt.at };
        let mut is_amended = false;
        while let Some(Amendment { at, actor, reason, .. }) =
            amendments.next_if(|amendment| amendment.at <= until)
        {
            is_amended = true;
            add(Some(at), Step::Amended { by: actor, reason });
        }
        if !(is_retry && is_amended) {
            add(Some(attempt.at), step(attempt));
        }
    }
    amendments
        .for_each(|Amendment { at, actor, reason, .. }| add(Some(at), Step::Amended { by: actor, reason }));
    if let (Some(topic), Some(partition), Some(offset)) =
        (row.broker_topic, row.broker_partition, row.broker_offset)
    {
        add(*finished_at, Step::Stored(Position { topic, partition, offset }));
    }
    if let Some(reason) = discard_reason.clone() {
        add(*finished_at, Step::Discarded { reason });
    }
    late.into_iter().for_each(|attempt| add(Some(attempt.at), step(attempt)));
    if let Some(status) = row.status {
        let Row { due_at, applied_at, closed_by: by, reason, .. } = row;
        add(row.closed_at, Step::Receipt { status, due_at, applied_at, by, reason });
    }
    for moment in timeline.iter_mut().filter(|moment| matches!(moment.step, Step::Attempt { .. })) {
        moment.version =
            detail.attempts.iter().find(|attempt| Some(attempt.at) == moment.at).and_then(|own| own.version);
    }
    Ok(timeline)
}
