//! Tells a person when the outbox needs one.
//!
//! Every instance runs the same two loops. The [`watch`] takes readings, turns them into incidents by the
//! [`rules`], and stores the messages that those call for. A [`courier`] for each channel sends them.

mod browse;
mod channel;
mod courier;
mod database_down;
mod incidents;
mod message;
mod reading;
mod rules;
pub(crate) mod stall;
mod timings;
mod watch;

use futures_util::future::join_all;
use sqlx::PgPool;
use tokio_util::sync::CancellationToken;

pub(crate) use self::browse::{incidents, open_incidents};
pub(crate) use self::channel::Channel;
pub(crate) use self::message::Console;
use self::message::Message;
pub(crate) use self::reading::{AppsReading, Condition};
pub(crate) use self::timings::Timings;
use crate::model::{AlertChannel, AlertTest};
use crate::outbox::{self, Actor, Error};

/// One instance's alert settings.
#[derive(Default)]
pub(crate) struct Alerts {
    pub channels: Vec<Channel>,
    pub timings: Timings,
    pub console: Console,
}

impl Alerts {
    /// Watches and sends until `stop`. A message in flight is finished and recorded first.
    pub(crate) async fn run(
        &self,
        pool: &PgPool,
        relay_pool: &PgPool,
        read_apps: impl AsyncFn() -> AppsReading,
        stop: &CancellationToken,
    ) {
        let couriers = self.channels.iter().map(|channel| courier::run(self, channel, pool, stop));
        let watch = watch::run(self, pool, relay_pool, read_apps);
        tokio::join!(stop.run_until_cancelled(watch), join_all(couriers));
    }

    /// This instance's channels, with what all instances know of them.
    pub(crate) async fn channel_states(&self, pool: &PgPool) -> Result<Vec<AlertChannel>, Error> {
        browse::channels(pool, &self.channels).await
    }

    /// Sends a test message to every channel now, ahead of their queues, and waits for their answers.
    pub(crate) async fn test(&self, pool: &PgPool, by: &Actor) -> Result<Vec<AlertTest>, Error> {
        if self.channels.is_empty() {
            let advice = "There is no channel to send to. Add one under [[alerts]] in the configuration.";
            return Err(Error::Conflict(advice.to_owned()));
        }
        let mut tx = pool.begin().await?;
        outbox::audit(&mut tx, by, "alert.test", &self.channel_names().join(", ")).await?;
        tx.commit().await?;
        Ok(join_all(self.channels.iter().map(|channel| self.test_channel(pool, channel))).await)
    }

    async fn test_channel(&self, pool: &PgPool, channel: &Channel) -> AlertTest {
        let error = channel.send(&Message::test(), &self.console).await.err().map(|refusal| refusal.reason);
        if let Err(error) = courier::note_answer(pool, channel, error.as_deref()).await {
            tracing::warn!(channel = channel.name, error = %Error::from(error), "cannot record a test alert");
        }
        AlertTest { channel: channel.name.clone(), sent: error.is_none(), error }
    }

    fn channel_names(&self) -> Vec<&str> {
        self.channels.iter().map(|channel| channel.name.as_str()).collect()
    }
}
