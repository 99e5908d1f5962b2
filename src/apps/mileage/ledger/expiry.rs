//! Writes off points whose time has come. A spend does so too, so nothing depends on how soon this runs.

use std::time::Duration;

use sqlx::{PgPool, PgTransaction};

use super::book::{Book, Which};
use super::{begin, unearned};
use crate::outbox::Error;

const INTERVAL: Duration = Duration::from_secs(5);
/// The rest between two batches, which leaves the accounts to other writers.
const REST: Duration = Duration::from_millis(20);
const BATCH_LOTS: i64 = 1000;

pub(crate) struct Expired {
    pub points: i128,
    /// Whether the batch was full.
    pub has_more: bool,
}

/// Expires the due points of one batch of members. Any number of processes may do so at once.
pub(crate) async fn expire_due(tx: &mut PgTransaction<'_>) -> sqlx::Result<Expired> {
    let due = sqlx::query_scalar(
        "SELECT member_id FROM mileage.lot WHERE expires_at <= now() ORDER BY expires_at LIMIT $1",
    );
    let members: Vec<String> = due.bind(BATCH_LOTS).fetch_all(&mut **tx).await?;
    if members.is_empty() {
        return Ok(Expired { points: 0, has_more: false });
    }
    let members: Vec<&str> = members.iter().map(String::as_str).collect();
    let mut book = Book::open_with_lots(tx, &members, Which::Due).await?;
    let points = members.iter().map(|member| i128::from(book.expire(member))).sum();
    book.close(tx).await?;
    Ok(Expired { points, has_more: members.len() as i64 == BATCH_LOTS })
}

/// Expires points and forgets old notes, for ever.
pub(crate) async fn keep_up(pool: PgPool) {
    loop {
        let has_more = round(&pool).await.unwrap_or_else(|error| {
            // The relay already reports a database that is out of reach.
            if !error.is_unavailable() {
                tracing::warn!(%error, "cannot expire mileage; trying again");
            }
            false
        });
        tokio::time::sleep(if has_more { REST } else { INTERVAL }).await;
    }
}

async fn round(pool: &PgPool) -> Result<bool, Error> {
    let mut tx = begin(pool).await?;
    let expired = expire_due(&mut tx).await?;
    tx.commit().await?;
    Ok(unearned::purge(pool).await? || expired.has_more)
}
