//! A backlog that grows while a relay runs is routed an event at a time, into as many batches. Merged, they are far
//! fewer rows to count and to drain.

use sqlx::PgPool;

use crate::outbox::lane;

const BLOCKS_AT_ONCE: i64 = 32;
/// The newest blocks are left to the workers, which are probably about to send them.
const FRESH_BLOCKS: i64 = 8;

/// Merges the batches of some blocks from `from` on. Gives the block after them, or `None` if there were none.
///
/// It passes over a lane that is locked, since that one is being drained.
pub(in crate::outbox) async fn compact(pool: &PgPool, from: i64) -> sqlx::Result<Option<i64>> {
    let mut tx = lane::begin(pool, lane::IDLE_LIMIT).await?;
    let next = sqlx::query_as(
        "SELECT block, least(block + $2, fresh) - 1
         FROM (SELECT outbox.block_of(pg_sequence_last_value('outbox.position_passed')) - $3 AS fresh) AS passed,
         LATERAL (SELECT block FROM outbox.ready_batch WHERE block >= $1 AND block < fresh ORDER BY block LIMIT 1) AS next",
    );
    let next = next.bind(from).bind(BLOCKS_AT_ONCE).bind(FRESH_BLOCKS).fetch_optional(&mut *tx).await?;
    let Some((first, last)): Option<(i64, i64)> = next else { return tx.commit().await.map(|()| None) };
    let lock = sqlx::query_as::<_, (i32, i16)>(
        "SELECT locked.* FROM (
             SELECT DISTINCT destination_id, lane FROM outbox.ready_batch WHERE block BETWEEN $1 AND $2
             GROUP BY destination_id, lane, block, pos_block
             HAVING count(*) > 2
         ) AS split,
         LATERAL (
             SELECT destination_id, lane FROM outbox.lane WHERE destination_id = split.destination_id AND lane = split.lane
             FOR NO KEY UPDATE SKIP LOCKED
         ) AS locked",
    );
    let (destinations, lanes): (Vec<_>, Vec<_>) =
        lock.bind(first).bind(last).fetch_all(&mut *tx).await?.into_iter().unzip();
    if !lanes.is_empty() {
        let merge = sqlx::query(include_str!("merge.sql")).bind(first).bind(last);
        merge.bind(destinations).bind(lanes).execute(&mut *tx).await?;
    }
    tx.commit().await?;
    Ok(Some(last + 1))
}
