//! The consumer's side. It makes repeats harmless, and sets aside what cannot be applied.
//!
//! An [`Inbox`] records each event's id and runs a [`Handler`] in one transaction, so an event that
//! arrives many times takes effect once. Its tables are in the `outbox` schema: call
//! [`outbox::migrate`](crate::outbox::migrate) on the consumer's database first.

mod apply;
#[cfg(feature = "kafka")]
mod kafka;
#[cfg(all(feature = "kafka", feature = "ssr"))]
mod lag;
mod once;
mod parked;
mod receipts;
mod record;
mod stalls;

use std::time::Duration;

use sqlx::PgPool;

#[cfg(feature = "kafka")]
pub use self::kafka::RunningConsumer;
#[cfg(all(feature = "kafka", feature = "ssr"))]
pub(crate) use self::lag::Lag;
#[cfg(feature = "ssr")]
pub(crate) use self::once::purge_all;
pub use self::once::{Once, purge};
pub use self::parked::{discard, parked, parked_count, retry};
pub use self::receipts::UnsentReceipts;
pub use self::record::Record;
pub use self::stalls::stalls;
use crate::outbox::Handler;

/// Applies records to a database through a handler, each event once.
#[must_use]
pub struct Inbox<H> {
    pool: PgPool,
    handler: Once<H>,
    timeout: Duration,
    keeps_receipts: bool,
}

impl<H: Handler> Inbox<H> {
    /// Instances that share the name `consumer` share their record of what was applied.
    pub fn new(pool: PgPool, consumer: impl Into<String>, handler: H) -> Self {
        Self {
            pool,
            handler: Once::new(consumer, handler),
            timeout: Duration::from_secs(15),
            keeps_receipts: false,
        }
    }

    /// How long the handler may take for one batch: 15 s by default.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Stores a receipt with each effect, for you to report from [`UnsentReceipts`].
    pub fn keep_receipts(mut self) -> Self {
        self.keeps_receipts = true;
        self
    }

    fn consumer(&self) -> &str {
        &self.handler.consumer
    }
}
