//! Reading deliveries, for the console and the API.

mod preview;
mod timeline;

use std::collections::BTreeMap;

use sqlx::types::Json;
use sqlx::{PgConnection, PgPool, QueryBuilder};

use super::keyset::Keyset;
use super::search::{self, Search, Source};
use crate::model::{
    Delivery, DeliveryDetail, DeliveryFilter, DeliveryId, EventId, Page, PageRequest, ReceiptStatus, Scope,
    Status, Timestamp, Wait,
};
use crate::outbox::{Error, log};

/// Lists the deliveries that match `filter`, newest first. A search that takes over 3 s is an
/// [`Error::TimedOut`], never a shorter list.
pub async fn deliveries(
    pool: &PgPool,
    filter: &DeliveryFilter,
    page: &PageRequest,
) -> Result<Page<Delivery>, Error> {
    deliveries_within(pool, filter, page, &Scope::default()).await
}

pub(crate) async fn deliveries_within(
    pool: &PgPool,
    filter: &DeliveryFilter,
    page: &PageRequest,
    scope: &Scope,
) -> Result<Page<Delivery>, Error> {
    let keyset = Keyset::new(page)?;
    let mut search = Search::new(filter)?;
    search.scope = Some(scope);
    let mut tx = search::begin_routed(pool).await?;
    let ids = newest(&mut tx, &search, filter.status, &keyset).await.map_err(search::explain)?;
    let rows = select_by_id(&mut tx, &ids).await.map_err(search::explain)?;
    tx.commit().await?;
    let mut page = keyset.page(rows, |row| row.id.0);
    preview::complete(pool, &mut page.items).await?;
    Ok(page)
}

/// Finds the ids of a page. Once it is full, each further source is searched only as far back as the page reaches.
///
/// The source that ended the last page goes first. Otherwise one with few matches would be searched to its end for
/// every page of another's.
async fn newest(
    conn: &mut PgConnection,
    search: &Search<'_>,
    status: Option<Status>,
    keyset: &Keyset,
) -> sqlx::Result<Vec<DeliveryId>> {
    let (before, wanted) = (keyset.before, keyset.limit as usize + 1);
    let mut sources = search.sources(status, false);
    if sources.contains(&Source::Log) || !keyset.is_first() {
        search::look_up(conn).await?;
    }
    if !keyset.is_first() {
        let last = source_of(conn, before).await?;
        sources.sort_by_key(|&source| source != last && !(source == Source::Log && last.is_batches()));
    }
    let mut ids: Vec<DeliveryId> = Vec::new();
    for source in sources {
        let after = ids.get(wanted - 1).map_or(0, |id| id.0);
        let mut query = QueryBuilder::new("SELECT id ");
        let order = if source.is_batches() { "ORDER BY block DESC, id DESC" } else { "ORDER BY id DESC" };
        let may_sort = search.is_worth_sorting() || keyset.is_first() && !source.is_batches();
        search::allow_sorting(conn, may_sort).await?;
        search.push_rows_in(&mut query, source, status, if may_sort { "" } else { order });
        query.push(format!(" AND id > {after} AND id < {before}"));
        if source.is_batches() {
            query.push(format!(" AND block BETWEEN outbox.block_of({after}) AND outbox.block_of({before})"));
        }
        // These tables swing between empty and huge, so a plan is not worth keeping. Such a statement needs a
        // transaction, or a pooler could prepare it on one server connection and run it on another.
        let query = query.push(format!(" {order} LIMIT {wanted}")).build_query_scalar::<DeliveryId>();
        ids.extend(query.persistent(false).fetch_all(&mut *conn).await?);
        ids.sort_unstable_by_key(|id| -id.0);
        ids.truncate(wanted);
    }
    Ok(ids)
}

async fn source_of(conn: &mut PgConnection, id: i64) -> sqlx::Result<Source> {
    let place = sqlx::query_as(
        "SELECT EXISTS (SELECT FROM outbox.log WHERE id = $1), finished_at IS NOT NULL FROM outbox.delivery WHERE id = $1",
    );
    Ok(match place.bind(id).persistent(false).fetch_optional(conn).await? {
        Some((true, false)) => Source::ReadyBatches,
        Some((true, true)) | None => Source::SentBatches,
        Some((false, false)) => Source::OpenRows,
        Some((false, true)) => Source::FinishedRows,
    })
}

