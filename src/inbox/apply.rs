//! Applies records, and tells a record's own fault from an outage.

use std::time::Duration;

use sqlx::PgTransaction;
use tracing::{Instrument, Span};

use super::{Inbox, Record, parked, receipts};
use crate::model::ParkedId;
use crate::outbox::{Error, Event, Failure, Handler, clean_error, guard, trace};

/// The waits before the three retries of an event whose handler failed. The records behind it wait too.
const RETRY_DELAYS_MS: [u64; 3] = [50, 200, 800];

/// What came of a transaction that the database was there for.
enum Verdict {
    Applied,
    /// Another attempt may go better.
    Failed(String),
    Rejected(String),
}

impl<H: Handler> Inbox<H> {
    /// Applies `records` in order, in one transaction if all goes well, and parks those that cannot be applied.
    ///
    /// After `Ok`, acknowledge them all to the broker. An error means that the database, or something that
    /// the handler needs, is unavailable: wait, and offer the same records again.
    pub async fn receive(&self, records: &[Record]) -> Result<(), Error> {
        let known = parked::known(&self.pool, self.consumer(), records).await?;
        let (mut sound, mut events) = (Vec::new(), Vec::new());
        for record in records {
            let span = self.span(record);
            match record.event() {
                Ok(event) => {
                    if known.contains(&event.id)
                        && parked::was_discarded(&self.pool, self.consumer(), record).await?
                    {
                        span.in_scope(|| tracing::info!("discarded record read again, and left out"));
                        continue;
                    }
                    sound.push((record, span));
                    events.push(event);
                }
                Err(fault) => self.park(record, &fault).instrument(span).await?,
            }
        }

        // A batch that fails is halved until the event at fault is alone. The earlier half goes first.
        let mut batches = vec![(0, events.len())];
        while let Some((start, end)) = batches.pop() {
            match &events[start..end] {
                [] => {}
                event @ [_] => {
                    let (record, span) = &sound[start];
                    self.receive_alone(record, event).instrument(span.clone()).await?;
                }
                batch => {
                    if !matches!(self.attempt(batch, None).await?, Verdict::Applied) {
                        let middle = start.midpoint(end);
                        batches.extend([(middle, end), (start, middle)]);
                    }
                }
            }
        }
        for ((record, _), _) in sound.iter().zip(&events).filter(|(_, event)| known.contains(&event.id)) {
            parked::release_if_applied(&self.pool, self.consumer(), record).await?;
        }
        Ok(())
    }

    /// Tries the parked records for which a person has asked for a [`retry`](super::retry), up to 100 of
    /// them. Call it a few times a second. The Kafka consumer does.
    pub async fn run_retries(&self) -> Result<(), Error> {
        for id in parked::awaiting_retry(&self.pool, self.consumer()).await? {
            let Some(record) = parked::read(&self.pool, id).await? else { continue };
            let verdict = match record.event() {
                Ok(event) => self.attempt(&[event], Some(id)).instrument(self.span(&record)).await?,
                Err(fault) => Verdict::Rejected(fault),
            };
            if let Verdict::Failed(fault) | Verdict::Rejected(fault) = verdict {
                parked::park_again(&self.pool, id, &clean_error(&fault)).await?;
            }
        }
        Ok(())
    }

    async fn receive_alone(&self, record: &Record, event: &[Event]) -> Result<(), Error> {
        // One that is parked has had its retries, and need not hold up the records behind it again.
        let is_parked = parked::holds(&self.pool, self.consumer(), record).await?;
        let mut delays = RETRY_DELAYS_MS.into_iter().filter(|_| !is_parked);
        loop {
            match (self.attempt(event, None).await?, delays.next()) {
                (Verdict::Applied, _) => return Ok(()),
                (Verdict::Failed(_), Some(delay)) => tokio::time::sleep(Duration::from_millis(delay)).await,
                (Verdict::Failed(fault) | Verdict::Rejected(fault), _) => {
                    return self.park(record, &fault).await;
                }
            }
        }
    }

    async fn park(&self, record: &Record, fault: &str) -> Result<(), Error> {
        if let Some(id) = parked::park(&self.pool, self.consumer(), record, &clean_error(fault)).await? {
            // The fault may quote the payload, so it stays out of the log.
            tracing::warn!(parked_id = id.0, "record parked");
        }
        Ok(())
    }

    /// One transaction, which also releases the parked record that it retries. An error in the inbox's own
    /// statements is never an event's fault.
    async fn attempt(&self, events: &[Event], retried: Option<ParkedId>) -> Result<Verdict, Error> {
        let transaction = async {
            let mut tx = self.pool.begin_with(guard::opening(self.timeout, Duration::ZERO)).await?;
            if let Some(id) = retried
                && !parked::release(&mut tx, id).await?
            {
                return Ok(Verdict::Applied);
            }
            let new = self.handler.admit(&mut tx, events).await?;
            if self.keeps_receipts {
                receipts::keep(&mut tx, self.consumer(), events).await?;
            }
            let outcome = match self.handle(&mut tx, &new).await? {
                Ok(()) => tx.commit().await.map_err(Failure::from),
                // If the rollback fails too, the connection was lost, whatever the handler made of that.
                Err(failure) => Err(tx.rollback().await.map(|()| failure)?),
            };
            match outcome {
                Ok(()) => Ok(Verdict::Applied),
                Err(Failure::Retry(fault) | Failure::Unanswered(fault)) => Ok(Verdict::Failed(fault)),
                Err(Failure::Reject(fault)) => Ok(Verdict::Rejected(fault)),
                Err(outage) => Err(Error::TimedOut(clean_error(&outage.to_string()))),
            }
        };
        let patience = self.timeout.saturating_mul(2).saturating_add(Duration::from_secs(10));
        let silence = |_| Error::TimedOut("The database does not answer.".to_owned());
        tokio::time::timeout(patience, transaction).await.map_err(silence)?
    }

    async fn handle(
        &self,
        tx: &mut PgTransaction<'_>,
        events: &[Event],
    ) -> sqlx::Result<Result<(), Failure>> {
        if events.is_empty() {
            return Ok(Ok(()));
        }
        match guard::run(self.timeout, async { self.handler.inner.handle(tx, events).await }).await {
            Ok(()) => guard::after_handler(tx, "SELECT").await,
            failure => Ok(failure),
        }
    }

    /// It stays open until the record's batch is settled.
    fn span(&self, record: &Record) -> Span {
        // This span is for the log, and keeps the exported one open as long as itself.
        let exported = trace::receipt(self.consumer(), &record.origin, record.text(trace::HEADER));
        tracing::info_span!(
            parent: &exported.or_current(),
            "receive",
            consumer = self.consumer(),
            origin = record.origin,
            event_id = record.event_id().map(tracing::field::display),
            traceparent = record.text("traceparent"),
        )
    }
}
