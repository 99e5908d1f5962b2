//! Which deliveries a replay covers, and in what order.

use sqlx::{PgPool, Postgres, QueryBuilder};

use crate::model::{ReceiptStatus, ReplayAction, ReplayRequest, Status};
use crate::outbox::inspect::search::Search;
use crate::outbox::{Error, log};

const MAX_IDS: usize = 1000;

pub(super) struct Selection<'a> {
    request: &'a ReplayRequest,
    search: Search<'a>,
    /// `None` for ticked rows to discard, which may be FAILED or PENDING.
    status: Option<Status>,
}

impl<'a> Selection<'a> {
    pub fn new(request: &'a ReplayRequest) -> Result<Self, Error> {
        use ReplayAction::{Discard, Resend, Retry};
        let refuse = |message: &str| Err(Error::Invalid(message.to_owned()));
        if request.ids.as_ref().is_some_and(|ids| ids.len() > MAX_IDS) {
            return refuse("Name 1,000 deliveries at most, or use a filter.");
        }
        let status = match (request.action, request.filter.status) {
            (Discard, None) if request.ids.is_some() => None,
            (Retry | Discard, None | Some(Status::Failed)) => Some(Status::Failed),
            (Discard, Some(Status::Pending)) => Some(Status::Pending),
            (Resend, None | Some(Status::Success))
                if request.filter.from.is_some()
                    || request.ids.is_some()
                    || request.filter.receipt == Some(ReceiptStatus::Overdue) =>
            {
                Some(Status::Success)
            }
            (Resend, None | Some(Status::Success)) => {
                return refuse("A resend needs a time range. Give at least a From time.");
            }
            (Retry, _) => return refuse("Only FAILED deliveries can be retried."),
            (Discard, _) => return refuse("Only FAILED and PENDING deliveries can be discarded."),
            (Resend, _) => return refuse("Only SUCCESS deliveries can be sent again."),
        };
        Ok(Self { request, search: Search::new(&request.filter)?, status })
    }

    /// A filter for PENDING deliveries would pass over those that are not routed yet.
    pub async fn await_routing(&self, pool: &PgPool) -> Result<(), Error> {
        match self.status {
            Some(Status::Pending) => log::catch_up(pool).await,
            _ => log::route_briefly(pool).await.map(drop),
        }
    }

    pub fn is_only_failed(&self) -> bool {
        self.status == Some(Status::Failed)
    }

    /// Adds the FROM and WHERE clauses.
    fn push_rows(&self, query: &mut QueryBuilder<Postgres>) {
        self.push_matches(query);
        if self.request.action == ReplayAction::Resend {
            query.push(
                " AND destination_id IN (SELECT id FROM outbox.destination WHERE NOT outbox.is_handler(kind, version) AND NOT retired)",
            );
        }
    }

    /// The same, but with the destinations that take no resend.
    pub fn push_matches(&self, query: &mut QueryBuilder<Postgres>) {
        let is_by_id = self.request.ids.is_some();
        query.push("FROM (");
        for (index, source) in self.search.sources(self.status, is_by_id).into_iter().enumerate() {
            query
                .push(if index > 0 { " UNION ALL " } else { "" })
                .push("SELECT id, pos, event_id, destination_id ");
            self.search.push_rows(query, source, self.status);
            if self.status.is_none() {
                query.push(" AND state NOT IN ('success', 'discarded')");
            }
            if let Some(as_of) = self.request.as_of {
                query.push(" AND has_status_since <= ").push_bind(as_of);
            }
            if let Some(ids) = &self.request.ids {
                query.push(" AND id = ANY (").push_bind(ids).push(")");
            }
        }
        query.push(") AS matching WHERE true");
    }

    /// What to select for the size of the replay, within one destination.
    pub fn count(&self) -> &'static str {
        if self.request.action == ReplayAction::Resend { "count(DISTINCT event_id) " } else { "count(*) " }
    }

    /// Adds each delivery's turn and id, and the clauses that find them.
    pub fn push_turns(&self, query: &mut QueryBuilder<Postgres>) {
        match self.request.action {
            ReplayAction::Retry => self.push_rows(query.push("row_number() OVER (ORDER BY pos), id ")),
            // Discarding a key's first delivery would let the next one be sent before its own turn came.
            ReplayAction::Discard => self.push_rows(query.push("row_number() OVER (ORDER BY pos DESC), id ")),
            // Earlier resends match too. Each event goes once, by its first delivery whether that matches or not.
            ReplayAction::Resend => {
                query.push("row_number() OVER (ORDER BY at, pos), id FROM (SELECT DISTINCT destination_id, event_id ");
                self.push_rows(query);
                query.push(
                    ") AS chosen, LATERAL (
                         SELECT id, coalesce(first_at, finished_at) AS at, coalesce(first_pos, id) AS pos
                         FROM outbox.delivery
                         WHERE event_id = chosen.event_id AND destination_id = chosen.destination_id
                           AND state = 'success'
                         ORDER BY at, pos, id DESC
                         LIMIT 1
                     ) AS first",
                );
            }
        }
    }

    /// Describes the selection without its key or search texts, which may be personal data.
    pub fn subject(&self) -> String {
        let (filter, ticked) = (&self.request.filter, self.request.ids.is_some());
        let time = |word, time: chrono::DateTime<chrono::Utc>| format!("{word} {}", time.format("%F %T UTC"));
        let is_search = [&filter.key, &filter.error, &filter.payload].iter().any(|text| text.is_some());
        let parts = [
            ticked.then(|| "chosen".to_owned()),
            self.status.map(|status| status.to_string()),
            filter.event_type.clone(),
            Some("deliveries".to_owned()),
            filter.destination.as_ref().map(|name| format!("to {name}")),
            filter.cause.as_ref().map(|_| "with one cause".to_owned()),
            filter.receipt.map(|status| match status {
                ReceiptStatus::Overdue => "published but not applied".to_owned(),
                _ => "chosen by receipt".to_owned(),
            }),
            filter.event_id.map(|id| format!("of event {id}")),
            is_search.then(|| "matching a search".to_owned()),
            filter.from.map(|from| time("created from", from)),
            filter.end().map(|to| time("created before", to)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}
