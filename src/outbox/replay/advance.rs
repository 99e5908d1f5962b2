//! One step of each unfinished replay: learn outcomes, then release more.

use sqlx::{PgPool, PgTransaction};

use super::plan::{Outcomes, Run};
use crate::model::{DeliveryId, ReplayAction, ReplayId};
use crate::outbox::{Error, lane, log, transition};

pub(in crate::outbox) async fn advance(pool: &PgPool) -> Result<(), Error> {
    let ids: Vec<ReplayId> = sqlx::query_scalar(
        "SELECT id FROM outbox.replay
         WHERE finished_at IS NULL AND (state <> 'stopped' OR released > succeeded + failed + skipped)",
    )
    .fetch_all(pool)
    .await?;
    // A resend joins the end of its key's line, which may still be in the log's tail.
    if ids.is_empty() || !log::is_routed(pool).await? {
        return Ok(());
    }
    for id in ids {
        let mut tx = lane::begin(pool, lane::IDLE_LIMIT).await?;
        let run = sqlx::query_as(
            "SELECT *, date_part('epoch', now() - released_at) AS secs_since_release,
                    coalesce((SELECT blocked FROM outbox.replay_blockage WHERE replay_id = id), 0) AS blocked
             FROM outbox.replay WHERE id = $1 AND finished_at IS NULL FOR UPDATE SKIP LOCKED",
        );
        if let Some(run) = run.bind(id).fetch_optional(&mut *tx).await? {
            step(&mut tx, run).await?;
        }
        tx.commit().await?;
    }
    Ok(())
}

async fn step(tx: &mut PgTransaction<'_>, mut run: Run) -> sqlx::Result<()> {
    let outcomes =
        sqlx::query_as(include_str!("sql/outcomes.sql")).bind(run.replay.id).bind(run.replay.released);
    let (succeeded, failed, skipped, blocked, failed_id): (_, _, _, _, Option<DeliveryId>) =
        outcomes.fetch_one(&mut **tx).await?;
    run.note(Outcomes { succeeded, failed, skipped, blocked });
    let count = run.allowance();
    if count > 0 {
        release(tx, &mut run, count).await?;
    }
    let replay = &run.replay;
    sqlx::query(include_str!("sql/save.sql"))
        .bind(replay.id)
        .bind(replay.state)
        .bind([replay.released, replay.succeeded, replay.failed, replay.skipped])
        .bind(run.trial_left)
        .bind(run.strikes)
        .bind(failed_id)
        .bind(count as f64 / f64::from(replay.rate))
        .bind(run.is_over())
        .bind(replay.blocked)
        .execute(&mut **tx)
        .await?;
    Ok(())
}

/// Acts on the next `count` deliveries, and keeps an item for each whose outcome is still to come.
async fn release(tx: &mut PgTransaction<'_>, run: &mut Run, count: i64) -> sqlx::Result<()> {
    let (id, first_turn) = (run.replay.id, run.replay.released + 1);
    let ids: Vec<DeliveryId> = sqlx::query_scalar(
        "WITH taken AS (DELETE FROM outbox.replay_item WHERE replay_id = $1 AND turn >= $2 AND turn < $2 + $3 RETURNING *)
         SELECT delivery_id FROM taken ORDER BY turn",
    )
    .bind(id)
    .bind(first_turn)
    .bind(count)
    .fetch_all(&mut **tx)
    .await?;
    let (under_way, done) = match run.replay.action {
        ReplayAction::Retry => (transition::revive(tx, &ids).await?, 0),
        ReplayAction::Resend => (transition::resend(tx, &ids).await?, 0),
        ReplayAction::Discard => {
            let reason = run.replay.reason.as_deref().unwrap_or_default();
            (Vec::new(), transition::give_up(tx, &ids, reason, run.only_failed).await?)
        }
    };
    sqlx::query(
        "INSERT INTO outbox.replay_item SELECT $1, $2 + n - 1, id FROM unnest($3::bigint[]) WITH ORDINALITY AS d (id, n)",
    )
    .bind(id)
    .bind(first_turn)
    .bind(&under_way)
    .execute(&mut **tx)
    .await?;
    run.replay.released += count;
    run.note(Outcomes {
        succeeded: done,
        skipped: count - done - under_way.len() as i64,
        ..Outcomes::default()
    });
    Ok(())
}