/// Reads the deliveries with these ids, newest first. An unknown id is left out.
pub async fn deliveries_by_id(pool: &PgPool, ids: &[DeliveryId]) -> Result<Vec<Delivery>, Error> {
    if ids.len() > PageRequest::MAX_LIMIT as usize {
        return Err(Error::Invalid(format!("Ask for {} deliveries at most.", PageRequest::MAX_LIMIT)));
    }
    let mut tx = search::begin_routed(pool).await?;
    let mut deliveries = select_by_id(&mut tx, ids).await?;
    tx.commit().await?;
    preview::complete(pool, &mut deliveries).await?;
    Ok(deliveries)
}

/// Those of these deliveries that exist, and that `scope` covers.
#[cfg(feature = "ssr")]
pub(crate) async fn ids_within(
    pool: &PgPool,
    ids: &[DeliveryId],
    scope: &Scope,
) -> Result<Vec<DeliveryId>, Error> {
    let mut tx = search::begin_routed(pool).await?;
    search::look_up(&mut tx).await?;
    // One in the log's tail is not yet marked for its filter, and may be routed before the caller reads it.
    let mut query = QueryBuilder::new("SELECT d.id FROM unnest(");
    query.push_bind(ids).push(
        "::bigint[]) AS wanted (id),
         LATERAL (SELECT id, destination_id, event_id FROM outbox.delivery WHERE id = wanted.id AND state <> 'new' LIMIT 1) AS d
         WHERE true",
    );
    search::push_scope(&mut query, scope);
    let ids = query.build_query_scalar().persistent(false).fetch_all(&mut *tx).await?;
    tx.commit().await?;
    Ok(ids)
}

/// Reads one delivery with its payload, its history, and its timeline as far as the receipt.
pub async fn delivery(pool: &PgPool, id: DeliveryId) -> Result<DeliveryDetail, Error> {
    log::route_briefly(pool).await?;
    let mut tx =
        pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off").await?;
    let delivery = find(&mut tx, id).await?;
    let (payload, Json(headers), discard_reason, finished_at): (_, Json<BTreeMap<String, String>>, _, _) =
        sqlx::query_as(
            "SELECT coalesce(payload::text, ''), coalesce(headers, '{}'), discard_reason, finished_at
             FROM (SELECT) AS one_row
             LEFT JOIN outbox.event ON event.id = $1
             LEFT JOIN (SELECT * FROM outbox.delivery WHERE id = $2 LIMIT 1) AS delivery ON true",
        )
        .persistent(false)
        .bind(delivery.event_id)
        .bind(id)
        .fetch_one(&mut *tx)
        .await?;
    let attempts =
        sqlx::query_as(include_str!("attempts.sql")).bind(id).persistent(false).fetch_all(&mut *tx).await?;
    let amendments = sqlx::query_as(
        "SELECT at, actor, reason, payload::text FROM outbox.amendment WHERE delivery_id = $1 ORDER BY number",
    );
    let amendments = amendments.bind(id).fetch_all(&mut *tx).await?;
    let mut detail = DeliveryDetail {
        delivery,
        payload,
        headers,
        attempts,
        amendments,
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
    let mut delivery = found.ok_or_else(|| Error::no_delivery(id))?;
    if delivery.payload_preview.is_empty() {
        preview::fill(conn, &mut [&mut delivery]).await?;
    }
    Ok(delivery)
}

async fn select_by_id(conn: &mut PgConnection, ids: &[DeliveryId]) -> sqlx::Result<Vec<Delivery>> {
    search::look_up(conn).await?;
    let query = sqlx::query_as::<_, Row>(include_str!("describe.sql")).bind(ids).persistent(false);
    Ok(query.fetch_all(conn).await?.into_iter().map(Delivery::from).collect())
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
