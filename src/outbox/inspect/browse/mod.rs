//! Reading deliveries, for the console and the API.

mod preview;
mod timeline;

use std::collections::BTreeMap;

use sqlx::types::Json;
use sqlx::{PgConnection, PgPool, Postgres, QueryBuilder};

use super::keyset::Keyset;
use super::search::{self, Search};
use crate::model::{
    Delivery, DeliveryDetail, DeliveryFilter, DeliveryId, EventId, Page, PageRequest, ReceiptStatus, Status,
    Timestamp, Wait,
};
use crate::outbox::Error;

/// Lists the deliveries that match `filter`, newest first. A search that takes over 3 s is an
/// [`Error::TimedOut`], never a shorter list.
pub async fn deliveries(
    pool: &PgPool,
    filter: &DeliveryFilter,
    page: &PageRequest,
) -> Result<Page<Delivery>, Error> {
    let keyset = Keyset::new(page)?;
    let search = Search::new(filter)?;
    let mut tx = search::begin(pool).await?;
    if !keyset.is_first() && !search.is_worth_sorting() {
        search::read_on(&mut tx).await?;
    }
    let oldest = match filter.status.is_none() && !keyset.is_first() {
        true => page_end(&mut tx, &search, &keyset).await.map_err(search::explain)?,
        false => None,
    };
    let rows = select(&mut tx, search::status_conditions(filter.status), keyset.limit + 1, |query| {
        if let Some(oldest) = oldest {
            query.push(" AND id >= ").push_bind(oldest);
        }
        search.narrow(query.push(" AND id < ").push_bind(keyset.before));
    })
    .await
    .map_err(search::explain)?;
    tx.commit().await?;
    let mut page = keyset.page(rows, |row| row.id.0);
    preview::complete(pool, &mut page.items).await?;
    Ok(page)
}

/// The id by which the table that ended the last page fills this one alone. Without that bound, a table with
/// few matches would be searched to its end for every page of the other's.
async fn page_end(
    conn: &mut PgConnection,
    search: &Search<'_>,
    keyset: &Keyset,
) -> sqlx::Result<Option<i64>> {
    let Keyset { before, limit } = keyset;
    let mut query = QueryBuilder::new("");
    for (joint, table) in [("", "open_delivery"), (" UNION ALL ", "finished_delivery")] {
        query.push(format!(
            "{joint}(SELECT id FROM outbox.{table} AS d
             WHERE EXISTS (SELECT FROM outbox.{table} WHERE id = {before}) AND id < {before}"
        ));
        search.narrow(&mut query);
        query.push(format!(" ORDER BY id DESC OFFSET {limit} LIMIT 1)"));
    }
    query.build_query_scalar().persistent(false).fetch_optional(conn).await
}

/// Reads the deliveries with these ids, newest first. An unknown id is left out.
pub async fn deliveries_by_id(pool: &PgPool, ids: &[DeliveryId]) -> Result<Vec<Delivery>, Error> {
    if ids.len() > PageRequest::MAX_LIMIT as usize {
        return Err(Error::Invalid(format!("Ask for {} deliveries at most.", PageRequest::MAX_LIMIT)));
    }
    let mut tx = search::begin(pool).await?;
    let mut deliveries = select_by_id(&mut tx, ids).await?;
    tx.commit().await?;
    preview::complete(pool, &mut deliveries).await?;
    Ok(deliveries)
}

/// Reads one delivery with its payload, its history, and its timeline as far as the receipt.
pub async fn delivery(pool: &PgPool, id: DeliveryId) -> Result<DeliveryDetail, Error> {
    let mut tx = pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
    let delivery = find(&mut tx, id).await?;
    let (payload, Json(headers), discard_reason, finished_at): (_, Json<BTreeMap<String, String>>, _, _) =
        sqlx::query_as(
            "SELECT coalesce(payload::text, ''), coalesce(headers, '{}'), discard_reason, finished_at
             FROM (SELECT) AS one_row
             LEFT JOIN outbox.event ON event.id = $1
             LEFT JOIN outbox.finished_delivery ON finished_delivery.id = $2",
        )
        .bind(delivery.event_id)
        .bind(id)
        .fetch_one(&mut *tx)
        .await?;
    let attempts = sqlx::query_as(include_str!("attempts.sql")).bind(id).fetch_all(&mut *tx).await?;
    let mut detail = DeliveryDetail {
        delivery,
        payload,
        headers,
        attempts,
        discard_reason,
        finished_at,
        timeline: Vec::new(),
    };
    detail.timeline = timeline::read(&mut tx, &detail).await?;
    tx.commit().await?;
    Ok(detail)
}

