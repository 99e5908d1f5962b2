//! Finds deliveries that no poll would ever read or no settle could ever store, and puts them right.
//!
//! Nothing in a healthy database calls for this. It is for what a restore, a replica or a hand has left behind.

use sqlx::{PgPool, PgTransaction};

use crate::outbox::lane;

pub(super) async fn sweep(pool: &PgPool) -> sqlx::Result<()> {
    let mut tx = lane::begin(pool, lane::IDLE_LIMIT).await?;
    let behind: Option<(i64, i64)> =
        sqlx::query_as("SELECT * FROM outbox.catch_up_position()").fetch_optional(&mut *tx).await?;
    if let Some((drawn, highest)) = behind {
        tracing::warn!(drawn, highest, "the sequence outbox.position was behind its rows, and was moved on");
        if drawn > 0 {
            renumber_in(&mut tx, drawn, highest).await?;
        }
    }
    let stranded: Vec<(i32, i16, i64)> =
        sqlx::query_as(include_str!("sql/stranded.sql")).fetch_all(&mut *tx).await?;
    tx.commit().await?;

    for (destination_id, lane, position) in stranded {
        let mut tx = lane::begin(pool, lane::IDLE_LIMIT).await?;
        let lower = sqlx::query_scalar(
            "WITH nudged AS (INSERT INTO outbox.nudge (destination_id) VALUES ($1))
             UPDATE outbox.lane SET floor = least(floor, $3 - 1) WHERE destination_id = $1 AND lane = $2
             RETURNING (SELECT name FROM outbox.destination WHERE id = $1)",
        );
        let destination: String =
            lower.bind(destination_id).bind(lane).bind(position).fetch_one(&mut *tx).await?;
        tx.commit().await?;
        tracing::warn!(destination, lane, position, "a delivery had been passed over, and goes now");
    }
    Ok(())
}

/// Gives new ids to the open deliveries that have the id of a finished one.
pub(super) async fn renumber(pool: &PgPool) -> sqlx::Result<()> {
    let mut tx = lane::begin(pool, lane::IDLE_LIMIT).await?;
    renumber_in(&mut tx, 0, 0).await?;
    tx.commit().await
}

async fn renumber_in(tx: &mut PgTransaction<'_>, drawn: i64, highest: i64) -> sqlx::Result<()> {
    let lock = "SELECT FROM outbox.lane WHERE lane >= 0
                ORDER BY (SELECT NOT outbox.is_handler(kind, version) FROM outbox.destination WHERE id = destination_id), destination_id, lane
                FOR NO KEY UPDATE";
    sqlx::query(lock).execute(&mut **tx).await?;
    let renumber = sqlx::query(include_str!("sql/renumber.sql")).bind(drawn).bind(highest).persistent(false);
    let deliveries = renumber.execute(&mut **tx).await?.rows_affected();
    if deliveries > 0 {
        tracing::warn!(deliveries, "deliveries had positions that were used before, and were given new ones");
    }
    Ok(())
}
