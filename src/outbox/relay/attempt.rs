//! One attempt: a send to a sink, or a handler's transaction.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sqlx::{Connection, PgTransaction};
use tokio::sync::OwnedSemaphorePermit;

use super::memory::Grant;
use super::omission;
use super::settle::Report;
use super::store::{SILENCE_LIMIT, Store};
use super::tenant::{OTHER_TENANT, is_foreign};
use super::ticket::{Suspicion, Ticket};
use crate::model::Position;
use crate::outbox::error::unless_silent;
use crate::outbox::receiver::{AnyHandler, Receiver};
use crate::outbox::trace::AttemptSpan;
use crate::outbox::{Event, Failure, guard, lane};

pub(super) struct Attempt {
    pub tickets: Vec<Ticket>,
    pub events: Vec<Event>,
    /// What a handler's transaction unshelves.
    pub unshelve: HashMap<Arc<str>, i32>,
    /// Held from before a suspect is attempted until that is settled.
    pub solo: Option<OwnedSemaphorePermit>,
    /// How often its destination had moved when it began.
    pub moves: u32,
    /// For a sink's large payload. Those of handlers are bounded by the number of connections.
    pub grant: Option<Grant>,
}

pub(super) enum Ending {
    /// The sink confirmed it, and that is still to be settled.
    Sent(Option<Position>),
    /// The handler's effect and the SUCCESS are committed.
    Committed,
    Failed(Failure),
    /// A lane or a delivery is no longer this worker's, and nothing was changed.
    Stale,
    /// The database failed, which is not the event's fault.
    Broken(sqlx::Error),
}

pub(super) struct Ended {
    pub attempt: Attempt,
    pub ending: Ending,
    pub took: Duration,
}

impl Ended {
    /// Whether it succeeded in its turn, and freed nothing.
    pub fn is_plain(&self) -> bool {
        let Attempt { tickets, unshelve, .. } = &self.attempt;
        matches!(self.ending, Ending::Sent(_) | Ending::Committed)
            && tickets[0].detour.is_none()
            && unshelve.is_empty()
    }
}

impl Attempt {
    pub async fn run(mut self, store: Arc<Store>) -> Ended {
        let _connection = match store.destination.is_handler() {
            true => store.shared.handlers.acquire().await.ok(),
            false => None,
        };
        if self.tickets.iter().any(Ticket::is_large) {
            let load = unless_silent(SILENCE_LIMIT, store.load_large(&mut self.tickets, &mut self.events));
            if let Err(error) = Box::pin(load).await {
                return Ended { attempt: self, ending: Ending::Broken(error), took: Duration::ZERO };
            }
        }
        let start = |(event, ticket): (_, &Ticket)| {
            AttemptSpan::start(event, &store.destination.name, ticket.id.0, ticket.retry_count)
        };
        let spans: Vec<_> = self.events.iter_mut().zip(&self.tickets).map_while(start).collect();
        let started = Instant::now();
        let ending = match &store.destination.receiver {
            _ if self.tickets.iter().any(|ticket| !ticket.has_event) => {
                Ending::Failed(Failure::Reject("The event's row was deleted from outbox.event.".to_owned()))
            }
            // Whatever made the delivery, it may be older than a change of tenant.
            _ if self.events.iter().any(|event| is_foreign(event, &store.destination)) => {
                Ending::Failed(Failure::Reject(OTHER_TENANT.to_owned()))
            }
            _ if let Some(refusal) = self.events.iter().find_map(omission::refusal) => {
                Ending::Failed(Failure::Reject(refusal))
            }
            _ if self.tickets[0].suspicion == Suspicion::OnTrial => Ending::Failed(Failure::Retry(
                "The relay's process died while it was attempting this event alone.".to_owned(),
            )),
            Receiver::Sink(sink) => match self.guard(&store, sink.publish_boxed(&self.events[0])).await {
                Ok(location) => Ending::Sent(location),
                Err(failure) => Ending::Failed(failure),
            },
            Receiver::Handler(handler) => {
                let handle = self.handle(&store, &**handler);
                // Boxed, since every send to a sink would otherwise carry the room for it.
                Box::pin(unless_silent(store.destination.timeout + SILENCE_LIMIT, handle))
                    .await
                    .unwrap_or_else(Ending::Broken)
            }
        };
        for (span, event) in spans.into_iter().zip(&mut self.events) {
            span.end(event, matches!(ending, Ending::Sent(_) | Ending::Committed));
        }
        for (_, event) in self.tickets.iter().zip(&mut self.events).filter(|(ticket, _)| ticket.is_large()) {
            event.payload = String::new();
        }
        self.grant = None;
        Ended { attempt: self, ending, took: started.elapsed() }
    }

    async fn handle(&self, store: &Store, handler: &dyn AnyHandler) -> sqlx::Result<Ending> {
        let mut connection = store.warm.take().await?;
        let tx = connection.begin_with(guard::opening(store.destination.timeout, store.idle_limit())).await?;
        let ending = self.handle_in(tx, store, handler).await?;
        if matches!(ending, Ending::Committed) {
            store.warm.keep(connection);
        }
        Ok(ending)
    }

    async fn handle_in(
        &self,
        mut tx: PgTransaction<'_>,
        store: &Store,
        handler: &dyn AnyHandler,
    ) -> sqlx::Result<Ending> {
        let fences = self.tickets.iter().map(|ticket| ticket.fence).collect();
        if store.lock(&mut tx, &fences).await? != fences {
            return Ok(Ending::Stale);
        }

        let started = Instant::now();
        match self.guard(store, handler.handle_boxed(&mut tx, &self.events)).await {
            Ok(()) => {}
            // A statement may still be running. The pool waits for it and rolls back.
            Err(failure @ Failure::Unanswered(_)) => return Ok(Ending::Failed(failure)),
            // If the rollback fails too, the connection was lost, whatever the handler made of that.
            Err(failure) => return tx.rollback().await.map(|()| Ending::Failed(failure)),
        }

        let took = started.elapsed();
        let reports: Vec<_> = self.tickets.iter().map(|ticket| Report::success(ticket, took, None)).collect();
        if let Err(failure) = guard::after_handler(&mut tx, lane::PIN_PLANS).await? {
            return Ok(Ending::Failed(failure));
        }
        if store.record(&mut tx, reports.iter().collect(), &self.unshelve).await? != reports.len() {
            return Ok(Ending::Stale);
        }
        // The handler's deferred constraints and triggers are checked here.
        match tx.commit().await {
            Err(refusal @ sqlx::Error::Database(_)) => Ok(Ending::Failed(refusal.into())),
            answer => answer.map(|()| Ending::Committed),
        }
    }

    /// Runs the interceptor and the receiver under the destination's timeout.
    async fn guard<T>(
        &self,
        store: &Store,
        receive: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let attempt = async {
            if let Some(interceptor) = &store.destination.interceptor {
                for event in &self.events {
                    interceptor.before(event).await?;
                }
            }
            receive.await
        };
        let timeout = store.destination.timeout;
        let brief = self.grant.as_ref().and_then(|grant| grant.time_limit).filter(|&limit| limit < timeout);
        guard::run(brief.unwrap_or(timeout), attempt).await.map_err(|failure| match (failure, brief) {
            (Failure::Unanswered(why), Some(_)) => Failure::Unavailable(format!(
                "{why} It was given less time, since memory for large payloads was short."
            )),
            (failure, _) => failure,
        })
    }
}