pub(in crate::outbox) async fn find(conn: &mut PgConnection, id: DeliveryId) -> Result<Delivery, Error> {
    let found = select_by_id(conn, &[id]).await?.pop();
    let mut delivery = found.ok_or_else(|| Error::NotFound(format!("There is no delivery {id}.")))?;
    if delivery.payload_preview.is_empty() {
        preview::fill(conn, &mut [&mut delivery]).await?;
    }
    Ok(delivery)
}

async fn select_by_id(conn: &mut PgConnection, ids: &[DeliveryId]) -> Result<Vec<Delivery>, Error> {
    let narrow =
        |query: &mut QueryBuilder<Postgres>| _ = query.push(" AND id = ANY(").push_bind(ids).push(")");
    Ok(select(conn, ["true", "true"], ids.len() as i64, narrow).await?)
}

/// Reads the newest rows of both delivery tables, each under its own condition and both under `narrow`.
async fn select(
    conn: &mut PgConnection,
    [open, finished]: [&'static str; 2],
    limit: i64,
    narrow: impl Fn(&mut QueryBuilder<Postgres>),
) -> sqlx::Result<Vec<Delivery>> {
    const COLUMNS: &str =
        "id, event_id, destination_id, type, key, retry_count, last_error, created_at, last_attempt_at";
    const FINISHED_STATE: &str = "CASE WHEN discard_reason IS NULL THEN 'success' ELSE 'discarded' END";
    let mut query = QueryBuilder::new(format!(
        "WITH listed AS ((SELECT {COLUMNS}, state, pos, due_at FROM outbox.open_delivery AS d WHERE {open}"
    ));
    narrow(&mut query);
    query.push(format!(
        " ORDER BY id DESC LIMIT {limit})
         UNION ALL (SELECT {COLUMNS}, {FINISHED_STATE}, NULL, NULL FROM outbox.finished_delivery AS d WHERE {finished}"
    ));
    narrow(&mut query);
    query.push(format!(" ORDER BY id DESC LIMIT {limit}) ORDER BY id DESC LIMIT {limit})\n"));
    query.push(include_str!("describe.sql"));
    // These tables swing between empty and huge, so a plan is not worth keeping. Such a statement needs a
    // transaction, or a pooler could prepare it on one server connection and run it on another.
    let rows: Vec<Row> = query.build_query_as().persistent(false).fetch_all(conn).await?;
    Ok(rows.into_iter().map(Delivery::from).collect())
}

#[derive(sqlx::FromRow)]
struct Row {
    id: DeliveryId,
    event_id: EventId,
    destination: String,
    event_type: String,
    key: Option<String>,
    state: String,
    retry_count: i32,
    last_error: Option<String>,
    payload_preview: String,
    is_payload_cut: bool,
    created_at: Timestamp,
    last_attempt_at: Option<Timestamp>,
    due_at: Option<Timestamp>,
    blocked_by: Option<DeliveryId>,
    is_behind_failure: bool,
    receipt: Option<ReceiptStatus>,
    paused: bool,
    in_outage: bool,
    served: bool,
}

impl Row {
    fn wait(&self) -> Wait {
        match (self.blocked_by, self.due_at) {
            (_, Some(until)) if self.state == "scheduled" => Wait::Scheduled { until },
            // It would not go even if its destination were well.
            (Some(by), _) if self.is_behind_failure => Wait::Blocked { by },
            _ if self.paused => Wait::Paused,
            _ if !self.served => Wait::NoRelay,
            _ if self.in_outage => Wait::Outage,
            (_, Some(until)) => Wait::Backoff { until },
            (Some(by), None) => Wait::Blocked { by },
            (None, None) => Wait::Queued,
        }
    }
}

impl From<Row> for Delivery {
    fn from(row: Row) -> Self {
        let status = row.state.parse().unwrap_or(Status::Pending);
        Self {
            id: row.id,
            event_id: row.event_id,
            status,
            wait: (status == Status::Pending).then(|| row.wait()),
            destination: row.destination,
            event_type: row.event_type,
            key: row.key,
            retry_count: row.retry_count,
            last_error: row.last_error,
            payload_preview: row.payload_preview,
            created_at: row.created_at,
            last_attempt_at: row.last_attempt_at,
            receipt: row.receipt,
            is_payload_cut: row.is_payload_cut,
        }
    }
}
