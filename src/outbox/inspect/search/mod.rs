//! Turning a filter into SQL, and running searches under a time limit.

mod payload;
mod source;

use sqlx::{PgConnection, PgPool, PgTransaction, Postgres, QueryBuilder};

use self::payload::Field;
pub(in crate::outbox) use self::payload::unquoted;
pub(super) use self::source::Source;
use crate::model::{DeliveryFilter, ReceiptStatus, Scope};
use crate::outbox::error::is_timeout;
use crate::outbox::{Error, log, refuse_nul};

/// Begins a snapshot in which each statement gets 3 s.
pub(in crate::outbox) async fn begin(pool: &PgPool) -> sqlx::Result<PgTransaction<'static>> {
    pool.begin_with(
        "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off; SET LOCAL statement_timeout = '3s'",
    )
    .await
}

/// The same, for a snapshot that has the deliveries of every event that was committed before, unless the router
/// has a backlog.
pub(in crate::outbox) async fn begin_routed(pool: &PgPool) -> Result<PgTransaction<'static>, Error> {
    log::route_briefly(pool).await?;
    Ok(begin(pool).await?)
}

/// Without sorting, a page is read in the order of an index, from its cursor on.
///
/// Where the planner expects few matches, it fetches and sorts them all. That suits a first page of rows, but a list
/// that has a second may be long, and would be sorted again for every page. How many members of batches match, it cannot
/// tell at all.
pub(super) async fn allow_sorting(conn: &mut PgConnection, is_allowed: bool) -> sqlx::Result<()> {
    let set = if is_allowed { "SET LOCAL enable_sort = on" } else { "SET LOCAL enable_sort = off" };
    sqlx::query(set).execute(conn).await.map(drop)
}

/// Has the rest of the transaction find each delivery's batch by its index. The planner would rather read a small table
/// whole, and would do that again for each delivery.
pub(in crate::outbox) async fn look_up(conn: &mut PgConnection) -> sqlx::Result<()> {
    sqlx::query("SET LOCAL enable_seqscan = off").execute(conn).await.map(drop)
}

/// Says so when a search ran out of time.
pub(in crate::outbox) fn explain(error: sqlx::Error) -> Error {
    if is_timeout(&error) {
        let advice = "Narrow it by status, time range or key.";
        return Error::TimedOut(format!(
            "The search hit its limit of 3 seconds, so it shows nothing. {advice}"
        ));
    }
    error.into()
}

/// A checked filter.
pub(in crate::outbox) struct Search<'a> {
    filter: &'a DeliveryFilter,
    fields: Vec<Field>,
    pub scope: Option<&'a Scope>,
}

impl<'a> Search<'a> {
    pub fn new(filter: &'a DeliveryFilter) -> Result<Self, Error> {
        let DeliveryFilter { destination, event_type, key, error, payload, cause, .. } = filter;
        refuse_nul([destination, event_type, key, error, payload, cause].map(Option::as_deref))?;
        let fields = payload.as_deref().map(payload::read).transpose()?.unwrap_or_default();
        // An escape may have stood for one.
        for text in fields.iter().flat_map(Field::texts).cloned().chain(key.as_deref().map(unquoted)) {
            refuse_nul([Some(&text)])?;
        }
        Ok(Self { filter, fields, scope: None })
    }

    /// Whether an index that is not in the order of ids may spare it most of a table.
    pub fn is_worth_sorting(&self) -> bool {
        let DeliveryFilter { event_id, from, to, receipt, .. } = self.filter;
        event_id.is_some() || from.is_some() || to.is_some() || receipt.is_some()
    }

    /// Adds all but the status to the WHERE clause on a source that is called `d`.
    fn narrow(&self, query: &mut QueryBuilder<Postgres>) {
        let filter = self.filter;
        self.scope.iter().for_each(|scope| push_scope(query, scope));
        if let Some(name) = &filter.destination {
            query.push(" AND destination_id = (SELECT id FROM outbox.destination WHERE name = ");
            query.push_bind(name.trim()).push(")");
        }
        if let Some(event_type) = &filter.event_type {
            query.push(" AND type = ").push_bind(event_type.trim());
        }
        if let Some(key) = &filter.key {
            push_key(query.push(" AND key <> '' AND key = "), key);
        }
        if let Some(event_id) = filter.event_id {
            query.push(" AND event_id = ").push_bind(event_id);
        }
        if let Some(from) = filter.from {
            query.push(" AND created_at >= ").push_bind(from);
        }
        if let Some(to) = filter.end() {
            query.push(" AND created_at < ").push_bind(to);
        }
        if let Some(cause) = &filter.cause {
            query.push(" AND cause = ").push_bind(cause);
        }
        // An event that was resent has one receipt, so it is listed once while that is open, as it is counted.
        match filter.receipt {
            None => {}
            Some(ReceiptStatus::Overdue) => {
                query.push(" AND id IN (SELECT delivery_id FROM outbox.unapplied)");
            }
            Some(status) => {
                query.push(
                    " AND EXISTS (SELECT FROM outbox.receipt_status AS receipt
                      WHERE receipt.event_id = d.event_id AND receipt.destination_id = d.destination_id
                        AND (closed_at IS NOT NULL OR delivery_id = d.id) AND status = ",
                );
                query.push_bind(status).push(")");
            }
        }
        if let Some(text) = &filter.error {
            query.push(" AND EXISTS (SELECT FROM outbox.attempt WHERE delivery_id = d.id AND strpos(lower(error), lower(");
            query.push_bind(text).push(")) > 0)");
        }
        if !self.fields.is_empty() {
            query.push(" AND EXISTS (SELECT FROM outbox.event WHERE event.id = d.event_id");
            self.fields.iter().for_each(|field| field.narrow(query));
            query.push(")");
        }
    }
}

/// Keeps a limited caller to what is meant for their destinations. That is no event which a filter has not taken yet,
/// or could not judge. A destination may have had another tenant before, so the event must name this one too.
pub(super) fn push_scope(query: &mut QueryBuilder<Postgres>, scope: &Scope) {
    if scope.is_limited() {
        query.push(
            " AND NOT EXISTS (
                SELECT FROM outbox.unsifted WHERE id = d.id
                UNION ALL SELECT FROM outbox.open_row WHERE id = d.id AND awaits_filter
                UNION ALL SELECT FROM outbox.withheld WHERE event_id = d.event_id AND destination_id = d.destination_id
                OFFSET 0
            )",
        );
    }
    if let Some(names) = &scope.destinations {
        query.push(" AND destination_id = ANY (ARRAY(SELECT id FROM outbox.destination WHERE name = ANY (");
        query.push_bind(names).push(")))");
    }
    if let Some(tenant) = &scope.tenant {
        query.push(" AND destination_id = ANY (ARRAY(SELECT id FROM outbox.destination WHERE tenant = ");
        query.push_bind(tenant).push(")) AND (SELECT headers ->> 'tenant' = ");
        query.push_bind(tenant).push(" FROM outbox.event WHERE event.id = d.event_id)");
    }
}

/// Spaces and quotes round a key are a slip, unless there is such a key. It never stands for both.
fn push_key(query: &mut QueryBuilder<Postgres>, key: &str) {
    let bare = unquoted(key);
    if bare == key {
        query.push_bind(key);
        return;
    }
    query.push("coalesce(");
    for table in ["log", "open_row", "finished_delivery"] {
        query.push(format!("(SELECT key FROM outbox.{table} WHERE key <> '' AND key = "));
        query.push_bind(key).push(" LIMIT 1), ");
    }
    query.push_bind(bare).push(")");
}
