use sqlx::PgPool;

use crate::model::{DestinationState, Outage, Overview, Source, Stats, Throughput, Timestamp};
use crate::outbox::{Error, refuse_nul};

#[derive(sqlx::FromRow)]
struct DestinationRow {
    name: String,
    kind: String,
    types: Vec<String>,
    tenant: Option<String>,
    version: Option<i32>,
    source: Option<Source>,
    paused: bool,
    retired: bool,
    outage_since: Option<Timestamp>,
    outage_error: Option<String>,
    relays: i64,
    has_old_relay: bool,
    pending: i64,
    success: i64,
    failed: i64,
    discarded: i64,
    oldest_pending_at: Option<Timestamp>,
    receipt_grace_secs: Option<f64>,
    unapplied: i64,
}

/// Reads the counts, the destinations and recent throughput in one snapshot, so that they agree.
///
/// It reads every unfinished batch and row, so share one result between viewers.
pub async fn overview(pool: &PgPool) -> Result<Overview, Error> {
    let mut tx =
        pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off").await?;
    let (now, unrouted, retention_secs, differences, complaints, broken_captures, has_routing_backlog) =
        sqlx::query_as(
            "SELECT now(), (TABLE outbox.unrouted_count), retention_secs,
                (SELECT coalesce(sum(differences), 0)::bigint FROM outbox.reconciliation_check),
                ARRAY(
                    SELECT relay || ' ' || unnest(texts) FROM outbox.complaint
                    WHERE seen_at > now() - interval '30 seconds' ORDER BY 1 LIMIT 20
                ),
                ARRAY(TABLE outbox.broken_capture),
                EXISTS (SELECT FROM outbox.tail OFFSET 100)
                    AND (SELECT created_at < now() - interval '1 second' FROM outbox.tail LIMIT 1)
         FROM outbox.setting",
        )
        .fetch_one(&mut *tx)
        .await?;
    let rows: Vec<DestinationRow> =
        sqlx::query_as(include_str!("destinations.sql")).fetch_all(&mut *tx).await?;
    let throughput = sqlx::query_as(include_str!("throughput.sql"))
        .bind(5)
        .bind(None::<Vec<i32>>)
        .fetch_all(&mut *tx)
        .await?;
    tx.commit().await?;

    let total = |count: fn(&DestinationRow) -> i64| rows.iter().map(count).sum();
    Ok(Overview {
        now,
        retention_secs,
        differences,
        complaints,
        broken_captures,
        has_routing_backlog,
        stats: Stats {
            pending: total(|row| row.pending),
            success: total(|row| row.success),
            failed: total(|row| row.failed),
            discarded: total(|row| row.discarded),
            unrouted,
        },
        oldest_pending_at: rows.iter().filter_map(|row| row.oldest_pending_at).min(),
        destinations: rows.into_iter().map(DestinationState::from).collect(),
        throughput,
    })
}

impl From<DestinationRow> for DestinationState {
    fn from(row: DestinationRow) -> Self {
        Self {
            name: row.name,
            kind: row.kind,
            types: row.types,
            tenant: row.tenant,
            version: row.version,
            source: row.source,
            paused: row.paused,
            retired: row.retired,
            outage: row.outage_since.zip(row.outage_error).map(|(since, error)| Outage { since, error }),
            relays: row.relays,
            awaits_upgrade: row.has_old_relay && row.relays == 0,
            pending: row.pending,
            success: row.success,
            failed: row.failed,
            discarded: row.discarded,
            oldest_pending_at: row.oldest_pending_at,
            receipt_grace_secs: row.receipt_grace_secs,
            unapplied: row.unapplied,
        }
    }
}

/// A destination's last hour in 60 steps of a minute, oldest first.
pub async fn history(pool: &PgPool, destination: &str) -> Result<Vec<Throughput>, Error> {
    refuse_nul([Some(destination)])?;
    let id = sqlx::query_scalar("SELECT id FROM outbox.destination WHERE name = $1").bind(destination);
    let id: i32 = id.fetch_optional(pool).await?.ok_or_else(|| Error::no_destination(destination))?;
    Ok(sqlx::query_as(include_str!("throughput.sql")).bind(60).bind([id]).fetch_all(pool).await?)
}

/// The overview's throughput, for some destinations alone.
#[cfg(feature = "ssr")]
pub(crate) async fn throughput_of(pool: &PgPool, destinations: &[&str]) -> Result<Vec<Throughput>, Error> {
    let ids =
        sqlx::query_scalar("SELECT id FROM outbox.destination WHERE name = ANY ($1)").bind(destinations);
    let ids: Vec<i32> = ids.fetch_all(pool).await?;
    Ok(sqlx::query_as(include_str!("throughput.sql")).bind(5).bind(ids).fetch_all(pool).await?)
}
