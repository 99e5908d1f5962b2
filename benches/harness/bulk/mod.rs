use anyhow::Result;

use crate::postgres::Database;

/// Inserts without triggers, and builds the indexes afterwards. At `wal_level=minimal` it writes no log, since
/// the table is emptied in the same transaction.
pub async fn insert(database: &Database, table: &str, rows: &str) -> Result<()> {
    let (remove, restore): (String, String) = sqlx::query_as(include_str!("obstacles.sql"))
        .bind(table)
        .fetch_one(&mut database.connect().await?)
        .await?;
    let settings = "SET maintenance_work_mem = '1GB'";
    database
        .execute(&format!("{settings}; {remove}; TRUNCATE {table}; INSERT INTO {table} {rows}; {restore}"))
        .await
}
