//! Stores what the rules decide. Each change and its messages commit together, under one lock.

use sqlx::{PgPool, PgTransaction};

use super::Alerts;
use super::reading::Reading;
use super::rules::{self, Decision, Open};

/// Takes the lock on the incidents. An instance that freezes loses it after five seconds.
pub(super) async fn lock(pool: &PgPool) -> sqlx::Result<PgTransaction<'static>> {
    pool.begin_with(
        "BEGIN ISOLATION LEVEL READ COMMITTED;
         SET LOCAL idle_in_transaction_session_timeout = '5s';
         SELECT FROM outbox.alert_watch FOR UPDATE",
    )
    .await
}

/// Brings the incidents in line with a reading.
pub(super) async fn apply(alerts: &Alerts, pool: &PgPool, reading: &Reading) -> sqlx::Result<()> {
    // While all is well, nothing is locked or written.
    if reading.open_incidents == 0 && rules::decisions(reading, &[], &alerts.timings).is_empty() {
        return Ok(());
    }
    let mut tx = lock(pool).await?;
    // A reading that another instance has overtaken could open an incident that is already over.
    let newest =
        "UPDATE outbox.alert_watch SET read_at = $1 WHERE read_at NOT BETWEEN $1 AND clock_timestamp()";
    if sqlx::query(newest).bind(reading.now).execute(&mut *tx).await?.rows_affected() == 1 {
        let open = sqlx::query_as("SELECT * FROM outbox.incident WHERE resolved_at IS NULL");
        let open: Vec<Open> = open.fetch_all(&mut *tx).await?;
        for decision in rules::decisions(reading, &open, &alerts.timings) {
            take(&mut tx, decision).await?;
        }
    }
    sqlx::query(include_str!("sql/announce.sql")).bind(alerts.channel_names()).execute(&mut *tx).await?;
    tx.commit().await
}

pub(super) async fn take(tx: &mut PgTransaction<'_>, decision: Decision) -> sqlx::Result<()> {
    let query = match decision {
        Decision::Open(trouble) => {
            tracing::warn!(title = trouble.title, "incident opened");
            sqlx::query(
                "INSERT INTO outbox.incident (title, kind, destination, count, peak, detail)
                 VALUES ($1, $2, $3, $4, $4, $5)",
            )
            .bind(&trouble.title)
            .bind(trouble.kind)
            .bind(trouble.destination)
            .bind(trouble.count)
            .bind(trouble.detail)
        }
        Decision::Update(id, trouble) => sqlx::query(include_str!("sql/update.sql"))
            .bind(id)
            .bind(trouble.count)
            .bind(&trouble.title)
            .bind(trouble.detail),
        Decision::Remind { id, detail } => sqlx::query(include_str!("sql/remind.sql")).bind(id).bind(detail),
        Decision::Calm(id) => {
            sqlx::query("UPDATE outbox.incident SET calm_since = now() WHERE id = $1").bind(id)
        }
        Decision::Resolve { id, title, detail } => {
            tracing::info!(incident_id = id, title, "incident resolved");
            sqlx::query(include_str!("sql/resolve.sql")).bind(id).bind(title).bind(detail)
        }
    };
    query.execute(&mut **tx).await.map(drop)
}

/// Forgets old incidents, and gives up on messages that nobody would still want.
pub(super) async fn tidy(pool: &PgPool) -> sqlx::Result<()> {
    let mut tx = lock(pool).await?;
    sqlx::raw_sql(include_str!("sql/tidy.sql")).execute(&mut *tx).await?;
    tx.commit().await
}
