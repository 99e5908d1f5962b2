//! Sharing a destination's lanes fairly among its live workers. All times are the database's.

use std::collections::BTreeMap;
use std::time::Duration;

use sqlx::PgTransaction;
use uuid::Uuid;

use super::store::{Fence, Store};
use super::window;
use crate::outbox::lane;

/// A lane that this worker holds.
pub(super) struct Lease {
    pub fence: Fence,
    /// The lane's last owner died, perhaps of a delivery at or below this position, or of one on a detour.
    pub wary_up_to: Option<i64>,
    /// The lane is over this worker's share. It goes back once its attempts in flight are settled.
    pub is_surplus: bool,
    /// As the last poll showed them.
    pub upheavals: i64,
}

pub(super) type Leases = BTreeMap<i16, Lease>;

/// What a renewal tells a worker.
#[derive(sqlx::FromRow)]
pub(super) struct Standing {
    pub worker_id: Uuid,
    share: i64,
    held: i64,
    /// Whether the destination has less, and whether it may have more, than its workers want.
    is_narrower: bool,
    is_wider: bool,
}

impl Standing {
    pub fn needs_nothing(&self) -> bool {
        self.held == self.share && !self.is_narrower && !self.is_wider
    }
}

/// How often a lease of this length is renewed.
pub(super) fn renewal_interval(lease: Duration) -> Duration {
    (lease / 10).min(Duration::from_secs(1))
}

impl Store {
    /// How long a silent worker's types are still collected. This is far longer than its lanes are left to it:
    /// a takeover too soon repeats a few sends, but a type dropped too soon misses events.
    pub fn patience(&self) -> Duration {
        self.lease * 30
    }

    /// Extends the lease.
    pub async fn show_up(&self, tx: &mut PgTransaction<'_>) -> sqlx::Result<Standing> {
        let (types, grace_secs) = self.destination.claims();
        sqlx::query_as(concat!(include_str!("sql/renew.sql"), include_str!("sql/standing.sql")))
            .bind(self.destination_id)
            .bind(self.worker_id)
            .bind(&self.relay)
            .bind(self.lease.as_secs_f64())
            .bind(types)
            .bind(grace_secs)
            .fetch_one(&mut **tx)
            .await
    }

    /// Extends the lease, takes free lanes up to a fair share, and brings `leases` up to date.
    ///
    /// After an outage of the database every lease has run out, though no worker has died. So only a worker that
    /// `is_steady`, having renewed for its whole [`patience`](Self::patience), drops the types of a silent one.
    pub async fn renew(&self, leases: &mut Leases, is_steady: bool) -> sqlx::Result<()> {
        let mut tx = lane::begin(&self.pool, self.idle_limit()).await?;
        let Standing { share, is_narrower, is_wider, .. } = self.show_up(&mut tx).await?;
        if is_narrower || is_wider {
            if is_steady {
                let say = sqlx::query("SELECT set_config('sendoff.patience', $1::text, true)");
                say.bind(self.patience().as_secs_f64()).execute(&mut *tx).await?;
            }
            sqlx::query(include_str!("sql/redeclare.sql"))
                .bind(self.destination_id)
                .execute(&mut *tx)
                .await?;
        }
        let held: Vec<(i16, i64, Option<i64>)> = sqlx::query_as(include_str!("sql/claim.sql"))
            .bind(self.destination_id)
            .bind(self.worker_id)
            .bind(share)
            .bind(window::max_rows(&self.destination) as i64)
            .fetch_all(&mut *tx)
            .await?;
        tx.commit().await?;

        leases.retain(|_, lease| held.iter().any(|&(lane, token, _)| lease.fence == Fence { lane, token }));
        for (lane, token, wary_up_to) in held {
            leases.entry(lane).or_insert(Lease {
                fence: Fence { lane, token },
                wary_up_to,
                is_surplus: false,
                upheavals: 0,
            });
        }
        for (rank, lease) in leases.values_mut().enumerate() {
            lease.is_surplus = rank as i64 >= share;
        }
        Ok(())
    }

    /// Tells a backfill that these lanes have nothing in flight, and that this worker knows of it.
    pub async fn report_drained(&self, fences: Vec<Fence>, backfill: i64) -> sqlx::Result<()> {
        let (mut tx, locked) = self.begin_locked(fences).await?;
        sqlx::query("UPDATE outbox.lane SET drained_for = $3 WHERE destination_id = $1 AND lane = ANY ($2)")
            .bind(self.destination_id)
            .bind(Vec::from_iter(locked.iter().map(|fence| fence.lane)))
            .bind(backfill)
            .execute(&mut *tx)
            .await?;
        tx.commit().await
    }

    /// Hands lanes back. When `is_leaving`, the worker also stops counting towards anybody's share, and wants
    /// no types any more.
    pub async fn release(&self, fences: Vec<Fence>, is_leaving: bool) -> sqlx::Result<()> {
        let (mut tx, locked) = self.begin_locked(fences).await?;
        sqlx::query(
            "WITH gone AS (UPDATE outbox.worker SET seen_at = now(), leased_until = now(), types = '{}' WHERE id = $3 AND $4)
             UPDATE outbox.lane SET worker_id = NULL WHERE destination_id = $1 AND lane = ANY ($2)",
        )
        .bind(self.destination_id)
        .bind(locked.iter().map(|fence| fence.lane).collect::<Vec<_>>())
        .bind(self.worker_id)
        .bind(is_leaving)
        .execute(&mut *tx)
        .await?;
        tx.commit().await
    }
}
