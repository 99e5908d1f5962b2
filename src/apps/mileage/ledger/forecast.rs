//! What an event type will earn, and when, once a version is saved.

use sqlx::PgTransaction;

use crate::apps::mileage::model::Policy;
use crate::model::Timestamp;

pub(crate) struct Forecast {
    pub saved: Policy,
    /// From now on, or from the saved version's start if that is past. Each lasts until the next.
    pub spans: Vec<Span>,
    /// The scheduled versions that the saved one cancels.
    pub cancelled: Vec<i32>,
}

pub(crate) struct Span {
    /// `None` for now.
    pub from: Option<Timestamp>,
    /// `None` where events earn nothing.
    pub version: Option<Policy>,
}

#[derive(sqlx::FromRow)]
struct Due {
    due_from: Timestamp,
    due_until: Option<Timestamp>,
    #[sqlx(flatten)]
    version: Policy,
}

/// Reads the schedule in the transaction that has just saved a version. `is_dated` says whether its draft
/// named a start.
pub(crate) async fn forecast(
    tx: &mut PgTransaction<'_>,
    saved: Policy,
    is_dated: bool,
) -> sqlx::Result<Forecast> {
    let now: Timestamp = sqlx::query_scalar("SELECT clock_timestamp()").fetch_one(&mut **tx).await?;
    let start = saved.in_force_from.min(now);
    let due = sqlx::query_as(concat!(
        include_str!("sql/policies.sql"),
        "SELECT greatest(due_from, $2) AS due_from, nullif(due_until, 'infinity') AS due_until, versions.*
         FROM due JOIN versions USING (id, version) WHERE event_type = $1 AND due_until > $2 ORDER BY 1"
    ));
    let due: Vec<Due> = due.bind(&saved.event_type).bind(start).fetch_all(&mut **tx).await?;

    let (mut spans, mut reached) = (Vec::<Span>::new(), Some(start));
    let mut begin = |from: Timestamp, version: Option<Policy>| {
        if spans.last().is_none_or(|last| last.version != version) {
            spans.push(Span { from: (from != start || is_dated && start < now).then_some(from), version });
        }
    };
    for Due { due_from, due_until, version } in due {
        if let Some(gap) = reached.filter(|end| *end < due_from) {
            begin(gap, None);
        }
        begin(due_from, Some(version));
        reached = due_until;
    }
    if let Some(end) = reached {
        begin(end, None);
    }

    // Those that no version before the saved one had cancelled.
    let cancelled = sqlx::query_scalar(
        "SELECT version FROM mileage.policy AS earlier
         WHERE coalesce(first_id, id) = $1 AND version < $2 AND in_force_from >= $3 AND NOT EXISTS (
             SELECT FROM mileage.policy
             WHERE first_id = $1 AND version > earlier.version AND version < $2 AND in_force_from <= earlier.in_force_from
         )
         ORDER BY version",
    );
    let cancelled = cancelled.bind(saved.id).bind(saved.version).bind(saved.in_force_from.max(now));
    Ok(Forecast { cancelled: cancelled.fetch_all(&mut **tx).await?, saved, spans })
}
