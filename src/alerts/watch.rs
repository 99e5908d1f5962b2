//! The loop that checks on the outbox.

use std::time::{Duration, Instant};

use sqlx::PgPool;
use tokio::time::{MissedTickBehavior, timeout};

use super::database_down::Outage;
use super::stall::{self, Lasting, Stall};
use super::{Alerts, AppsReading, incidents, reading};
use crate::outbox::{self, Error};

const CHECK_LIMIT: Duration = Duration::from_secs(10);
const TIDY_EVERY: Duration = Duration::from_secs(3600);

struct Watch<'a> {
    alerts: &'a Alerts,
    pool: &'a PgPool,
    relay_pool: &'a PgPool,
    outage: Option<Outage>,
    tidy_at: Instant,
}

pub(super) async fn run(
    alerts: &Alerts,
    pool: &PgPool,
    relay_pool: &PgPool,
    read_apps: impl AsyncFn() -> AppsReading,
) {
    let mut watch = Watch { alerts, pool, relay_pool, outage: None, tidy_at: Instant::now() };
    let mut ticks = tokio::time::interval(alerts.timings.check_every);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        // Each start ends in time, and then it is known whether anything is wrong.
        if let Err(Lasting { stall, since }) = watch.round(&read_apps).await
            && stall != Stall::Starting
        {
            watch.outage.get_or_insert_with(|| Outage::new(since, alerts)).go_on(stall, alerts).await;
        }
    }
}

impl Watch<'_> {
    async fn round(&mut self, read_apps: &impl AsyncFn() -> AppsReading) -> Result<(), Lasting> {
        // A check may pass on a database that takes no writes, or wait out its limit on a silent one.
        stall::lasting().map_or(Ok(()), Err)?;
        let since = Instant::now();
        let (stall, error) = match timeout(CHECK_LIMIT, async { self.check(read_apps().await).await }).await {
            Ok(Ok(())) => return Ok(()),
            Ok(Err(error)) => (Stall::of(&error).unwrap_or(Stall::Refusing), Error::from(error).to_string()),
            Err(_) => (Stall::behind_delay(), format!("no answer within {CHECK_LIMIT:?}")),
        };
        if self.outage.is_none() {
            tracing::warn!(cause = stall.title(), error, "cannot check for incidents");
        }
        Err(Lasting { stall, since })
    }

    async fn check(&mut self, apps: AppsReading) -> sqlx::Result<()> {
        outbox::check_captures(self.pool).await?;
        let reading = reading::take(self.pool, apps).await?;
        incidents::apply(self.alerts, self.pool, &reading).await?;
        // The relay stalls if it can get no connection, however well this pool does.
        drop(self.relay_pool.acquire().await?);
        if let Some(outage) = &mut self.outage
            && outage.end(self.alerts, self.pool).await?
        {
            self.outage = None;
        }
        if Instant::now() >= self.tidy_at {
            incidents::tidy(self.pool).await?;
            self.tidy_at = Instant::now() + TIDY_EVERY;
        }
        Ok(())
    }
}
