//! What a replay would cover, and what it would leave out.

use std::collections::HashSet;

use sqlx::{PgPool, QueryBuilder};

use super::selection::Selection;
use crate::model::{ReplayAction, ReplayPreview, ReplayRequest};
use crate::outbox::Error;
use crate::outbox::inspect::search;

/// The matching deliveries of one destination.
#[derive(sqlx::FromRow)]
struct Share {
    name: String,
    count: i64,
    rows: i64,
    is_handler: bool,
    retired: bool,
    paused: bool,
}

/// Counts what a replay would cover, and changes nothing.
pub async fn preview_replay(pool: &PgPool, request: &ReplayRequest) -> Result<ReplayPreview, Error> {
    let selection = Selection::new(request)?;
    let mut query =
        QueryBuilder::new("WITH chosen AS MATERIALIZED (SELECT destination_id, count(*) AS rows, ");
    selection.push_matches(query.push(selection.count()));
    query.push(
        " GROUP BY destination_id)
         SELECT name, count, rows, outbox.is_handler(kind, version), retired, paused
         FROM chosen JOIN outbox.destination ON id = destination_id ORDER BY name",
    );
    selection.await_routing(pool).await?;
    let mut tx = search::begin(pool).await?;
    let now = sqlx::query_scalar("SELECT now()").fetch_one(&mut *tx).await?;
    let shares: Vec<Share> =
        query.build_query_as().persistent(false).fetch_all(&mut *tx).await.map_err(search::explain)?;

    let mut left_out = Vec::from_iter(unfit_rows(request, shares.iter().map(|share| share.rows).sum()));
    let (mut count, mut destinations) = (0, Vec::new());
    let mut warnings = Vec::from_iter(caution(request.action, &selection).map(str::to_owned));
    for share in shares {
        if let Some(why) = share.refusal().filter(|_| request.action == ReplayAction::Resend) {
            left_out.push(format!("{} to {} left out: {why}.", counted(share.count), share.name));
            continue;
        }
        if share.paused && request.action != ReplayAction::Discard {
            warnings.push(format!(
                "The {} destination is paused, so nothing goes until it is resumed.",
                share.name
            ));
        }
        count += share.count;
        destinations.push(share.name);
    }
    let warning = (!warnings.is_empty()).then(|| warnings.join(" "));
    Ok(ReplayPreview { count, destinations, as_of: request.as_of.unwrap_or(now), warning, left_out })
}

impl Share {
    /// Why it takes no resend.
    fn refusal(&self) -> Option<&'static str> {
        match self {
            Self { is_handler: true, .. } => Some("it runs in process, where each event takes effect once"),
            Self { retired: true, .. } => Some("it is retired"),
            _ => None,
        }
    }
}

/// Tells of the deliveries that were named by id, and whose status does not allow the action.
fn unfit_rows(request: &ReplayRequest, matching: i64) -> Option<String> {
    let unfit = request.ids.as_ref()?.iter().collect::<HashSet<_>>().len() as i64 - matching;
    let why = match request.action {
        ReplayAction::Retry => "only FAILED ones can be retried",
        ReplayAction::Discard => "only FAILED and PENDING ones can be discarded",
        ReplayAction::Resend => "only SUCCESS ones can be sent again",
    };
    (unfit > 0).then(|| format!("{} left out: {why}.", counted(unfit)))
}

fn counted(count: i64) -> String {
    format!("{count} {}", if count == 1 { "delivery" } else { "deliveries" })
}

fn caution(action: ReplayAction, selection: &Selection<'_>) -> Option<&'static str> {
    match action {
        ReplayAction::Retry => None,
        ReplayAction::Discard if selection.is_only_failed() => {
            Some("A discarded delivery is never sent, and cannot be brought back.")
        }
        ReplayAction::Discard => Some(
            "A discarded delivery is never sent, and cannot be brought back. One that is being sent at that \
             moment may still arrive, and the audit log then lists it.",
        ),
        ReplayAction::Resend => Some(
            "Each is sent with its original event id, so a consumer with an inbox will drop it as a repeat.",
        ),
    }
}
