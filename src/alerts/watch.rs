//! The loop that checks on the outbox.

use std::time::{Duration, Instant};

use sqlx::PgPool;
use tokio::time::{MissedTickBehavior, timeout};

use super::database_down::Outage;
use super::{Alerts, AppsReading, incidents, reading};

const CHECK_LIMIT: Duration = Duration::from_secs(10);
const TIDY_EVERY: Duration = Duration::from_secs(3600);

struct Watch<'a> {
    alerts: &'a Alerts,
    pool: &'a PgPool,
    outage: Option<Outage>,
    tidy_at: Instant,
}

pub(super) async fn run(alerts: &Alerts, pool: &PgPool, read_apps: impl AsyncFn() -> AppsReading) {
    let mut watch = Watch { alerts, pool, outage: None, tidy_at: Instant::now() };
    let mut ticks = tokio::time::interval(alerts.timings.check_every);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        let began_at = Instant::now();
        let apps = read_apps().await;
        let checked = timeout(CHECK_LIMIT, watch.check(apps)).await;
        if let Err(error) = checked.unwrap_or(Err(sqlx::Error::PoolTimedOut)) {
            let outage = watch.outage.get_or_insert_with(|| {
                tracing::warn!(%error, "cannot check for incidents");
                Outage::new(began_at, alerts)
            });
            outage.go_on(alerts).await;
        }
    }
}

impl Watch<'_> {
    async fn check(&mut self, apps: AppsReading) -> sqlx::Result<()> {
        let reading = reading::take(self.pool, apps).await?;
        incidents::apply(self.alerts, self.pool, &reading).await?;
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
