//! The places where deliveries are kept, as relations that have the same columns.

use sqlx::{Postgres, QueryBuilder};

use super::Search;
use crate::model::{DeliveryFilter, ReceiptStatus, Status};

#[derive(Clone, Copy, PartialEq)]
pub(in crate::outbox) enum Source {
    ReadyBatches,
    SentBatches,
    /// The members of both kinds of batch, found through the log's indexes.
    Log,
    OpenRows,
    FinishedRows,
}

impl Source {
    /// `order` sorts the members of batches, before each is looked up in the log.
    fn relation(self, order: &str) -> String {
        let members = |view: &str, columns: &str| {
            format!(
                "SELECT member.*, entry.*, {columns} FROM (SELECT * FROM outbox.{view} {order}) AS member,
                 LATERAL (SELECT event_id, type, key, created_at FROM outbox.log WHERE id = member.id LIMIT 1) AS entry"
            )
        };
        let relation: &str = match self {
            Self::ReadyBatches => {
                &members("ready_member", "'ready' AS state, least(created_at, waiting_since) AS has_status_since")
            }
            Self::SentBatches => {
                &members("sent_member", "'success' AS state, NULL::bigint AS pos, finished_at AS has_status_since")
            }
            Self::Log => {
                "SELECT *, coalesce(finished_at, least(created_at, waiting_since)) AS has_status_since FROM outbox.logged"
            }
            Self::OpenRows => {
                "SELECT *, CASE WHEN state = 'failed' THEN last_attempt_at ELSE least(created_at, waiting_since) END
                     AS has_status_since
                 FROM outbox.open_row"
            }
            Self::FinishedRows => {
                "SELECT *, CASE WHEN discard_reason IS NULL THEN 'success' ELSE 'discarded' END AS state,
                        NULL::bigint AS pos, finished_at AS has_status_since
                 FROM outbox.finished_delivery"
            }
        };
        relation.to_owned()
    }

    /// The condition that picks a status from it, or `None` if it holds no delivery with that status.
    fn condition(self, status: Option<Status>) -> Option<&'static str> {
        Some(match (self, status) {
            (Self::Log, None) => "state <> 'new'",
            // The bounds spare it a long history, or a long line.
            (Self::Log, Some(Status::Pending)) => {
                "state = 'ready' AND id >= (SELECT min(block) * 256 FROM outbox.ready_batch)"
            }
            (Self::Log, Some(Status::Success)) => {
                "state = 'success' AND id < (SELECT (max(block) + 1) * 256 FROM outbox.sent_batch)"
            }
            (_, None)
            | (Self::ReadyBatches, Some(Status::Pending))
            | (Self::SentBatches, Some(Status::Success)) => "true",
            (Self::OpenRows, Some(Status::Pending)) => "state <> 'failed'",
            (Self::OpenRows, Some(Status::Failed)) => "state = 'failed'",
            (Self::FinishedRows, Some(Status::Success)) => "discard_reason IS NULL",
            (Self::FinishedRows, Some(Status::Discarded)) => "discard_reason IS NOT NULL",
            _ => return None,
        })
    }

    pub fn is_batches(self) -> bool {
        matches!(self, Self::ReadyBatches | Self::SentBatches)
    }
}

impl Search<'_> {
    /// The sources that may hold a match, and between them hold each once. There is always one.
    pub fn sources(&self, status: Option<Status>, is_by_id: bool) -> Vec<Source> {
        let DeliveryFilter { key, event_id, receipt, error, cause, .. } = self.filter;
        let is_lookup =
            is_by_id || key.is_some() || event_id.is_some() || *receipt == Some(ReceiptStatus::Overdue);
        let mut sources = match is_lookup {
            // A delivery in the log has had no error.
            _ if error.is_some() || cause.is_some() => vec![],
            true => vec![Source::Log],
            false => vec![Source::ReadyBatches, Source::SentBatches],
        };
        sources.extend([Source::OpenRows, Source::FinishedRows]);
        sources.retain(|source| source.condition(status).is_some());
        sources
    }

    /// Adds the FROM and WHERE clauses that find one source's matches, as `d`.
    pub fn push_rows(&self, query: &mut QueryBuilder<Postgres>, source: Source, status: Option<Status>) {
        self.push_rows_in(query, source, status, "");
    }

    /// The same, for a query that ends with this ORDER BY clause, and reads only the first few.
    pub fn push_rows_in(
        &self,
        query: &mut QueryBuilder<Postgres>,
        source: Source,
        status: Option<Status>,
        order: &str,
    ) {
        let condition = source.condition(status).unwrap_or("false");
        query.push(format!("FROM ({}) AS d WHERE {condition}", source.relation(order)));
        self.narrow(query);
        if !source.is_batches() {
            return;
        }
        if let Some(event_type) = &self.filter.event_type {
            // Without the CASE the planner would expect hardly a match, and sort all that there are.
            query.push(" AND CASE WHEN (~type_bits) & outbox.bits_of(").push_bind(event_type.trim());
            query.push(") = 0 THEN true END");
        }
        if let Some(from) = self.filter.from {
            query.push(" AND last_created >= ").push_bind(from);
        }
        if let Some(to) = self.filter.end() {
            query.push(" AND first_created < ").push_bind(to);
        }
    }
}
