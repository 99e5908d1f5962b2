use sqlx::PgPool;
use sqlx::postgres::PgPoolOptions;

use crate::support::Database;

/// Counts what PostgreSQL reads from the outbox's tables, whichever those are.
pub struct Meter {
    /// Do the work to be counted on this.
    pub pool: PgPool,
}

impl Meter {
    /// Closes the database's own pool, since a connection may report what it has read as late as its end.
    pub async fn alone_on(database: &Database) -> Self {
        database
            .execute(
                "DO $$ DECLARE name text; BEGIN
                     FOR name IN SELECT relid::regclass FROM pg_stat_user_tables LOOP
                         EXECUTE format('ALTER TABLE %s SET (autovacuum_enabled = off, toast.autovacuum_enabled = off)', name);
                     END LOOP;
                 END $$",
            )
            .await;
        database.pool.close().await;
        let meter =
            Self { pool: PgPoolOptions::new().max_connections(1).connect(&database.url).await.unwrap() };
        let connections = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()";
        crate::support::eventually("the others are gone", async || meter.read(connections).await == 1).await;
        meter
    }

    pub async fn analyze(&self) {
        sqlx::raw_sql("ANALYZE").execute(&self.pool).await.unwrap();
    }

    pub async fn rows(&self) -> i64 {
        self.read("SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0))::bigint FROM pg_stat_user_tables")
            .await
    }

    /// The blocks of values that are too large to be kept in their rows.
    pub async fn large_value_blocks(&self) -> i64 {
        self.read("SELECT sum(toast_blks_read + toast_blks_hit)::bigint FROM pg_statio_user_tables").await
    }

    async fn read(&self, sql: &'static str) -> i64 {
        sqlx::raw_sql("SELECT pg_stat_force_next_flush()").execute(&self.pool).await.unwrap();
        sqlx::query_scalar(sql).fetch_one(&self.pool).await.unwrap()
    }
}
