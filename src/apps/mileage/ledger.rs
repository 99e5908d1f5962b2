use std::collections::HashMap;

use sqlx::{PgPool, PgTransaction};

use crate::model::{MemberId, Mileage};

/// The most entries that a statement lists.
const MAX_ENTRIES: i64 = 1000;

/// The balance of each of these members who has an account.
pub(crate) async fn balances(pool: &PgPool, members: &[MemberId]) -> sqlx::Result<HashMap<MemberId, i64>> {
    let mut tx = snapshot(pool).await?;
    let rows: Vec<(MemberId, i64)> =
        sqlx::query_as("SELECT member_id::bigint, balance FROM mileage.account WHERE member_id = ANY ($1)")
            .bind(members.iter().map(MemberId::to_string).collect::<Vec<_>>())
            .fetch_all(&mut *tx)
            .await?;
    tx.commit().await?;
    Ok(rows.into_iter().collect())
}

/// A member's balance and latest entries.
pub(crate) async fn statement(pool: &PgPool, member: MemberId) -> sqlx::Result<Mileage> {
    let mut tx = snapshot(pool).await?;
    let balance = sqlx::query_scalar("SELECT balance FROM mileage.account WHERE member_id = $1")
        .bind(member.to_string())
        .fetch_optional(&mut *tx)
        .await?;
    let entries = sqlx::query_as(
        "SELECT entry.id, entry.points, entry.balance, policy.name AS policy, entry.event_id, entry.created_at
         FROM mileage.entry
         JOIN mileage.policy ON policy.id = entry.policy_id
         WHERE entry.member_id = $1
         ORDER BY entry.id DESC
         LIMIT $2",
    )
    .bind(member.to_string())
    .bind(MAX_ENTRIES)
    .fetch_all(&mut *tx)
    .await?;
    tx.commit().await?;
    Ok(Mileage { balance: balance.unwrap_or(0), entries })
}

/// Readers give up quickly on a locked ledger. If they queued, they would hold the connections that
/// signups need.
async fn snapshot(pool: &PgPool) -> sqlx::Result<PgTransaction<'static>> {
    pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL lock_timeout = '100ms'").await
}
