//! Logical replication copies rows and leaves their sequences behind, and the next insert then takes an id again.

use sqlx::{AssertSqlSafe, PgPool};

/// Moves each of a schema's identity sequences past the ids in use, as far as this role may.
pub(super) async fn catch_up(pool: &PgPool, schema: &str) -> sqlx::Result<()> {
    let owned = sqlx::query_as(include_str!("identities.sql")).bind(schema);
    let owned: Vec<(String, String, String)> = owned.fetch_all(pool).await?;
    for (sequence, table, column) in owned {
        let set = format!(
            "SELECT setval($1::regclass, highest) FROM (SELECT max({column}) FROM {table}) AS ids (highest)
             WHERE highest > coalesce(pg_sequence_last_value($1::regclass), 0)"
        );
        if sqlx::query(AssertSqlSafe(set)).bind(&sequence).fetch_optional(pool).await?.is_some() {
            tracing::warn!(sequence, "a sequence was behind its rows, and was moved on");
        }
    }
    Ok(())
}
